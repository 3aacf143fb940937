package egress

import (
	"bufio"
	"context"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/egress/egresstest"
)

func addresses(list string) (parsed []netip.Addr) {
	for address := range strings.FieldsSeq(list) {
		parsed = append(parsed, netip.MustParseAddr(address))
	}
	return parsed
}

// clientResolvingTo is a client to which every name resolves as given, and that trusts the servers of httptest.
func clientResolvingTo(t *testing.T, policy Policy, resolved string, trusted ...*httptest.Server) *Client {
	client := New(policy)
	t.Cleanup(client.Close)
	client.lookUp = func(context.Context, string, string) ([]netip.Addr, error) { return addresses(resolved), nil }
	client.tls.RootCAs = x509.NewCertPool()
	for _, server := range trusted {
		client.tls.RootCAs.AddCert(server.Certificate())
	}
	return client
}

func post(t *testing.T, client *Client, rawURL string) (Response, error) {
	target, err := client.Target(rawURL, nil)
	require.NoError(t, err)
	return target.Post(t.Context(), []byte("{}"))
}

func portOf(server *httptest.Server) string { return server.URL[strings.LastIndex(server.URL, ":"):] }

// No connection is made here: the policy is only asked.
func TestTheRouteToATargetBehindAProxy(t *testing.T) {
	const direct = ""
	listed := Policy{Allowed: []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16"), netip.MustParsePrefix("198.51.100.0/24")}}
	for _, c := range []struct {
		policy           Policy
		url, resolved    string
		proxied, refusal string
	}{
		{url: "https://sms.example", resolved: "203.0.113.7", proxied: "sms.example"},
		{url: "https://sms.example", proxied: "sms.example"},
		{url: "https://sms.example", resolved: "198.18.0.9", proxied: "sms.example"},
		{url: "http://sms.example", resolved: "2001:db8::1 203.0.113.7", proxied: "203.0.113.7"},
		{url: "http://sms.example", refusal: "needs_tls"},
		{url: "http://2130706433.example", resolved: "198.18.0.9", refusal: "needs_tls"},
		{url: "https://vault.internal", refusal: "private_address"},
		{url: "https://sms.example", resolved: "203.0.113.7 10.2.0.1", proxied: direct},
		{url: "https://198.18.0.9", resolved: "198.18.0.9", proxied: direct},
		{policy: listed, url: "http://gateway.corp", resolved: "10.1.0.5", proxied: direct},
		{policy: listed, url: "http://198.51.100.4", resolved: "198.51.100.4", proxied: direct},
		{policy: Anywhere, url: "http://sms.example", proxied: "sms.example"},
		{policy: Anywhere, url: "http://gateway.corp", resolved: "10.2.0.1", proxied: direct},
	} {
		parsed, _ := url.Parse(c.url)
		proxied, err := c.policy.route(originOf(parsed), addresses(c.resolved))
		require.Equal(t, c.proxied, proxied, "%+v", c)
		if c.refusal == "" {
			require.NoError(t, err, "%+v", c)
		} else {
			require.Equal(t, c.refusal, CodeOf(err), "%+v", c)
		}
	}
}

func TestAnAllowedNetworkOpensNoOther(t *testing.T) {
	server, calls := counted(t, func(http.ResponseWriter, *http.Request) {})
	proxy := egresstest.StartProxy(t, false)
	for _, through := range []*url.URL{nil, proxy.Address()} {
		near := clientResolvingTo(t, Policy{Proxy: through, Allowed: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}}, "127.0.0.1")
		_, err := post(t, near, "http://localhost"+portOf(server))
		require.NoError(t, err)
		_, err = near.Target("http://127.0.0.2"+portOf(server), nil)
		require.ErrorIs(t, err, ErrPrivate)

		other := clientResolvingTo(t, Policy{Proxy: through, Allowed: []netip.Prefix{netip.MustParsePrefix("127.0.0.2/32")}}, "127.0.0.1")
		_, err = other.Dial(t.Context(), "localhost", server.Listener.Addr().(*net.TCPAddr).Port, false)
		require.Equal(t, "private_address", CodeOf(err))
	}
	require.EqualValues(t, 2, calls.Load())
	require.Empty(t, proxy.Asked())
}

// No connection is made here.
func TestBehindFakeAddressesAHostMustShowItsCertificate(t *testing.T) {
	policy, fake := Policy{Allowed: []netip.Prefix{fakeRange}}, netip.MustParseAddr("198.18.0.9")
	require.NoError(t, policy.checkAddress(fake, true))
	require.Equal(t, "needs_tls", CodeOf(policy.checkAddress(fake, false)))
	require.ErrorIs(t, policy.checkAddress(netip.MustParseAddr("10.0.0.1"), true), ErrPrivate)
	require.ErrorIs(t, Policy{}.checkAddress(fake, true), ErrPrivate)
}

