// Package rpc carries calls between services, and public requests, to the nodes that host them. Calls go over Connect.
// Both go to an internal endpoint that admits only those who hold the installation's secret key.
package rpc

import (
	"crypto/tls"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/registry"
)

const (
	serviceHeader  = "Hongyan-Service"
	merchantHeader = "Hongyan-Merchant"
	// clientHeader marks a forwarded public request, and says where it came from.
	clientHeader = "Hongyan-Client"
)

// A connection to a peer that freezes or vanishes is closed after the sum of these two, whatever the deadline of its call.
var http2Pings = &http.HTTP2Config{SendPingTimeout: 2 * time.Second, PingTimeout: 5 * time.Second}

// Deps is what a mesh works with.
type Deps struct {
	Secret []byte
	// Hosts reports whether this node runs a service.
	Hosts   func(service string) bool
	Members *registry.Membership
	Log     *slog.Logger
	// WaitTimeout is how long a call waits for a service that no node offers.
	WaitTimeout time.Duration
}

// Mesh makes one node's calls to other nodes, and answers theirs.
type Mesh struct {
	deps      Deps
	tlsConfig *tls.Config
	balancer  *balancer
	// procedures has every linked path. The handler is nil if this node does not host the service.
	procedures map[string]http.Handler
}

// New returns a mesh, which opens nothing until it is used.
func New(deps Deps) (*Mesh, error) {
	tlsConfig, err := deriveTLSConfig(deps.Secret)
	if err != nil {
		return nil, err
	}
	return &Mesh{deps: deps, tlsConfig: tlsConfig, balancer: newBalancer(deps, tlsConfig), procedures: map[string]http.Handler{}}, nil
}

// Server returns the internal endpoint, for ServeTLS. It answers what has been linked, and gives forwarded requests to public.
func (m *Mesh) Server(public http.Handler) *http.Server {
	return &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			handler := m.procedures[r.URL.Path]
			if client := r.Header.Get(clientHeader); client != "" {
				handler = public
				r.RemoteAddr = client
			}
			if handler == nil || !m.deps.Hosts(r.Header.Get(serviceHeader)) { // The caller's list of nodes is out of date, or its release is newer.
				w.WriteHeader(http.StatusMisdirectedRequest)
				return
			}
			handler.ServeHTTP(w, r)
		}),
		TLSConfig: m.tlsConfig.Clone(), HTTP2: http2Pings, ReadHeaderTimeout: 10 * time.Second,
		ErrorLog: slog.NewLogLogger(m.deps.Log.Handler(), slog.LevelWarn),
	}
}

// Paths returns the path of every linked procedure, sorted.
func (m *Mesh) Paths() []string { return slices.Sorted(maps.Keys(m.procedures)) }

// Close drops the connections to other nodes.
func (m *Mesh) Close() { m.balancer.transport.CloseIdleConnections() }
