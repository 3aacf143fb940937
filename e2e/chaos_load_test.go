//go:build chaos

package e2e

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider/webhook/webhooktest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

const (
	roundSize = 600
	owners    = 5
	debts     = 500
	// In fen.
	price, toppedUp = 1, 100_000_000
)

// load is two merchants who import and send in rounds and in bursts, one who scans, and a gateway's receipts. Each
// repeats a request until it is answered, as a careful program does.
type load struct {
	t        *testing.T
	server   *server
	gateway  *moodyGateway
	senders  []*sender
	creditor *apptest.Shop
	digests  *webhooktest.Receiver
	scanned  []string

	// diskFull is set from the moment that the disk fills until the next kill.
	diskFull atomic.Bool
	over     atomic.Bool
	working  sync.WaitGroup
	underWay sync.Map
}

type sender struct {
	*apptest.Shop
	name, prefix, template, callbackURL string
	hasLookup                           bool
	// audiences is by the path of each campaign whose launch was answered.
	audiences map[string][]string
	answered
}

// startLoad gives each round new customers, until so many rounds have been made. After that they come round again.
func startLoad(t *testing.T, s *server, newRounds int) *load {
	l := &load{t: t, server: s, gateway: startMoodyGateway(t), creditor: s.shop(), digests: webhooktest.Start(t)}
	admin := s.admin()
	l.senders = []*sender{l.newSender(admin, "with-lookup", "139", true), l.newSender(admin, "no-lookup", "138", false)}
	l.openBooks()
	var posting sync.WaitGroup
	for _, m := range l.senders {
		l.repeat(func(round int) { l.campaign(m, round%newRounds) })
		l.repeat(func(n int) { l.burst(m, n) })
		posting.Go(func() {
			for ; t.Context().Err() == nil; time.Sleep(20 * time.Millisecond) {
				l.gateway.postReceipts(m.name, m.callbackURL)
			}
		})
	}
	l.repeat(l.scan)
	t.Cleanup(func() {
		l.over.Store(true)
		l.working.Wait()
		posting.Wait()
	})
	return l
}

func (l *load) repeat(work func(n int)) {
	l.working.Go(func() {
		for n := 0; !l.over.Load(); n++ {
			work(n)
		}
	})
}

func (l *load) newSender(admin *apptest.Shop, name, prefix string, hasLookup bool) *sender {
	m := &sender{Shop: l.server.shop(), name: name, prefix: prefix, hasLookup: hasLookup, audiences: map[string][]string{}, answered: newAnswered()}
	config := object{"url": "http://" + l.gateway.address + "/" + name + "/send", "batch_size": 4}
	if hasLookup {
		config["lookup_url"] = "http://" + l.gateway.address + "/" + name + "/lookup"
	}
	m.template, m.callbackURL = onPricedChannel(admin, m.Shop, yuan(toppedUp), object{
		"config": config, "price": yuan(price), "max_in_flight": 4, "timeout_ms": callTimeout.Milliseconds(), "retry_delays_ms": slices.Repeat([]int{100}, 20),
	})
	return m
}

func yuan(fen int) string { return fmt.Sprintf("%d.%02d", fen/100, fen%100) }

func (l *load) campaign(m *sender, round int) {
	audience, file := make([]string, roundSize), []byte("phone,round\n")
	for i := range audience {
		audience[i] = fmt.Sprintf("+86%s%08d", m.prefix, round*roundSize+i)
		file = fmt.Appendf(file, "%s,%d\n", audience[i], round)
	}
	l.during("an import", func() { l.insist(m.Shop, "POST /imports?kind=customers&wait=true", func() any { return file }) })
	segment := l.insist(m.Shop, "POST /segments", func() any { return object{"name": ident.New().String(), "rule": fmt.Sprint("round == ", round)} })
	draft := l.insist(m.Shop, "POST /campaigns", func() any {
		return object{"name": "chaos", "template_id": m.template, "segment_ids": []any{segment["id"]}}
	})
	campaign := fmt.Sprint("/campaigns/", draft["id"])
	l.during("a launch", func() {
		l.insist(m.Shop, "POST "+campaign+"/launch", nil)
		l.await(m.Shop, campaign, func(found object) bool { return found["state"] != "preparing" })
	})
	m.audiences[campaign] = audience
	l.await(m.Shop, campaign, func(found object) bool { return found["counts"].(object)["pending"].(float64) < roundSize/3 })
}

// Each scan is for the next date, so they begin early enough that a long soak never reaches today.
func pastDate(days int) string {
	return time.Date(1971, 1, 1+days, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

func (l *load) openBooks() {
	hook := l.creditor.Create("/channels", object{
		"name": "hook", "kind": "webhook", "config": l.digests.Config(), "timeout_ms": callTimeout.Milliseconds(), "retry_delays_ms": slices.Repeat([]int{100}, 20),
	})
	l.creditor.Call("PATCH /receivables/policy", object{"channel_ids": []string{hook}, "stale_after_days": 0})
	file := []byte("number,customer,amount,due_date,owner\n")
	for i := range owners {
		l.creditor.Create("/staff", object{"code": fmt.Sprint("owner", i), "name": fmt.Sprint("Owner ", i)})
	}
	for i := range debts {
		file = fmt.Appendf(file, "A-%d,Debtor %d,600,%s,owner%d\n", i, i%50, pastDate(5), i%owners)
	}
	l.creditor.Call("POST /imports?kind=receivables&wait=true", file)
}

func (l *load) scan(n int) {
	date := pastDate(10 + n)
	l.during("a scan", func() {
		l.insist(l.creditor, "POST /receivables/scans?wait=true", func() any { return object{"business_date": date} })
	})
	l.scanned = append(l.scanned, date)
	time.Sleep(500 * time.Millisecond)
}

func (l *load) during(activity string, work func()) {
	l.underWay.Store(&activity, activity)
	defer l.underWay.Delete(&activity)
	work()
}

// activities is what a kill would interrupt now.
func (l *load) activities() (all []string) {
	for _, activity := range l.underWay.Range {
		all = append(all, activity.(string))
	}
	l.gateway.locked(func() {
		if l.gateway.calls > 0 {
			all = append(all, "sending")
		}
		if l.gateway.posting > 0 {
			all = append(all, "receipts")
		}
	})
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

func (l *load) awaitBriefly(activity string) {
	for deadline := time.Now().Add(5 * time.Second); !slices.Contains(l.activities(), activity) && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
}

// finish lets the work that was begun come to its end.
func (l *load) finish() {
	l.gateway.set(fair)
	l.over.Store(true)
	l.working.Wait()
	l.gateway.endBursts()
	for _, m := range l.senders {
		for campaign := range m.audiences {
			l.await(m.Shop, campaign, func(found object) bool { return found["ended_at"] != nil })
		}
		unsettled := []string{"pending", "sending"}
		if m.hasLookup {
			unsettled = append(unsettled, "unknown")
		}
		l.patiently("every message is settled", func() bool {
			return !slices.ContainsFunc(m.Items("/messages"), func(message object) bool { return slices.Contains(unsettled, message["state"].(string)) })
		})
		l.patiently("every receipt is confirmed", func() (done bool) {
			l.gateway.locked(func() { done = len(l.gateway.owed[m.name]) == 0 })
			return done
		})
	}
}
