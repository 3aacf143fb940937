package egress

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func counted(t *testing.T, handler http.HandlerFunc) (*httptest.Server, *atomic.Int64) {
	var calls atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return server, &calls
}

func target(t *testing.T, rawURL string) *Target {
	client := New(Anywhere)
	t.Cleanup(client.Close)
	made, err := client.Target(rawURL, http.Header{})
	require.NoError(t, err)
	return made
}

// No connection is made here: the guard is only asked.
func TestWhichAddressesAreRefused(t *testing.T) {
	for _, host := range []string{
		"127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1",
		"[::1]", "[::]", "[fe80::1]", "[fd00::1]", "[::ffff:10.0.0.1]", "[64:ff9b::a00:1]", "[2002:a00:1::]",
	} {
		require.ErrorIs(t, Policy{}.checkAddress(netip.MustParseAddrPort(host+":80").Addr(), true), ErrPrivate, host)
		_, err := New(Policy{}).Target("http://"+host+"/send", http.Header{})
		require.ErrorIs(t, err, ErrPrivate, host)
	}
	for _, host := range []string{"203.0.113.7", "[2001:db8::1]"} {
		require.NoError(t, Policy{}.checkAddress(netip.MustParseAddrPort(host+":443").Addr(), false), host)
	}
}

func TestANameThatResolvesToLoopbackIsRefused(t *testing.T) {
	server, calls := counted(t, func(http.ResponseWriter, *http.Request) {})
	named := target(t, strings.Replace(server.URL, "127.0.0.1", "localhost", 1))
	named.client = New(Policy{})
	_, err := named.Post(t.Context(), []byte("{}"))
	require.Equal(t, &Failure{Code: "private_address"}, err)
	require.Zero(t, calls.Load())
}

func TestARedirectIsNotFollowed(t *testing.T) {
	elsewhere, calls := counted(t, func(http.ResponseWriter, *http.Request) {})
	server, _ := counted(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
	})
	response, err := target(t, server.URL).Post(t.Context(), []byte("{}"))
	require.NoError(t, err)
	require.Equal(t, http.StatusTemporaryRedirect, response.Status)
	require.Zero(t, calls.Load())
}

func TestADroppedCallIsNotRepeated(t *testing.T) {
	var drop atomic.Bool
	server, calls := counted(t, func(http.ResponseWriter, *http.Request) {
		if drop.Swap(true) {
			panic(http.ErrAbortHandler)
		}
	})
	gateway := target(t, server.URL)
	_, err := gateway.Post(t.Context(), []byte("{}"))
	require.NoError(t, err)
	_, err = gateway.Post(t.Context(), []byte("{}"))
	require.Equal(t, &Failure{Written: true, Code: "connection_failed"}, err)
	require.EqualValues(t, 2, calls.Load())

	server.Close()
	_, err = gateway.Post(t.Context(), []byte("{}"))
	require.Equal(t, &Failure{Code: "connection_failed"}, err)
}

// stalled is the context of a process that has just woken: its deadline is past, but no timer has fired yet.
type stalled struct{ context.Context }

func (stalled) Deadline() (time.Time, bool) { return time.Now().Add(-time.Second), true }

func TestNothingIsWrittenAfterTheDeadline(t *testing.T) {
	server, calls := counted(t, func(http.ResponseWriter, *http.Request) {})
	gateway := target(t, server.URL)
	_, err := gateway.Post(t.Context(), []byte("{}"))
	require.NoError(t, err)
	_, err = gateway.Post(stalled{t.Context()}, []byte("{}"))
	var failure *Failure
	require.ErrorAs(t, err, &failure)
	require.False(t, failure.Written)
	require.EqualValues(t, 1, calls.Load())
}

func TestTLSChunksEarlyHintsAndAConnectionThatTheServerClosed(t *testing.T) {
	var opened, closed atomic.Int64
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		user, _, _ := r.BasicAuth()
		w.WriteHeader(http.StatusEarlyHints)
		fmt.Fprint(w, user, " ", r.URL, " ")
		w.(http.Flusher).Flush()
		_, _ = w.Write(body)
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if counter := map[http.ConnState]*atomic.Int64{http.StateNew: &opened, http.StateClosed: &closed}[state]; counter != nil {
			counter.Add(1)
		}
	}
	server.StartTLS()
	defer server.Close()
	gateway := target(t, strings.Replace(server.URL, "//", "//ann:pw@", 1)+"/send?a=1")
	_, err := gateway.Post(t.Context(), nil)
	require.Equal(t, &Failure{Code: "bad_certificate"}, err)

	gateway.client.tls.RootCAs = server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
	for range 2 {
		for range 3 {
			response, err := gateway.Post(t.Context(), []byte("body"))
			require.NoError(t, err)
			require.Equal(t, "ann /send?a=1 body", string(response.Body))
		}
		server.CloseClientConnections()
		require.Eventually(t, func() bool { return closed.Load() == opened.Load() }, time.Minute, time.Millisecond)
	}
	require.EqualValues(t, 3, opened.Load(), "one was refused, and each of the others carried three calls")
}

func TestASilentServerTimesOut(t *testing.T) {
	server, _ := counted(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		<-r.Context().Done()
	})
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	_, err := target(t, server.URL).Post(ctx, []byte("{}"))
	require.Equal(t, &Failure{Written: true, Code: "timeout"}, err)
}

func TestWhichURLsLookPrivate(t *testing.T) {
	for _, private := range []string{
		"", "http://localhost:8080", "http://127.0.0.1", "http://[::1]:80/x", "https://10.0.0.5", "http://hongyan:8080",
		"http://sms.corp", "http://Hongyan.Default.svc.cluster.LOCAL./x",
	} {
		require.True(t, LooksPrivate(private), private)
	}
	for _, public := range []string{"https://sms.example.com/x", "http://203.0.113.7:8080", "https://local.example"} {
		require.False(t, LooksPrivate(public), public)
	}
}
