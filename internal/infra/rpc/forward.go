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
	errBodyConsumed = errors.New("part of the body has gone to another node")
)

// Forward proxies a client's public request to a node that hosts the service. If it returns an error, nothing has been
// written to w.
func (m *Mesh) Forward(w http.ResponseWriter, r *http.Request, service string, client netip.Addr) (failure error) {
	proxy := httputil.ReverseProxy{
		Transport: m.balancer,
		Rewrite: func(p *httputil.ProxyRequest) { // Whatever the client wrote in these headers is gone or replaced.
			p.Out.URL.Scheme = "https"
			p.Out.URL.Host = service
			p.Out.URL.RawQuery = p.In.URL.RawQuery
			p.Out.Header.Set(serviceHeader, service)
			p.Out.Header.Set(clientHeader, netip.AddrPortFrom(client, 0).String())
			p.Out.Header.Set("traceparent", trace.Parent(r.Context()))
			for _, name := range []string{merchantHeader, "Upgrade", "Connection"} { // HTTP/2 refuses an upgrade, which Java's client offers unasked.
				p.Out.Header.Del(name)
			}
			if p.Out.Body != nil {
				deferBody(p.Out)
			}
		},
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, err error) { failure = err },
		ErrorLog:     slog.NewLogLogger(m.deps.Log.Handler(), slog.LevelWarn),
	}
	proxy.ServeHTTP(&finalResponseWriter{ResponseWriter: w, header: http.Header{}}, r)
	return failure
}

// deferBody keeps a body unread until a node asks for it. So it can be offered to one node after another without being
// stored, and an unauthenticated upload still costs nothing.
func deferBody(r *http.Request) {
	body := &deferredBody{Reader: r.Body}
	r.Header.Set("Expect", "100-continue")
	r.GetBody = func() (io.ReadCloser, error) {
		if body.started.Load() {
			return nil, errBodyConsumed
		}
		return io.NopCloser(body), nil
	}
}

type deferredBody struct {
	io.Reader
	started atomic.Bool
}

func (b *deferredBody) Read(into []byte) (int, error) {
	b.started.Store(true)
	return b.Reader.Read(into)
}

// finalResponseWriter drops the other node's "100 Continue", which the client never asked for. nginx would take it for
// the response.
type finalResponseWriter struct {
	http.ResponseWriter
	header http.Header
}

func (a *finalResponseWriter) Header() http.Header { return a.header }

func (a *finalResponseWriter) WriteHeader(status int) {
	if status >= http.StatusOK {
		maps.Copy(a.ResponseWriter.Header(), a.header)
		a.ResponseWriter.WriteHeader(status)
	}
}

// Unwrap lets the proxy flush.
func (a *finalResponseWriter) Unwrap() http.ResponseWriter { return a.ResponseWriter }
