package egress

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// The limit on a dial leaves the rest of a long time-out to the next channel.
const dialTimeout = 10 * time.Second

var errHost = problem.Define(problem.Invalid, "invalid_host", "give a host name or an IP address, with no port", "须为主机名或 IP 地址，不含端口")

type origin struct {
	host, port string
	// secure makes the connection begin with TLS. certified is set if the host's certificate is checked, at the start
	// or later, before any of a merchant's data is written.
	secure, certified bool
}

func originOf(u *url.URL) origin {
	secure := u.Scheme == "https"
	return origin{host: u.Hostname(), port: cmp.Or(u.Port(), defaultPorts[u.Scheme]), secure: secure, certified: secure}
}

// CheckHost checks a host that is reached by Dial, without looking it up.
func (c *Client) CheckHost(host string) error {
	if _, _, err := net.SplitHostPort(host); err == nil || host == "" || !httpguts.ValidHostHeader(host) {
		return errHost.New()
	}
	return c.policy.checkHost(host)
}

// Dial opens a connection for another protocol than HTTP, under the same policy. Its error may name the address, so show
// only its CodeOf.
func (c *Client) Dial(ctx context.Context, host string, port int, secure bool) (net.Conn, error) {
	_, stream, err := c.dial(ctx, origin{host: host, port: strconv.Itoa(port), secure: secure, certified: secure})
	return stream, err
}

// DialForTLS is Dial for a caller that starts TLS itself, and writes nothing of a merchant's before.
func (c *Client) DialForTLS(ctx context.Context, host string, port int) (net.Conn, error) {
	_, stream, err := c.dial(ctx, origin{host: host, port: strconv.Itoa(port), certified: true})
	return stream, err
}

// TLS returns the configuration that secures a connection to a host.
func (c *Client) TLS(host string) *tls.Config {
	config := c.tls.Clone()
	config.ServerName = host
	return config
}

// Reach connects to a target, and sends no request.
func (t *Target) Reach(ctx context.Context) error {
	socket, _, err := t.client.dial(ctx, t.origin)
	if err != nil {
		return &Failure{Code: CodeOf(err)}
	}
	return socket.Close()
}

func (c *Client) dial(ctx context.Context, to origin) (socket, stream net.Conn, err error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	proxied, err := c.hostAtProxy(ctx, to)
	if err != nil {
		return nil, nil, err
	}
	if proxied != "" {
		return c.tunnel(ctx, proxied, to)
	}
	return c.dialDirectly(ctx, to, c.policy)
}

func (c *Client) dialDirectly(ctx context.Context, to origin, policy Policy) (socket, stream net.Conn, err error) {
	dialer := net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		parsed, _ := netip.ParseAddrPort(address) // An address that cannot be parsed counts as not public.
		return policy.checkAddress(parsed.Addr(), to.certified)
	}}
	socket, err = dialer.DialContext(ctx, "tcp", net.JoinHostPort(to.host, to.port))
	if err != nil {
		return nil, nil, err
	}
	stream, err = c.secure(ctx, &countedConn{Conn: socket}, to)
	return socket, stream, err
}

// secure closes a connection on which the handshake fails.
func (c *Client) secure(ctx context.Context, plain net.Conn, to origin) (net.Conn, error) {
	if !to.secure {
		return plain, nil
	}
	secured := tls.Client(plain, c.TLS(to.host))
	if err := secured.HandshakeContext(ctx); err != nil {
		return nil, errors.Join(err, plain.Close())
	}
	return secured, nil
}

// countedConn counts the bytes written. It lies under TLS, which does not count a record that was cut short.
type countedConn struct {
	net.Conn
	written atomic.Int64
}

func (c *countedConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	c.written.Add(int64(n))
	return n, err
}

// Write writes to a connection that Dial opened, and reports whether any byte may have left.
func Write(stream net.Conn, p []byte) (written bool, err error) {
	under := stream
	for secured, ok := under.(*tls.Conn); ok; secured, ok = under.(*tls.Conn) {
		under = secured.NetConn()
	}
	counted, ok := under.(*countedConn)
	if !ok {
		n, err := stream.Write(p)
		return n > 0 || under != stream, err
	}
	before := counted.written.Load()
	_, err = stream.Write(p)
	return counted.written.Load() > before, err
}
