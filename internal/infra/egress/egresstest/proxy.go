// Package egresstest is a proxy for tests.
package egresstest

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"testing"
)

// Proxy takes CONNECT from the user ann. Whatever host is asked for, it joins the caller to that port on loopback.
type Proxy struct {
	*httptest.Server
	mutex   sync.Mutex
	asked   []string
	refusal int
}

const password = "p@ss:word"

// StartProxy starts a proxy, which speaks TLS if secure is set.
func StartProxy(t testing.TB, secure bool) *Proxy {
	p := &Proxy{}
	p.Server = httptest.NewUnstartedServer(http.HandlerFunc(p.serve))
	if secure {
		p.StartTLS()
	} else {
		p.Start()
	}
	t.Cleanup(p.Close)
	return p
}

// Address is the proxy's URL, with the login.
func (p *Proxy) Address() *url.URL {
	address, _ := url.Parse(p.URL)
	address.User = url.UserPassword("ann", password)
	return address
}

// Asked lists the targets that it was asked for.
func (p *Proxy) Asked() []string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.asked)
}

// Refuse makes the proxy respond with a status. With 200 it accepts and then closes the connection, and with 0 it works
// again.
func (p *Proxy) Refuse(status int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.refusal = status
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	p.mutex.Lock()
	p.asked = append(p.asked, r.Host)
	refusal := p.refusal
	p.mutex.Unlock()
	login := http.Request{Header: http.Header{"Authorization": r.Header["Proxy-Authorization"]}}
	if user, given, _ := login.BasicAuth(); user != "ann" || given != password {
		refusal = http.StatusProxyAuthRequired
	} else if r.Method != http.MethodConnect {
		refusal = http.StatusMethodNotAllowed
	}
	if refusal != 0 {
		w.Header().Set("Connection", "close")
		w.WriteHeader(refusal)
		return
	}
	target, err := new(net.Dialer).DialContext(r.Context(), "tcp", "127.0.0.1:"+r.URL.Port())
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer target.Close()
	caller, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer caller.Close()
	_, _ = io.WriteString(caller, "HTTP/1.1 200 Connection established\r\n\r\n")
	go func() {
		_, _ = io.Copy(target, caller)
		_ = target.Close()
	}()
	_, _ = io.Copy(caller, target)
}