func TestCallsGoThroughTheProxy(t *testing.T) {
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Host+r.RequestURI+r.Header.Get("Proxy-Authorization"))
	})
	plain, secure := httptest.NewServer(echo), httptest.NewTLSServer(echo)
	defer plain.Close()
	defer secure.Close()
	for _, secureProxy := range []bool{false, true} {
		proxy := egresstest.StartProxy(t, secureProxy)
		client := clientResolvingTo(t, Policy{Proxy: proxy.Address()}, "203.0.113.7", secure)
		for range 2 {
			for scheme, server := range map[string]*httptest.Server{"http://": plain, "https://": secure} {
				response, err := post(t, client, scheme+"example.com"+portOf(server)+"/send")
				require.NoError(t, err)
				require.Equal(t, "example.com"+portOf(server)+"/send", string(response.Body))
			}
		}
		require.ElementsMatch(t, []string{"203.0.113.7" + portOf(plain), "example.com" + portOf(secure)}, proxy.Asked(), "each tunnel is used again")
	}
}

func TestANameThatOnlyTheProxyResolvesCannotLeadToAnotherServer(t *testing.T) {
	inside := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was called") }))
	defer inside.Close()
	client := clientResolvingTo(t, Policy{Proxy: egresstest.StartProxy(t, false).Address()}, "", inside)
	_, err := post(t, client, "https://merchant.example"+portOf(inside))
	require.Equal(t, &Failure{Code: "bad_certificate"}, err)
	_, err = post(t, client, "http://merchant.example"+portOf(inside))
	require.Equal(t, &Failure{Code: "needs_tls"}, err)
}

func TestWhatFailsAtTheProxyWasNotWritten(t *testing.T) {
	server, calls := counted(t, func(http.ResponseWriter, *http.Request) {})
	proxy := egresstest.StartProxy(t, false)
	fails := func(through *url.URL, code string) {
		t.Helper()
		_, err := post(t, clientResolvingTo(t, Policy{Proxy: through}, "203.0.113.7"), "http://sms.example"+portOf(server))
		require.Equal(t, &Failure{Code: code}, err)
	}
	stranger := proxy.Address()
	stranger.User = url.UserPassword("ann", "wrong")
	fails(stranger, "proxy_login_refused")
	proxy.Refuse(http.StatusForbidden)
	fails(proxy.Address(), "proxy_refused")
	proxy.Refuse(http.StatusGatewayTimeout)
	fails(proxy.Address(), "proxy_cannot_connect")
	dropping, _ := counted(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	fails(&url.URL{Scheme: "http", Host: dropping.Listener.Addr().String()}, "proxy_unreachable")
	require.Zero(t, calls.Load())
}

func TestAGreetingThatComesWithTheProxysAnswerIsKept(t *testing.T) {
	proxy, _ := counted(t, func(w http.ResponseWriter, _ *http.Request) {
		caller, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(caller, "HTTP/1.0 200 OK\r\nVia: test\r\n\r\n220 mail.example\r\n")
		_ = caller.Close()
	})
	client := clientResolvingTo(t, Policy{Proxy: &url.URL{Scheme: "http", Host: proxy.Listener.Addr().String()}}, "")
	stream, err := client.DialForTLS(t.Context(), "mail.example", 587)
	require.NoError(t, err)
	defer stream.Close()
	greeting, err := bufio.NewReader(stream).ReadString('\n')
	require.NoError(t, err)
	require.Equal(t, "220 mail.example\r\n", greeting)
}

func TestAnExchangeInWhichNoByteLeftWasNotWritten(t *testing.T) {
	nothing := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	for _, server := range []*httptest.Server{httptest.NewServer(nothing), httptest.NewTLSServer(nothing)} {
		defer server.Close()
		client := New(Anywhere)
		client.tls.InsecureSkipVerify = true
		target, err := client.Target(server.URL, nil)
		require.NoError(t, err)
		shut, err := client.connect(t.Context(), target.origin)
		require.NoError(t, err)
		shut.close() // As when a call is given up just before its first byte.
		_, _, failure := shut.exchange([]byte("GET / HTTP/1.1\r\n\r\n"))
		require.Equal(t, &Failure{Code: "connection_failed"}, failure)
	}
}

func TestABadProxyURLIsNotRepeated(t *testing.T) {
	for _, bad := range []string{"proxy.corp:3128", "socks5://ann:hunter2@proxy.corp", "http://ann:hunter2#@proxy.corp", "http://ann:12/hunter2@proxy.corp"} {
		_, err := ParseProxy(bad)
		require.Error(t, err, bad)
		require.NotContains(t, err.Error(), "hunter2")
	}
}
