//go:build chaos

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

const callTimeout = time.Second

type weather int

const (
	fair weather = iota
	// slow answers some calls after their deadline, and reads some only then.
	slow
	// down listens on no port.
	down
	// silent and garbled take some calls and not others, and give no usable answer to either.
	silent
	garbled
)

// moodyGateway takes every copy that reaches it in time, as a provider does, and keeps the record that the audit trusts.
type moodyGateway struct {
	t       *testing.T
	address string
	server  *http.Server

	mutex   sync.Mutex
	weather weather
	random  *rand.Rand
	// copies is by number, and verdicts, which the server has confirmed, by message.
	copies   map[string]int
	taken    map[string]bool
	verdicts map[string]string
	// owed is the receipts still to be posted, by the channel's path.
	owed           map[string][]object
	calls, posting int
	// keptForBurst has up to burstReceipts more for each channel, which are posted one a call.
	keptForBurst  map[string][]object
	burstReceipts int
}

func startMoodyGateway(t *testing.T) *moodyGateway {
	g := &moodyGateway{
		t: t, address: servertest.ReserveAddress(t), random: rand.New(rand.NewPCG(*seed, 1)),
		copies: map[string]int{}, taken: map[string]bool{}, verdicts: map[string]string{}, owed: map[string][]object{},
		keptForBurst: map[string][]object{}, burstReceipts: 16,
	}
	g.set(fair)
	t.Cleanup(func() { g.set(down) })
	return g
}

func (g *moodyGateway) change(random *rand.Rand) {
	g.set([]weather{fair, fair, fair, fair, slow, slow, down, silent, garbled}[random.IntN(9)])
}

func (g *moodyGateway) set(next weather) {
	g.mutex.Lock()
	g.weather = next
	g.mutex.Unlock()
	switch {
	case next == down && g.server != nil:
		require.NoError(g.t, g.server.Close())
		g.server = nil
	case next != down && g.server == nil:
		listener, err := net.Listen("tcp", g.address)
		require.NoError(g.t, err)
		mux := http.NewServeMux()
		mux.HandleFunc("POST /{channel}/send", g.send)
		mux.HandleFunc("POST /{channel}/lookup", g.lookUp)
		server := &http.Server{Handler: mux}
		g.server = server
		go func() { _ = server.Serve(listener) }()
	}
}

func (g *moodyGateway) locked(use func()) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	use()
}

func (g *moodyGateway) send(w http.ResponseWriter, r *http.Request) {
	var (
		call          struct{ Messages []gatewaytest.Message }
		now           weather
		received      bool
		before, after = time.Duration(0), 20 * time.Millisecond
	)
	if json.NewDecoder(r.Body).Decode(&call) != nil {
		panic(http.ErrAbortHandler)
	}
	g.locked(func() {
		now, g.calls = g.weather, g.calls+1
		if received = now <= slow || g.random.IntN(2) == 0; now == slow {
			before, after = time.Duration(g.random.Int64N(int64(callTimeout*5/4))), time.Duration(g.random.Int64N(int64(callTimeout/2)))
		}
	})
	defer g.locked(func() { g.calls-- })
	time.Sleep(before)
	var results []object
	if received {
		results = g.take(r.PathValue("channel"), call.Messages)
	}
	time.Sleep(after)
	switch now {
	case silent:
		<-r.Context().Done()
	case garbled:
		fmt.Fprint(w, `{"results": [{"id": <html>`)
	default:
		_ = json.NewEncoder(w).Encode(object{"results": results})
	}
}

func (g *moodyGateway) take(channel string, messages []gatewaytest.Message) (results []object) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	for _, m := range messages {
		if !time.Now().Before(m.ExpiresAt) {
			results = append(results, object{"id": m.ID, "status": "retry"})
			continue
		}
		g.taken[m.ID], results = true, append(results, object{"id": m.ID, "status": "accepted"})
		g.copies[m.To]++
		if verdict := []string{"delivered", "delivered", "undelivered", ""}[g.random.IntN(4)]; verdict != "" {
			g.owe(channel, object{"id": m.ID, "status": verdict})
		}
	}
	return results
}

func (g *moodyGateway) owe(channel string, receipt object) {
	list := g.owed
	if len(g.keptForBurst[channel]) < g.burstReceipts {
		list = g.keptForBurst
	}
	list[channel] = append(list[channel], receipt)
}

// endBursts leaves every receipt to postReceipts.
func (g *moodyGateway) endBursts() {
	g.locked(func() {
		g.burstReceipts = 0
		for channel, receipts := range g.keptForBurst {
			g.owed[channel] = append(g.owed[channel], receipts...)
		}
	})
}

func (g *moodyGateway) lookUp(w http.ResponseWriter, r *http.Request) {
	var question struct{ IDs []string }
	if json.NewDecoder(r.Body).Decode(&question) != nil {
		panic(http.ErrAbortHandler)
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.weather > slow {
		fmt.Fprint(w, "<html>")
		return
	}
	results := xslices.Map(question.IDs, func(id string) object {
		return object{"id": id, "status": map[bool]string{true: "accepted", false: "absent"}[g.taken[id]]}
	})
	_ = json.NewEncoder(w).Encode(object{"results": results})
}

// postReceipts offers some of a channel's, which stay owed until the server confirms them. It reports whether any are left.
func (g *moodyGateway) postReceipts(channel, callbackURL string) (left bool) {
	var receipts []object
	g.locked(func() {
		receipts = g.owed[channel][:min(len(g.owed[channel]), 200)]
		g.posting += len(receipts)
	})
	if len(receipts) == 0 {
		return false
	}
	status, _ := attempt(http.MethodPost, callbackURL, object{"receipts": receipts})
	g.locked(func() {
		if g.posting -= len(receipts); status/100 != 2 {
			return
		}
		g.owed[channel] = g.owed[channel][len(receipts):]
		for _, receipt := range receipts {
			g.verdicts[receipt["id"].(string)] = receipt["status"].(string)
		}
	})
	return true
}
