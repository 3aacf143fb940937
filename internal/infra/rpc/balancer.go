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
	dialTimeout   = 3 * time.Second
	retryInterval = 100 * time.Millisecond
	// A node that has failed is tried last for failurePenalty. By then the registry knows whether it is down.
	failurePenalty = registry.SilentAfter
)

var errNotReceived = errors.New("the node did not take the request")

// balancer is an http.RoundTripper that sends a request to any node that hosts the service in the request's header.
type balancer struct {
	deps      Deps
	transport *http.Transport
	// failedAt has the time of the last failure of each address.
	failedAt sync.Map
}

func newBalancer(deps Deps, tlsConfig *tls.Config) *balancer {
	dialer := &tls.Dialer{NetDialer: &net.Dialer{Timeout: dialTimeout}, Config: tlsConfig}
	return &balancer{deps: deps, transport: &http.Transport{
		DialTLSContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, fmt.Errorf("%w: %w", errNotReceived, err)
			}
			return conn, nil
		},
		ForceAttemptHTTP2: true, HTTP2: http2Pings, DisableCompression: true,
		ExpectContinueTimeout: time.Minute, IdleConnTimeout: time.Minute,
	}}
}

// RoundTrip tries each node in turn, and waits a little for one to appear. A request that is not safe to repeat goes on
// to the next only if the last node certainly did not receive it.
func (b *balancer) RoundTrip(r *http.Request) (*http.Response, error) {
	ctx := r.Context()
	service := r.Header.Get(serviceHeader)
	deadline := time.Now().Add(b.deps.WaitTimeout)
	repeatable := r.Header.Get(clientHeader) == "" || r.Method == http.MethodGet
	failure := errors.New("no node hosts it")
	for {
		for _, address := range b.candidates(service, r.Header.Get(merchantHeader)) {
			response, err := b.try(r, address)
			if err == nil || ctx.Err() != nil {
				return response, err
			}
			b.failedAt.Store(address, time.Now())
			failure = fmt.Errorf("%s: %w", address, err)
			if !repeatable && !errors.Is(err, errNotReceived) {
				return nil, fmt.Errorf("%w: %w", errUnconfirmed.New(service), failure)
			}
		}
		if time.Now().After(deadline) {
			return nil, &problem.Outage{Service: service, Cause: failure.Error()}
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(retryInterval):
			_ = b.deps.Members.Refresh(ctx) // If this fails, the last list is used.
		}
	}
}

func (b *balancer) try(r *http.Request, address string) (response *http.Response, err error) {
	r = r.Clone(r.Context())
	r.URL.Host = address
	if r.GetBody != nil {
		r.Body, err = r.GetBody()
		if err != nil {
			return nil, err
		}
	}
	response, err = b.transport.RoundTrip(r)
	if err == nil && response.StatusCode == http.StatusMisdirectedRequest {
		return nil, errors.Join(errNotReceived, response.Body.Close())
	}
	return response, err
}

// candidates returns the addresses to try, healthy nodes first. Among those, a merchant's calls always prefer the same node,
// which then has that merchant's segments in memory, and other calls are spread at random. Unhealthy nodes come last but are
// still tried: a node that is stopping, or cut off from the registry, may be able to answer.
func (b *balancer) candidates(service, merchant string) []string {
	type candidate struct {
		address       string
		penalty, rank uint64
	}
	var ranked []candidate
	for _, node := range b.deps.Members.Nodes() {
		if !slices.Contains(node.Roles, service) {
			continue
		}
		c := candidate{address: node.Address, rank: rankOf(merchant, node.Address)}
		if b.failedRecently(node.Address) {
			c.penalty++
		}
		if !node.Serves(service) {
			c.penalty += 2
		}
		ranked = append(ranked, c)
	}
	slices.SortFunc(ranked, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.penalty, b.penalty), cmp.Compare(a.rank, b.rank))
	})
	addresses := make([]string, len(ranked))
	for i, c := range ranked {
		addresses[i] = c.address
	}
	return addresses
}

func (b *balancer) failedRecently(address string) bool {
	at, failed := b.failedAt.Load(address)
	if !failed {
		return false
	}
	if time.Since(at.(time.Time)) < failurePenalty {
		return true
	}
	return !b.failedAt.CompareAndDelete(address, at) // The delete fails if the node has just failed again.
}

// rankOf orders the nodes for a merchant, by rendezvous hashing. Without a merchant the order is random.
//
//nolint:gosec // It only spreads load.
func rankOf(merchant, address string) uint64 {
	if merchant == "" {
		return rand.Uint64()
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(merchant + address))
	return rand.NewPCG(hash.Sum64(), 0).Uint64() // FNV alone hardly mixes the last bytes, in which addresses differ.
}
