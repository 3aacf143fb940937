//go:build peers

package egress

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

func TestPeerTinyproxy(t *testing.T) {
	plain, _ := counted(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "taken") })
	secure := httptest.NewTLSServer(plain.Config.Handler)
	defer secure.Close()
	port, silent := servertest.ReservePorts(t), servertest.ReservePorts(t)
	settings := fmt.Sprintf("Listen 127.0.0.1\nPort %d\nBasicAuth ann secret\nLogLevel Critical\nConnectPort %s\nConnectPort %s\nConnectPort %d\n",
		port, portOf(plain)[1:], portOf(secure)[1:], silent)
	path := filepath.Join(t.TempDir(), "tinyproxy.conf")
	require.NoError(t, os.WriteFile(path, []byte(settings), 0o600))
	tinyproxy := exec.CommandContext(t.Context(), "tinyproxy", "-d", "-c", path)
	require.NoError(t, tinyproxy.Start(), "Debian has it as tinyproxy-bin")
	t.Cleanup(func() { _ = tinyproxy.Wait() })

	// Here no name resolves, so the proxy is asked for localhost by name.
	through := func(password string) *Client {
		proxy := &url.URL{Scheme: "http", Host: fmt.Sprint("127.0.0.1:", port), User: url.UserPassword("ann", password)}
		client := clientResolvingTo(t, Policy{AllowPrivate: true, Proxy: proxy}, "")
		client.tls.InsecureSkipVerify = true // The certificate of httptest does not name localhost.
		return client
	}
	named := func(server *httptest.Server) string { return strings.Replace(server.URL, "127.0.0.1", "localhost", 1) }
	client := through("secret")
	require.Eventually(t, func() bool { return client.ReachProxy(t.Context()) == nil }, time.Minute, 10*time.Millisecond)
	for _, server := range []*httptest.Server{plain, secure, plain, secure} {
		response, err := post(t, client, named(server))
		require.NoError(t, err)
		require.Equal(t, "taken", string(response.Body))
	}
	_, err := post(t, through("wrong"), named(plain))
	require.Equal(t, &Failure{Code: "proxy_login_refused"}, err)
	_, err = post(t, client, fmt.Sprint("http://localhost:", silent+1))
	require.Equal(t, &Failure{Code: "proxy_refused"}, err)
	_, err = post(t, client, fmt.Sprint("http://localhost:", silent))
	require.Equal(t, &Failure{Code: "proxy_cannot_connect"}, err)
}
