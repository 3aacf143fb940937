//go:build cluster

package clustertest

import (
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/admin"
	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/ops"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

func TestMySQLWithItsOwnCAAndThenReadOnly(t *testing.T) {
	t.Parallel()
	server := servertest.Start(t, servertest.MySQL)
	root, err := db.ConnectMySQL(server.URL)
	require.NoError(t, err)
	defer root.Close()
	set := func(globals string) {
		_, err := root.ExecContext(t.Context(), "SET GLOBAL "+globals)
		require.NoError(t, err)
	}
	var folder string
	require.NoError(t, root.QueryRowContext(t.Context(), "SELECT @@datadir").Scan(&folder))
	set("sql_mode = '', autocommit = 0, innodb_flush_log_at_trx_commit = 1")
	config := app.Config{Data: t.TempDir(), Listen: "127.0.0.1:0", SecretKey: strings.Repeat("ab", 32)}
	refusal := func() string {
		_, err := app.Open(t.Context(), config, io.Discard)
		require.Error(t, err)
		return err.Error()
	}
	config.Database = server.URL + "?ca=" + filepath.Join(folder, "ca.pem")
	require.Contains(t, refusal(), "tls=verify-ca", "the certificate that MySQL makes names no host")
	config.Database = server.URL + "?tls=verify-ca&ca=" + filepath.Join(folder, "client-cert.pem")
	require.Contains(t, refusal(), "unknown authority")

	config.Database = server.URL + "?tls=verify-ca&time_zone=%2B08:00&ca=" + filepath.Join(folder, "ca.pem")
	node := apptest.StartWith(t, config)
	node.Tolerate("read-only")
	require.Equal(t, "ok: it answers", runDoctor(t, config, 0)["database"])
	database, err := db.Open(t.Context(), config.Source("ops"), ops.Schema)
	require.NoError(t, err)
	defer database.Close()
	session, err := db.Get[string](t.Context(), database, "SELECT CONCAT_WS(' ', @@time_zone, @@autocommit, @@sql_mode)")
	require.NoError(t, err)
	require.Regexp(t, `^\+08:00 1 .*STRICT_TRANS_TABLES`, session)

	awaitReadiness := func(status int) {
		apptest.Until(t, "the node has noticed", func() bool { return apptest.Exchange(t, http.MethodGet, node.URL+"/readyz", nil).Status == status })
	}
	set("read_only = ON") // This does not restrict root, which is the user that the node writes as.
	awaitReadiness(http.StatusServiceUnavailable)
	require.Regexp(t, "^--database: .*read_only is on.*primary", refusal())
	require.Regexp(t, "^FAULT: .*read_only is on", runDoctor(t, config, 0)["database"])
	_, err = admin.Backup(t.Context(), config, filepath.Join(t.TempDir(), "backup.zip"))
	require.NoError(t, err, "a replica can be backed up")
	set("read_only = OFF")
	awaitReadiness(http.StatusOK)
}
