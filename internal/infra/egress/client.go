// Package egress makes HTTP calls to addresses that merchants choose. It keeps them off private networks, never follows
// a redirect, writes nothing after the deadline, and knows whether a call that failed had written anything.
package egress

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"time"

	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/trace"
)

const largestAnswer = 4 << 20

var errURL = problem.Define(problem.Invalid, "invalid_url", "give a whole http or https URL", "须为完整的 http 或 https 网址")

// Client holds the connections.
type Client struct {
	transport    *http.Transport
	allowPrivate bool
}

// New returns a client, which reaches private addresses only if allowed.
func New(allowPrivate bool) *Client {
	dialer := &net.Dialer{Timeout: 10 * time.Second}
	if !allowPrivate {
		dialer.Control = refusePrivate
	}
	// HTTP/1.1 gives each call a connection to itself, so the bytes written on it are that call's.
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return &Client{allowPrivate: allowPrivate, transport: &http.Transport{
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return &meteredConn{Conn: conn}, nil
		},
		Protocols:           &protocols,
		TLSHandshakeTimeout: 10 * time.Second,
		MaxIdleConnsPerHost: 1024,
		// A call written just as the server drops an idle connection ends as unknown. Common servers wait 5 s or more.
		IdleConnTimeout:        4 * time.Second,
		DisableCompression:     true,
		MaxResponseHeaderBytes: 64 << 10,
	}}
}

// Close drops the idle connections.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// Target is a URL to post to, and the headers to send.
type Target struct {
	transport *http.Transport
	url       *url.URL
	header    http.Header
}

// Target checks a URL without looking up its host. Each connection is checked again as it is made.
func (c *Client) Target(rawURL string, header http.Header) (*Target, error) {
	parsed, err := url.Parse(rawURL)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errURL.New()
	}
	if !c.allowPrivate && plainlyPrivate(parsed.Hostname()) {
		return nil, ErrPrivate.New()
	}
	request := http.Request{Header: header.Clone()}
	if password, ok := parsed.User.Password(); ok {
		request.SetBasicAuth(parsed.User.Username(), password)
	}
	request.Header.Set("User-Agent", "Hongyan")
	return &Target{transport: c.transport, url: parsed, header: request.Header}, nil
}

// Host is the only part of the URL that is surely no secret.
func (t *Target) Host() string { return t.url.Host }

// Response is a whole answer.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// Failure is a call that got no whole answer. It holds nothing of the URL or the headers.
type Failure struct {
	// Written is false only if no byte of the request left this process.
	Written bool
	Code    string
}

func (f *Failure) Error() string { return "the call failed: " + f.Code }

// Post makes one call. Its error is always a *Failure.
func (t *Target) Post(ctx context.Context, body []byte) (Response, error) {
	var meter meter
	meter.deadline, _ = ctx.Deadline()
	request := (&http.Request{
		Method: http.MethodPost, URL: t.url, Header: t.header,
		Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)),
	}).WithContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: meter.attach}))
	if id := trace.ID(ctx); id != "" {
		request.Header = t.header.Clone()
		request.Header.Set("X-Trace-Id", id)
	}
	response, err := t.transport.RoundTrip(request)
	if err != nil {
		return Response{}, &Failure{Written: meter.stop(), Code: codeOf(err)}
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, largestAnswer))
	if err != nil {
		return Response{}, &Failure{Written: true, Code: codeOf(err)}
	}
	return Response{Status: response.StatusCode, Header: response.Header, Body: answer}, nil
}

func codeOf(err error) string {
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
