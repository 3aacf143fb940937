package rpc_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/registry"
	"github.com/hongyan-sms/hongyan/internal/infra/rpc"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

var (
	secret    = bytes.Repeat([]byte{1}, 32)
	errClosed = problem.Define(problem.Conflict, "closed", "%s is closed", "%s 已关闭")
	client    = netip.MustParseAddr("203.0.113.7")
)

type shopCalls struct {
	Who  func(context.Context, ident.Merchant) (node, traceID string, err error) `rpc:"Who"`
	Sum  func(context.Context, ...int) (int, error)                              `rpc:"Sum"`
	Fail func(ctx context.Context, how string) error                             `rpc:"Fail"`
}

// network is a registry that can be made to fail.
type network struct {
	registry.Registry
	t    *testing.T
	down atomic.Bool
}

func newNetwork(t *testing.T) *network {
	t.Parallel()
	return &network{Registry: registry.InDatabase(dbtest.Open(t, registry.Schema)), t: t}
}

func (n *network) List(ctx context.Context) ([]registry.Node, error) {
	if n.down.Load() {
		return nil, errors.New("no answer")
	}
	return n.Registry.List(ctx)
}

type node struct {
	*rpc.Mesh
	shopCalls
	server  *http.Server
	address string
}

func (n *network) caller(key []byte, waitTimeout time.Duration) *node {
	return n.node("", rpc.Deps{Secret: key, WaitTimeout: waitTimeout, Hosts: func(string) bool { return false }})
}

func (n *network) node(name string, deps rpc.Deps) *node {
	deps.Members, deps.Log = registry.NewMembership(n), slog.New(slog.DiscardHandler)
	mesh, err := rpc.New(deps)
	require.NoError(n.t, err)
	n.t.Cleanup(mesh.Close)
	require.NoError(n.t, deps.Members.Refresh(n.t.Context()))
	return &node{Mesh: mesh, shopCalls: rpc.Link(mesh, "shop", "Calls", func() shopCalls {
		return shopCalls{
			Who: func(ctx context.Context, _ ident.Merchant) (string, string, error) { return name, trace.ID(ctx), nil },
			Sum: func(_ context.Context, terms ...int) (sum int, _ error) {
				for _, term := range terms {
					sum += term
				}
				return sum, nil
			},
			Fail: func(ctx context.Context, how string) error {
				switch how {
				case "problem":
					return fmt.Errorf("wrapped: %w", errClosed.New("the shop"))
				case "panic":
					panic("a bug")
				}
				<-ctx.Done()
				return ctx.Err()
			},
		}
	})}
}

func (n *network) host(name string, public http.HandlerFunc) *node {
	host := n.node(name, rpc.Deps{Secret: secret, Hosts: func(service string) bool { return service == "shop" }})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(n.t, err)
	host.server, host.address = host.Server(public), listener.Addr().String()
	go func() { _ = host.server.ServeTLS(listener, "", "") }()
	n.t.Cleanup(func() { _ = errors.Join(host.server.Close(), listener.Close()) })
	require.NoError(n.t, n.Beat(n.t.Context(), registry.Node{Address: host.address, Roles: []string{"shop"}, Ready: true}))
	return host
}

func (n *node) who(t *testing.T, merchant ident.Merchant) string {
	name, _, err := n.Who(t.Context(), merchant)
	require.NoError(t, err)
	return name
}

func TestACallIsTheSameHereAndThere(t *testing.T) {
	n := newNetwork(t)
	for _, from := range []*node{n.host("a", nil), n.caller(secret, 0)} {
		id := trace.New()
		name, traced, err := from.Who(trace.With(t.Context(), id), 1)
		require.NoError(t, err)
		require.Equal(t, []string{"a", id}, []string{name, traced})
		sum, err := from.Sum(t.Context(), 1, 2, 3)
		require.NoError(t, err)
		require.Equal(t, 6, sum)
		require.Equal(t, errClosed.New("the shop"), problem.From(from.Fail(t.Context(), "problem")))
		brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		require.ErrorContains(t, from.Fail(brief, "hang"), "deadline")
		cancel()
	}
	require.ErrorContains(t, n.caller(secret, 0).Fail(t.Context(), "panic"), "a bug")
}

func TestAMerchantKeepsToOneNodeUntilItIsGone(t *testing.T) {
	n := newNetwork(t)
	hosts := map[string]*node{"a": n.host("a", nil), "b": n.host("b", nil)}
	caller, used := n.caller(secret, 0), map[string]bool{}
	for merchant := range ident.Merchant(60) {
		chosen := caller.who(t, merchant+1)
		used[chosen] = true
		require.Equal(t, chosen, caller.who(t, merchant+1))
	}
	require.Len(t, used, 2)

	n.down.Store(true)
	first := caller.who(t, 1)
	require.NoError(t, hosts[first].server.Close())
	require.NotEqual(t, first, caller.who(t, 1))
}

