package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hongyan-sms/hongyan/internal/app/apptest"
)

// gateway is a provider on loopback. It rejects numbers that end in 99.
type gateway struct {
	*httptest.Server
	mutex sync.Mutex
	got   []sms
	// While stalled is not nil, every call after the first few waits for it to close.
	stalled    chan struct{}
	stallAfter int
}

type sms struct{ ID, To, Text string }

const gatewayToken = "token-of-the-gateway"

func newGateway(t *testing.T) *gateway {
	g := &gateway{}
	g.Server = httptest.NewServer(g)
	t.Cleanup(g.Close)
	return g
}

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var call struct{ Messages []sms }
	if r.Header.Get("X-Token") != gatewayToken || json.NewDecoder(r.Body).Decode(&call) != nil {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	g.mutex.Lock()
	g.got = append(g.got, call.Messages...)
	stalled, late := g.stalled, len(g.got) > g.stallAfter
	g.mutex.Unlock()
	if stalled != nil && late {
		<-stalled
	}
	var results []object
	for _, message := range call.Messages {
		status := "accepted"
		if strings.HasSuffix(message.To, "99") {
			status = "rejected"
		}
		results = append(results, object{"id": message.ID, "status": status})
	}
	_ = json.NewEncoder(w).Encode(object{"results": results})
}

func (g *gateway) stall(t *testing.T, after int) (resume func()) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.stalled, g.stallAfter = make(chan struct{}), after
	resume = sync.OnceFunc(func() { close(g.stalled) })
	t.Cleanup(resume)
	return resume
}

func (g *gateway) received() []sms {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return slices.Clone(g.got)
}

func (g *gateway) recipients() (numbers []string) {
	for _, message := range g.received() {
		numbers = append(numbers, message.To)
	}
	slices.Sort(numbers)
	return numbers
}

// store is a merchant who can send through a gateway at any hour.
type store struct {
	*apptest.Shop
	gateway *gateway
	channel string
}

func newStore(t *testing.T, node *apptest.Node) store {
	s := store{Shop: node.Shop(), gateway: newGateway(t)}
	s.Call("PATCH /settings", object{"send_window": nil, "marketing_caps": nil})
	s.channel = s.Create("/channels", object{
		"name": "main", "kind": "http", "max_in_flight": 1, "timeout_ms": 120_000,
		"config": object{"url": s.gateway.URL, "headers": object{"X-Token": gatewayToken}},
	})
	return s
}

// at is the same merchant on another node.
func (s store) at(node *apptest.Node) store {
	s.Shop = &apptest.Shop{T: s.T, URL: node.URL, ID: s.ID, Key: s.Key}
	return s
}

func number(i int) string { return fmt.Sprintf("+861990000%04d", i) }

func (s store) addCustomers(count int) {
	for i := range count {
		s.Create("/customers", object{"phone": number(i), "name": "顾客"})
	}
}

func (s store) template(kind string) string {
	return s.Create("/templates", object{"name": kind, "kind": kind, "signature": "茶铺", "body": "你好"})
}

// launch sends a campaign to every customer.
func (s store) launch() string {
	segment := s.Create("/segments", object{"name": "all", "rule": "true"})
	id := s.Create("/campaigns", object{"name": "tea", "template_id": s.template("marketing"), "segment_ids": []string{segment}})
	s.Call("POST /campaigns/"+id+"/launch", nil)
	return id
}

func (s store) sendOne(to string) (path string) {
	return "/messages/" + s.Create("/messages", object{"phone": to, "template_id": s.template("notice")})
}

// await returns a resource once a field of it has a value.
func (s store) await(path, field string, value any) (resource object) {
	s.T.Helper()
	apptest.Until(s.T, fmt.Sprint(path, " has ", field, " ", value), func() bool {
		resource = s.Call("GET "+path, nil)
		return resource[field] == value
	})
	return resource
}

func counted(campaign object, state string) int {
	return int(campaign["counts"].(object)[state].(float64))
}
