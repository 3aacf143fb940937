package rpc

import (
	"errors"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"sync/atomic"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
)

var (
	errUnconfirmed = problem.Define(problem.Unavailable, "not_confirmed",
		"a node of the %s service went away during the request, which may or may not have taken effect", "%s 服务的节点在处理请求时断开，请求可能已生效，也可能未生效")
	errBodySpent = errors.New("part of the body has gone to another node")
)

// Forward has a node that hosts a service answer a public request from a client. After an error nothing has been written.
func (m *Mesh) Forward(w http.ResponseWriter, r *http.Request, service string, client netip.Addr) (failure error) {
	proxy := httputil.ReverseProxy{
		Transport: m.balancer,
		Rewrite: func(p *httputil.ProxyRequest) { // Whatever the client wrote in these headers is gone or replaced.
			p.Out.URL.Scheme, p.Out.URL.Host, p.Out.URL.RawQuery = "https", service, p.In.URL.RawQuery
			p.Out.Header.Set(serviceHeader, service)
			p.Out.Header.Set(clientHeader, netip.AddrPortFrom(client, 0).String())
			p.Out.Header.Set("traceparent", trace.Parent(r.Context()))
			for _, name := range []string{merchantHeader, "Upgrade", "Connection"} { // HTTP/2 refuses an upgrade, which Java's client offers unasked.
				p.Out.Header.Del(name)
			}
			if p.Out.Body != nil {
				holdBack(p.Out)
			}
		},
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, err error) { failure = err },
		ErrorLog:     slog.NewLogLogger(m.deps.Log.Handler(), slog.LevelWarn),
	}
	proxy.ServeHTTP(&finalAnswer{ResponseWriter: w, header: http.Header{}}, r)
	return failure
}

// holdBack keeps a body unread until a node asks for it. So it can be offered to one node after another without being
// stored, and a stranger's upload still costs nothing.
func holdBack(r *http.Request) {
	body := &heldBody{Reader: r.Body}
	r.Header.Set("Expect", "100-continue")
	r.GetBody = func() (io.ReadCloser, error) {
		if body.spent.Load() {
			return nil, errBodySpent
		}
		return io.NopCloser(body), nil
	}
}

type heldBody struct {
	io.Reader
	spent atomic.Bool
}

func (b *heldBody) Read(into []byte) (int, error) {
	b.spent.Store(true)
	return b.Reader.Read(into)
}

// finalAnswer keeps the node's "100 Continue" from a client that never asked for it: nginx would take it for the answer.
type finalAnswer struct {
	http.ResponseWriter
	header http.Header
}

func (a *finalAnswer) Header() http.Header { return a.header }

func (a *finalAnswer) WriteHeader(status int) {
	if status >= http.StatusOK {
		maps.Copy(a.ResponseWriter.Header(), a.header)
		a.ResponseWriter.WriteHeader(status)
	}
}

// Unwrap lets the proxy flush.
func (a *finalAnswer) Unwrap() http.ResponseWriter { return a.ResponseWriter }