func TestACallWaitsForAServiceAndThenNamesIt(t *testing.T) {
	n := newNetwork(t)
	_, err := n.caller(secret, 150*time.Millisecond).Sum(t.Context())
	require.Nil(t, problem.From(err), "nobody may take it for a refusal")
	require.Contains(t, problem.OutageIn(err).English, "the shop service")

	patient, answered := n.caller(secret, time.Minute), make(chan error)
	go func() {
		_, err := patient.Sum(t.Context())
		answered <- err
	}()
	n.host("late", nil)
	require.NoError(t, <-answered)
}

func TestOnlyHoldersOfTheSecretKeyGetIn(t *testing.T) {
	n := newNetwork(t)
	host := n.host("a", func(http.ResponseWriter, *http.Request) { t.Error("a stranger was served") })
	_, err := n.caller(bytes.Repeat([]byte{2}, 32), 0).Sum(t.Context())
	require.ErrorContains(t, err, "secret key")

	trusting := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	request, err := http.NewRequest(http.MethodGet, "https://"+host.address, nil)
	require.NoError(t, err)
	request.Header = http.Header{"Hongyan-Service": {"shop"}, "Hongyan-Client": {"127.0.0.1:0"}}
	_, err = trusting.Do(request) //nolint:bodyclose // There is none.
	require.Error(t, err)
}

func forward(from *node, method string, headers ...string) (*httptest.ResponseRecorder, error) {
	request, answer := httptest.NewRequest(method, "/orders?a=1;b", strings.NewReader("the body")), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return answer, from.Forward(answer, request, "shop", client)
}

func TestAForwardedRequestPassesOverDeadNodesAndKeepsItsClient(t *testing.T) {
	n := newNetwork(t)
	for range 5 {
		require.NoError(t, n.host("dead", nil).server.Close())
	}
	n.host("a", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, r.RemoteAddr, " ", r.URL, " ", string(body), r.Header.Get("X-Forwarded-For"))
	})
	answer, err := forward(n.caller(secret, 0), http.MethodPost, "Hongyan-Client", "10.0.0.1:0", "X-Forwarded-For", "10.0.0.1",
		"Connection", "Upgrade", "Upgrade", "h2c")
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, answer.Code, "no 100 comes first")
	require.Contains(t, answer.Header().Get("Content-Type"), "text/plain")
	require.Equal(t, "203.0.113.7:0 /orders?a=1;b the body", answer.Body.String())
}

func TestAChangeThatANodeMayHaveMadeIsNotRepeated(t *testing.T) {
	n := newNetwork(t)
	var taken atomic.Int32
	for range 2 {
		n.host("breaks", func(http.ResponseWriter, *http.Request) {
			taken.Add(1)
			panic(http.ErrAbortHandler)
		})
	}
	_, err := forward(n.caller(secret, 0), http.MethodPost)
	require.Equal(t, "not_confirmed", problem.From(err).Code)
	require.EqualValues(t, 1, taken.Swap(0))

	_, err = forward(n.caller(secret, 0), http.MethodGet)
	require.NotNil(t, problem.OutageIn(err))
	require.EqualValues(t, 2, taken.Load(), "a read is tried on each")
}

func TestWhatCannotTravelIsRefusedAtTheStart(t *testing.T) {
	mesh := newNetwork(t).caller(secret, 0).Mesh
	type hiding struct{ Shown, hidden int } //nolint:unused // That is the mistake under test.
	require.PanicsWithValue(t, "link F of shop: rpc_test.hiding has the hidden field hidden", func() {
		rpc.Link[func(context.Context, []hiding) error](mesh, "shop", "F", nil)
	})
	require.Panics(t, func() { rpc.Link[func(context.Context) (io.Reader, error)](mesh, "shop", "F", nil) })
	require.Panics(t, func() { rpc.Link[func(int) error](mesh, "shop", "F", nil) })
}

func TestEveryProcedureNeedsAPathOfItsOwn(t *testing.T) {
	mesh := newNetwork(t).caller(secret, 0).Mesh
	type call = func(context.Context) error
	type untagged struct{ Open call }
	require.PanicsWithValue(t, "link Door of shop: the field Open has no rpc tag", func() { rpc.Link[untagged](mesh, "shop", "Door", nil) })
	type twice struct {
		Open   call `rpc:"Unlock"`
		Reopen call `rpc:"Unlock"`
	}
	require.PanicsWithValue(t, "link Door.Unlock of shop: another procedure has the same path", func() { rpc.Link[twice](mesh, "shop", "Door", nil) })
	require.Contains(t, mesh.Paths(), "/hongyan.v1.shop/Door.Unlock", "the tag names it, and not the field")
}
