//go:build peers

package mail

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	netmail "net/mail"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

func TestPeerMailpit(t *testing.T) {
	for _, security := range []string{noTLS, startTLS, implicitTLS} {
		t.Run(security, func(t *testing.T) {
			port, api := startMailpit(t, security)
			config := configFor(port, security)
			opened := openTrusting(t, config)
			require.Equal(t, provider.Result{Outcome: provider.Accepted}, opened.Check(t.Context()))
			require.Equal(t, provider.Result{Outcome: provider.Accepted}, providertest.Send(t, opened, digest).Results[0])

			stranger := digest
			stranger.To = "nobody@elsewhere.example"
			require.Equal(t, provider.Rejected, providertest.Send(t, opened, stranger).Results[0].Outcome)

			config["password"] = "another"
			refused := provider.Result{Outcome: provider.NotTaken, Code: "smtp_535_5.7.8"}
			require.Equal(t, refused, openTrusting(t, config).Check(t.Context()))
			require.Equal(t, refused, providertest.Send(t, openTrusting(t, config), digest).Results[0])

			var inbox struct{ Total int }
			fetch(t, api+"/messages", &inbox)
			require.Equal(t, 1, inbox.Total)
			var read struct {
				MessageID, Subject, Text, HTML, Username string
				From                                     netmail.Address
				To                                       []netmail.Address
			}
			fetch(t, api+"/message/latest", &read)
			require.Equal(t, []string{"m1@shop.example", digest.Subject, digest.Text, "", "hongyan"},
				[]string{read.MessageID, read.Subject, strings.ReplaceAll(read.Text, "\r\n", "\n"), read.HTML, read.Username})
			require.Equal(t, netmail.Address{Name: "财务部", Address: "billing@shop.example"}, read.From)
			require.Equal(t, []netmail.Address{{Address: digest.To}}, read.To)
		})
	}
}

func startMailpit(t *testing.T, security string) (port int, api string) {
	folder := t.TempDir()
	file := func(name string, content []byte) string {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), content, 0o600))
		return filepath.Join(folder, name)
	}
	port = servertest.ReservePorts(t)
	smtpAddress, webAddress := fmt.Sprint("127.0.0.1:", port), fmt.Sprint("127.0.0.1:", port+1)
	args := []string{
		"--listen", webAddress, "--smtp", smtpAddress, "--disable-version-check", "--smtp-disable-rdns",
		"--database", filepath.Join(folder, "mail.db"), "--smtp-allowed-recipients", `@staff\.test$`,
		"--smtp-auth-file", file("users", []byte("hongyan:"+password+"\n")),
		map[string]string{noTLS: "--smtp-auth-allow-insecure", startTLS: "--smtp-require-starttls", implicitTLS: "--smtp-require-tls"}[security],
	}
	if security != noTLS {
		config, _ := certificate()
		key, err := x509.MarshalPKCS8PrivateKey(config.Certificates[0].PrivateKey)
		require.NoError(t, err)
		args = append(args,
			"--smtp-tls-cert", file("cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: config.Certificates[0].Certificate[0]})),
			"--smtp-tls-key", file("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	}
	mailpit := exec.CommandContext(t.Context(), "mailpit", args...)
	mailpit.Stdout, mailpit.Stderr = t.Output(), t.Output()
	require.NoError(t, mailpit.Start(), "put the folder that `scripts/tool mailpit` prints on the PATH")
	t.Cleanup(func() { _ = mailpit.Wait() }) // The test's context has killed it.
	for _, address := range []string{smtpAddress, webAddress} {
		require.Eventually(t, func() bool {
			conn, err := net.Dial("tcp", address)
			return err == nil && conn.Close() == nil
		}, time.Minute, 20*time.Millisecond)
	}
	return port, "http://" + webAddress + "/api/v1"
}

func fetch(t *testing.T, url string, into any) {
	response, err := http.Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusOK, response.StatusCode)
	require.NoError(t, json.NewDecoder(response.Body).Decode(into))
}
