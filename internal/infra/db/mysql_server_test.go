package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"io"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// endpoint stands in for the servers that cannot be run here. It answers only what the checks ask.
type endpoint struct {
	driver.Connector
	// primary is where new connections go.
	primary *fakeServer
	// splits has every third plain read answered by a replica.
	splits bool
	reads  int
}

type fakeServer struct{ settings map[string]string }

func newFakeServer(changes ...string) *fakeServer {
	s := &fakeServer{map[string]string{"version": "8.0.17", "innodb_flush_log_at_trx_commit": "1", "log_bin": "ON", "sync_binlog": "1", "binlog_format": "ROW"}}
	for _, change := range changes {
		name, value, _ := strings.Cut(change, "=")
		s.settings[name] = value
	}
	return s
}

func (e *endpoint) Connect(context.Context) (driver.Conn, error) {
	return &fakeConn{through: e, to: e.primary}, nil
}

type fakeConn struct {
	driverConn
	through *endpoint
	to      *fakeServer
}

func (*fakeConn) Close() error                                                   { return nil }
func (*fakeConn) Commit() error                                                  { return nil }
func (*fakeConn) Rollback() error                                                { return nil }
func (*fakeConn) IsValid() bool                                                  { return true }
func (*fakeConn) ResetSession(context.Context) error                             { return nil }
func (*fakeConn) CheckNamedValue(*driver.NamedValue) error                       { return nil }
func (c *fakeConn) BeginTx(context.Context, driver.TxOptions) (driver.Tx, error) { return c, nil }

func (c *fakeConn) QueryContext(_ context.Context, query string, _ []driver.NamedValue) (driver.Rows, error) {
	switch {
	case strings.HasPrefix(query, "SHOW VARIABLES"):
		var all table
		for name, value := range maps.All(c.to.settings) {
			all = append(all, []driver.Value{name, value})
		}
		return &all, nil
	case strings.Contains(query, "read_only"):
		var row []driver.Value
		for _, name := range readOnlyVariables {
			row = append(row, map[string]int64{"ON": 1}[c.to.settings[name]])
		}
		return &table{row}, nil
	}
	if c.through.reads++; c.through.splits && c.through.reads%3 == 0 && !strings.HasSuffix(query, "FOR UPDATE") {
		return &table{{"replica"}}, nil
	}
	return &table{{c.to.settings["server_uuid"]}}, nil
}

type table [][]driver.Value

func (t *table) Columns() []string { return make([]string, len((*t)[0])) }
func (t *table) Close() error      { return nil }

func (t *table) Next(into []driver.Value) error {
	if len(*t) == 0 {
		return io.EOF
	}
	copy(into, (*t)[0])
	*t = (*t)[1:]
	return nil
}

func issuesAt(t *testing.T, at *endpoint) (told string) {
	server := Server{sql.OpenDB(at)}
	defer server.Close()
	issues, err := server.Diagnose(t.Context())
	require.NoError(t, err)
	for _, found := range issues {
		told += map[bool]string{true: "warning: ", false: "fault: "}[found.Warning] + found.Error()
	}
	return told
}

func TestAnUnfitServerIsReportedWithARemedy(t *testing.T) {
	for settings, told := range map[string]string{
		"version=8.0.17":                            "^$",
		"version=9.1.0-commercial":                  "^$",
		"log_bin=OFF sync_binlog=0":                 "^$",
		"version=8.0.16-log":                        `^fault: MySQL 8\.0\.16-log is too old.*8\.0\.17`,
		"version=5.7.44":                            "^fault: .*too old",
		"version=11.4.2-MariaDB":                    "^fault: the server is MariaDB.*Run MySQL",
		"version=8.0.11-TiDB-v8.5.0":                "^fault: the server is TiDB",
		"version=5.7.25 version_comment=OceanBase":  "^fault: the server is OceanBase",
		"read_only=ON":                              "^fault: .*: read_only is on.*primary",
		"read_only=ON super_read_only=ON":           "^fault: .*super_read_only is on",
		"innodb_read_only=ON":                       "^fault: .*innodb_read_only is on",
		"binlog_format=STATEMENT":                   "^fault: .*to ROW",
		"innodb_flush_log_at_trx_commit=2":          "^warning: .*Set innodb_flush_log_at_trx_commit to 1",
		"sync_binlog=1000":                          "^warning: .*Set sync_binlog to 1",
		"group_replication_single_primary_mode=OFF": "^warning: .*same member",
	} {
		require.Regexp(t, told, issuesAt(t, &endpoint{primary: newFakeServer(strings.Fields(settings)...)}), settings)
	}
	for timeout, told := range map[string]string{"10000": "^warning: .*asynchronous.*rpl_semi_sync_source_timeout", "4294967295": "^$"} {
		require.Regexp(t, told, issuesAt(t, &endpoint{primary: newFakeServer("rpl_semi_sync_source_enabled=ON", "rpl_semi_sync_source_timeout="+timeout)}))
	}
	require.Regexp(t, "^fault: .*different servers.*primary", issuesAt(t, &endpoint{primary: newFakeServer(), splits: true}))
}

func TestAPooledConnectionLeavesAServerThatWasDemoted(t *testing.T) {
	old, now := newFakeServer("server_uuid=old"), time.Now()
	at := &endpoint{primary: old}
	pool := sql.OpenDB(primaryOnly{at, func() time.Time { return now }})
	defer pool.Close()
	ask := func() (server string) {
		now = now.Add(primaryCheckInterval)
		if err := pool.QueryRowContext(t.Context(), "SELECT @@server_uuid").Scan(&server); err != nil {
			return err.Error()
		}
		return server
	}
	require.Equal(t, "old", ask())
	at.primary = newFakeServer("server_uuid=new")
	require.Equal(t, "old", ask(), "a sound connection is kept")
	old.settings["read_only"] = "ON"
	require.Equal(t, "new", ask())
	at.primary.settings["innodb_read_only"] = "ON"
	require.Contains(t, ask(), "innodb_read_only is on")
}
