package app_test

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/admin"
	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/infra/nacos/nacostest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

// secureURLs gives each flag a URL with TLS, whose query is left open.
var secureURLs = map[string]func(c *app.Config, rest string){
	"redis":  func(c *app.Config, rest string) { c.Redis = "rediss://:hunter2@" + rest },
	"amqp":   func(c *app.Config, rest string) { c.AMQP = "amqps://user:hunter2@" + rest },
	"search": func(c *app.Config, rest string) { c.Search = "https://user:hunter2@" + rest },
	"nacos":  func(c *app.Config, rest string) { c.Nacos = "https://user:hunter2@" + rest },
	"s3": func(c *app.Config, rest string) {
		c.S3 = "https://key:hunter2@" + strings.Replace(rest, "?", "/files?", 1)
	},
}

func doctorOn(t *testing.T, config app.Config, check string) (findings string) {
	admin.Doctor{Config: config, Clock: time.Now, Report: func(f admin.Finding) {
		if f.Check == check {
			findings += string(f.Status) + ": " + f.Text + ". " + f.Advice
		}
	}}.Run(t.Context())
	return findings
}

// requireRefused checks that a start and the doctor say the same.
func requireRefused(t *testing.T, config app.Config, flag, why string) {
	t.Helper()
	_, err := app.Open(t.Context(), config, io.Discard)
	require.Error(t, err)
	findings := doctorOn(t, config, flag)
	require.Regexp(t, "^--"+flag+": .*"+why, err.Error())
	require.Regexp(t, "^FAULT: .*"+why, findings)
	require.NotContains(t, err.Error()+findings, "hunter2")
}

func TestAnOptionThatWouldBeDroppedIsRefusedByName(t *testing.T) {
	t.Parallel()
	valid, closed := apptest.Config(t), servertest.ReserveAddress(t)
	for flag, set := range secureURLs {
		config := valid
		set(&config, closed+"?prefx=hunter2")
		requireRefused(t, config, flag, "option prefx is unknown. Leave it out")
	}
	valid.Databases = map[string]string{"delivery": "mysql://user:hunter2@" + closed + "/ledger?sql_mode=ANSI"}
	requireRefused(t, valid, "database-delivery", "option sql_mode has ANSI.*Take that mode out")
}

func TestEachServerMayHaveAPrivateCA(t *testing.T) {
	t.Parallel()
	issued := httptest.NewTLSServer(nil) // It lends its certificate, which is its own CA.
	issued.Close()
	ca := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issued.Certificate().Raw}), 0o600))
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: issued.TLS.Certificates, MinVersion: tls.VersionTLS12})
	require.NoError(t, err)
	defer listener.Close()
	var trusted atomic.Bool
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			if conn.(*tls.Conn).Handshake() == nil {
				trusted.Store(true)
			}
			_ = conn.Close()
		}
	}()
	valid := apptest.Config(t)
	for flag, set := range secureURLs {
		config := valid
		set(&config, listener.Addr().String()+"?")
		requireRefused(t, config, flag, "unknown authority.*ca=")
		trusted.Store(false)
		set(&config, listener.Addr().String()+"?ca="+ca)
		require.NotContains(t, doctorOn(t, config, flag), "certificate")
		apptest.Until(t, flag+" has trusted the server", trusted.Load)
	}
}

func TestANodeStartsWithAnIssueThatIsOnlyAWarningAndSaysSo(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	config.Nacos = nacostest.Start(t, nacostest.Unrouted, 2).URL()
	const why = `Nacos 3\.2\.1 loses ephemeral instances.*Upgrade to Nacos 3\.2\.2`
	require.Regexp(t, `"level":"WARN".*`+why, apptest.StartWith(t, config).Logged())
	require.Regexp(t, "^warning: .*"+why, doctorOn(t, config, "nacos"))
}
