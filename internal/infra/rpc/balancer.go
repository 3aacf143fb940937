package rpc

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/registry"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

const (
	dialTimeout = 3 * time.Second
	lookEvery   = 100 * time.Millisecond
	// A node that has failed is tried last for this long, by when the registry knows better.
	shunnedFor = registry.SilentAfter
)

var errNotTaken = errors.New("the node did not take the request")

// balancer is the transport to whichever node hosts the service that a request names.
type balancer struct {
	deps      Deps
	transport *http.Transport
	// failedAt is by address.
	failedAt sync.Map
}

func newBalancer(deps Deps, identity *tls.Config) *balancer {
	dialer := &tls.Dialer{NetDialer: &net.Dialer{Timeout: dialTimeout}, Config: identity}
	return &balancer{deps: deps, transport: &http.Transport{
		DialTLSContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, fmt.Errorf("%w: %w", errNotTaken, err)
			}
			return conn, nil
		},
		ForceAttemptHTTP2: true, HTTP2: liveness, DisableCompression: true,
		ExpectContinueTimeout: time.Minute, IdleConnTimeout: time.Minute,
	}}
}

// RoundTrip tries each node in turn, and waits a little for one to appear. A request that is not safe to repeat goes on
// to the next only if the last certainly did not take it.
func (b *balancer) RoundTrip(r *http.Request) (*http.Response, error) {
	ctx, service, giveUp := r.Context(), r.Header.Get(serviceHeader), time.Now().Add(b.deps.Patience)
	repeatable := r.Header.Get(clientHeader) == "" || r.Method == http.MethodGet
	failure := errors.New("no node hosts it")
	for {
		for _, address := range b.candidates(service, r.Header.Get(merchantHeader)) {
			answer, err := b.try(r, address)
			if err == nil || ctx.Err() != nil {
				return answer, err
			}
			b.failedAt.Store(address, time.Now())
			if failure = fmt.Errorf("%s: %w", address, err); !repeatable && !errors.Is(err, errNotTaken) {
				return nil, fmt.Errorf("%w: %w", errUnconfirmed.New(service), failure)
			}
		}
		if time.Now().After(giveUp) {
			return nil, &problem.Outage{Service: service, Cause: failure.Error()}
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(lookEvery):
			_ = b.deps.Roster.Refresh(ctx) // The last list serves.
		}
	}
}

func (b *balancer) try(r *http.Request, address string) (answer *http.Response, err error) {
	r = r.Clone(r.Context())
	r.URL.Host = address
	if r.GetBody != nil {
		if r.Body, err = r.GetBody(); err != nil {
			return nil, err
		}
	}
	if answer, err = b.transport.RoundTrip(r); err == nil && answer.StatusCode == http.StatusMisdirectedRequest {
		return nil, errors.Join(errNotTaken, answer.Body.Close())
	}
	return answer, err
}

// candidates puts the healthy nodes first. Among them a merchant keeps to one, which then has its segments in memory, and
// other work is spread at random. The rest come last: one that is stopping, or cut off from the registry, may still serve.
func (b *balancer) candidates(service, merchant string) []string {
	type candidate struct {
		address    string
		doubt, lot uint64
	}
	var ranked []candidate
	for _, node := range b.deps.Roster.Nodes() {
		if !slices.Contains(node.Roles, service) {
			continue
		}
		c := candidate{address: node.Address, lot: lotOf(merchant, node.Address)}
		if b.shuns(node.Address) {
			c.doubt++
		}
		if !node.Serves(service) {
			c.doubt += 2
		}
		ranked = append(ranked, c)
	}
	slices.SortFunc(ranked, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.doubt, b.doubt), cmp.Compare(a.lot, b.lot)) })
	addresses := make([]string, len(ranked))
	for i, c := range ranked {
		addresses[i] = c.address
	}
	return addresses
}

func (b *balancer) shuns(address string) bool {
	at, failed := b.failedAt.Load(address)
	return failed && (time.Since(at.(time.Time)) < shunnedFor || !b.failedAt.CompareAndDelete(address, at))
}

//nolint:gosec // It only spreads load.
func lotOf(merchant, address string) uint64 {
	if merchant == "" {
		return rand.Uint64()
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(merchant + address))
	return rand.NewPCG(hash.Sum64(), 0).Uint64() // FNV alone hardly mixes the last bytes, in which addresses differ.
}
