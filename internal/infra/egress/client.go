// Package egress makes HTTP calls to addresses that merchants choose. It keeps them off private networks, never follows
// a redirect, writes nothing after the deadline, and knows whether a call that failed had written anything.
package egress

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
)

var defaultPorts = map[string]string{"http": "80", "https": "443"}

var errURL = problem.Define(problem.Invalid, "invalid_url", "give a whole http or https URL", "须为完整的 http 或 https 网址")

// Client holds the connections. It makes each exchange itself, on the caller's goroutine, with net/http reading and
// writing the messages. An http.Transport would hide whether a request was written, and passes each call
// through two more goroutines.
type Client struct {
	policy Policy
	tls    *tls.Config
	lookUp func(ctx context.Context, network, host string) ([]netip.Addr, error)
	idle   pool
}

// New returns a client that enforces a policy.
func New(policy Policy) *Client {
	return &Client{
		policy: policy, lookUp: net.DefaultResolver.LookupNetIP,
		tls: &tls.Config{MinVersion: tls.VersionTLS12, ClientSessionCache: tls.NewLRUClientSessionCache(0)},
	}
}

// Close drops the idle connections.
func (c *Client) Close() { c.idle.closeAll() }

// Target is a URL to post to, and the headers to send.
type Target struct {
	client *Client
	url    *url.URL
	origin origin
	// head is the fixed headers.
	head []byte
	uri  string
}

// Target checks a URL without looking up its host. Each connection is checked again as it is made.
func (c *Client) Target(rawURL string, header http.Header) (*Target, error) {
	parsed, err := url.Parse(rawURL)
	if err != nil || parsed.Hostname() == "" || defaultPorts[parsed.Scheme] == "" || strings.Contains(parsed.RawQuery, " ") {
		return nil, errURL.New()
	}
	parsed.Host, err = httpguts.PunycodeHostPort(parsed.Host)
	if err != nil || !httpguts.ValidHostHeader(parsed.Host) {
		return nil, errURL.New()
	}
	if err := c.policy.checkHost(parsed.Hostname()); err != nil {
		return nil, err
	}
	request := http.Request{Header: http.Header{}}
	maps.Copy(request.Header, header)
	if password, ok := parsed.User.Password(); ok {
		request.SetBasicAuth(parsed.User.Username(), password)
	}
	request.Header.Set("User-Agent", "Hongyan")
	head := bytes.NewBufferString("Host: " + parsed.Host + "\r\n")
	if err := request.Header.Write(head); err != nil {
		return nil, err
	}
	return &Target{client: c, url: parsed, head: head.Bytes(), uri: parsed.RequestURI(), origin: originOf(parsed)}, nil
}

// Host is the only part of the URL that is surely no secret.
func (t *Target) Host() string { return t.url.Host }

// Response is a complete response.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// Failure is a call that got no complete response. It holds nothing of the URL or the headers.
type Failure struct {
	// Written is false only if no byte of the request left this process.
	Written bool
	Code    string
}

func (f *Failure) Error() string { return "the call failed: " + f.Code }

// Request is what one call adds to its Target.
type Request struct {
	// Method is POST if it is empty.
	Method string
	// Path goes after the URL's own, and Query after its query. Both are escaped already.
	Path, Query string
	Header      http.Header
	Body        []byte
}

// Post makes one call with nothing but a body.
func (t *Target) Post(ctx context.Context, body []byte) (Response, error) {
	return t.Do(ctx, Request{Body: body})
}

func (t *Target) uriOf(r Request) string {
	if r.Path == "" && r.Query == "" {
		return t.uri
	}
	path, query, _ := strings.Cut(t.uri, "?")
	if r.Path != "" {
		path = strings.TrimSuffix(path, "/") + r.Path
	}
	query = strings.Trim(query+"&"+r.Query, "&")
	if query == "" {
		return path
	}
	return path + "?" + query
}

const ownHeadersSize = 176

// Do makes one call. Its error is always a *Failure.
func (t *Target) Do(ctx context.Context, r Request) (Response, error) {
	uri, body := t.uriOf(r), r.Body
	if strings.ContainsAny(uri, " \r\n") {
		return Response{}, &Failure{Code: "invalid_url"}
	}
	request := make([]byte, 0, len(uri)+len(t.head)+len(body)+ownHeadersSize)
	request = append(append(request, cmp.Or(r.Method, http.MethodPost)+" "+uri+" HTTP/1.1\r\n"...), t.head...)
	if len(r.Header) > 0 {
		more := bytes.NewBuffer(request)
		_ = r.Header.Write(more) // Writing to a buffer never fails.
		request = more.Bytes()
	}
	if id := trace.ID(ctx); id != "" {
		request = append(append(request, "X-Trace-Id: "...), id...)
		request = append(trace.AppendParent(ctx, append(request, "\r\ntraceparent: "...)), "\r\n"...)
	}
	request = append(append(request, "Content-Length: "+strconv.Itoa(len(body))+"\r\n\r\n"...), body...)

	conn, err := t.client.connect(ctx, t.origin)
	if err != nil {
		return Response{}, &Failure{Code: CodeOf(err)}
	}
	// The clock is read here, because a process that wakes from a stall may run on before its timers fire. Round(0)
	// drops the monotonic reading, which stands still while a machine is suspended.
	if deadline, ok := ctx.Deadline(); ok && !time.Now().Round(0).Before(deadline) {
		t.client.idle.put(t.origin, conn)
		return Response{}, &Failure{Code: CodeOf(context.DeadlineExceeded)}
	}
	stillOpen := context.AfterFunc(ctx, conn.close)
	response, reusable, failure := conn.exchange(request)
	if stillOpen() && reusable {
		t.client.idle.put(t.origin, conn)
	} else {
		conn.close()
	}
	if failure != nil {
		return Response{}, &Failure{Written: failure.Written, Code: CodeOf(cmp.Or(ctx.Err(), error(failure)))}
	}
	return response, nil
}

// CodeOf returns a code for why a connection or a call failed. The code holds no address.
func CodeOf(err error) string {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure.Code
	}
	if errors.Is(err, ErrPrivate) {
		return "private_address"
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "dns_failed"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "bad_certificate"
	}
	if network, ok := errors.AsType[net.Error](err); ok && network.Timeout() {
		return "timeout"
	}
	return "connection_failed"
}
