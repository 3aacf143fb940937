package egress

import (
	"bufio"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"
)

const (
	// A closed network's DNS may never answer for a public name, and a host that shows a certificate needs no answer.
	lookupTimeout        = 2 * time.Second
	maxProxyResponseSize = 64 << 10
)

var (
	errProxyURL = errors.New("give it as http://host:port or https://user:password@host:port, " +
		"with any of @ : / ? # in the password written as %40 and so on")
	errProxyDown = &Failure{Code: "proxy_unreachable"}
)

// ParseProxy reads a proxy's URL. Its error does not repeat the URL, which may hold a password.
func ParseProxy(rawURL string) (*url.URL, error) {
	proxy, err := url.Parse(rawURL)
	if err != nil || proxy.Hostname() == "" || defaultPorts[proxy.Scheme] == "" || len(proxy.Path) > 1 || proxy.RawQuery+proxy.Fragment != "" {
		return nil, errProxyURL
	}
	return proxy, nil
}

// ReachProxy connects to the proxy, and sends no request.
func (c *Client) ReachProxy(ctx context.Context) error {
	socket, _, err := c.dialDirectly(ctx, originOf(c.policy.Proxy), Anywhere)
	if err != nil {
		return err
	}
	return socket.Close()
}

// MayBeProxied reports whether a proxy is set. A connection then proves nothing, since some proxies accept a CONNECT
// before they have connected.
func (t *Target) MayBeProxied() bool { return t.client.policy.Proxy != nil }

// hostAtProxy returns "" for a target that is dialled directly.
func (c *Client) hostAtProxy(ctx context.Context, to origin) (string, error) {
	if c.policy.Proxy == nil {
		return "", nil
	}
	if to.certified || c.policy.AllowPrivate {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, lookupTimeout)
		defer cancel()
	}
	addresses, _ := c.lookUp(ctx, "ip", to.host)
	return c.policy.route(to, addresses)
}

// tunnel uses CONNECT for plain HTTP too. A proxy that is handed the request itself may repeat it, and its 502 would not
// say whether the request was passed on.
func (c *Client) tunnel(ctx context.Context, host string, to origin) (socket, stream net.Conn, err error) {
	socket, stream, err = c.dialDirectly(ctx, originOf(c.policy.Proxy), Anywhere)
	if err != nil {
		return nil, nil, errProxyDown
	}
	stillOpen := context.AfterFunc(ctx, func() { _ = socket.Close() })
	err = askForTunnel(stream, c.policy.Proxy.User, net.JoinHostPort(host, to.port))
	if !stillOpen() {
		return nil, nil, ctx.Err()
	}
	if err != nil {
		return nil, nil, errors.Join(err, socket.Close())
	}
	stream, err = c.secure(ctx, stream, to)
	return socket, stream, err
}

func askForTunnel(proxy net.Conn, login *url.Userinfo, target string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: target}, Host: target, Header: http.Header{"User-Agent": {"Hongyan"}}}
	if login != nil {
		password, _ := login.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(login.Username()+":"+password)))
	}
	if err := request.Write(proxy); err != nil {
		return errProxyDown
	}
	response, err := http.ReadResponse(bufio.NewReader(byteByByte{io.LimitReader(proxy, maxProxyResponseSize)}), request) //nolint:bodyclose // Its body is the tunnel.
	switch {
	case err != nil:
		return errProxyDown
	case response.StatusCode/100 == 2:
		return nil
	case response.StatusCode == http.StatusProxyAuthRequired, response.StatusCode == http.StatusUnauthorized:
		return &Failure{Code: "proxy_login_refused"}
	case response.StatusCode/100 == 5:
		return &Failure{Code: "proxy_cannot_connect"}
	}
	return &Failure{Code: "proxy_refused"}
}

// byteByByte keeps a buffer from swallowing the greeting of a server that speaks first.
type byteByByte struct{ io.Reader }

func (r byteByByte) Read(p []byte) (int, error) { return r.Reader.Read(p[:min(len(p), 1)]) }
