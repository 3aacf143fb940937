//go:build chaos

package e2e

import (
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

const keyedInABurst, unkeyedInABurst, optOutsInABurst = 8, 4, 4

// answered is what the callers of one merchant's bursts were told.
type answered struct {
	mutex *sync.Mutex
	// singles has the ID of each acknowledged message, by its number.
	singles map[string]any
	// unanswered has the numbers whose request had no key, and so could not be repeated.
	unanswered []string
	optOuts    map[string]bool
	badItems   int
	faults     faults
}

func newAnswered() answered {
	return answered{mutex: new(sync.Mutex), singles: map[string]any{}, optOuts: map[string]bool{}, faults: faults{}}
}

func (a *answered) note(change func()) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	change()
}

// burst has many callers write for one merchant at the same moment, with bad items among them, so that they share commits.
func (l *load) burst(m *sender, n int) {
	number := func(burst, caller int) string { return fmt.Sprintf("+86%s9%05d%02d", m.prefix, burst, caller) }
	var work []func()
	add := func(do func()) { work = append(work, do) }
	for i := range keyedInABurst {
		add(func() { l.sendKeyed(m, number(n, i)) })
	}
	for i := range unkeyedInABurst {
		add(func() { l.sendUnkeyed(m, number(n, keyedInABurst+i)) })
	}
	add(func() { l.sendKeyed(m, number(n, 0)) }) // Its twin is in the same burst.
	add(func() { l.sendBad(m, messageCall(m.Shop, ident.New().String(), number(n, 98), number(n, 98))) })
	if n > 0 {
		add(func() { l.sendKeyed(m, number(n/2, 1)) }) // Most of these repeats come after some kills.
		add(func() { l.sendBad(m, messageCall(m.Shop, m.template, number(n, 99), number(n-1, 0))) })
	}
	l.gateway.locked(func() {
		for i, receipt := range l.gateway.keptForBurst[m.name] {
			id, verdict := receipt["id"].(string), receipt["status"].(string)
			add(func() {
				l.untilStored(m, receiptCall(m.callbackURL, id, verdict))
				l.gateway.locked(func() { l.gateway.verdicts[id] = verdict })
			})
			if i == 0 {
				add(func() { l.untilStored(m, receiptCall(m.callbackURL, noSuchMessage(id), verdict)) })
			}
		}
		delete(l.gateway.keptForBurst, m.name)
	})
	for i := range optOutsInABurst {
		if from := number(n-2, i); n >= 2 && l.wasSent(m, from) {
			add(func() {
				l.untilStored(m, optOutCall(m.callbackURL, from))
				m.note(func() { m.optOuts[from] = true })
			})
		}
	}
	l.during("a burst", func() { atOnce(work) })
	time.Sleep(time.Second)
}

// wasSent reports whether a single message has left, as it must have for its recipient to reply.
func (l *load) wasSent(m *sender, to string) bool {
	state := l.insist(m.Shop, fmt.Sprint("GET /messages/", m.singles[to]), nil)["state"]
	return state == "accepted" || state == "delivered" || state == "unknown"
}

// offer makes a good request once. Only a kill, a full disk or a busy server may keep it from being stored.
func (l *load) offer(m *sender, c call) (stored bool, answer object) {
	diskWasFull := l.diskFull.Load()
	status, answer := c.attempt()
	excused := status == 0 || status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable ||
		status == http.StatusInternalServerError && (diskWasFull || l.diskFull.Load())
	m.note(func() { m.faults.unless(status/100 == 2 || excused, "a good item failed", c.body, status, answer) })
	return status/100 == 2, answer
}

func (l *load) untilStored(m *sender, c call) (answer object) {
	l.patiently(fmt.Sprint(c.body, " is stored"), func() (stored bool) {
		stored, answer = l.offer(m, c)
		return stored
	})
	return answer
}

func (l *load) sendKeyed(m *sender, to string) {
	id := l.untilStored(m, messageCall(m.Shop, m.template, to, to))["id"]
	m.note(func() {
		m.faults.unless(m.singles[to] == nil || m.singles[to] == id, "one key made two messages", m.singles[to], id)
		m.singles[to] = id
	})
}

func (l *load) sendUnkeyed(m *sender, to string) {
	stored, answer := l.offer(m, messageCall(m.Shop, m.template, to, ""))
	m.note(func() {
		if stored {
			m.singles[to] = answer["id"]
		} else {
			m.unanswered = append(m.unanswered, to)
		}
	})
}

// sendBad repeats a request until it is judged. Its number must then be in no ledger.
func (l *load) sendBad(m *sender, c call) {
	var status int
	l.patiently(fmt.Sprint(c.body, " is judged"), func() bool {
		status, _ = c.attempt()
		return status != 0 && status != http.StatusTooManyRequests && status < http.StatusInternalServerError
	})
	m.note(func() {
		m.badItems++
		m.faults.unless(status/100 == 4, "a bad item was taken", c.body, status)
	})
}
