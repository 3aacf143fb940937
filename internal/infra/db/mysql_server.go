package db

import (
	"context"
	"database/sql"
	"strconv"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/diagnostic"
)

// Several reads are tried, since a proxy may send only some of them to a replica.
const splitCheckReads = 8

const (
	remedyVersion = "Run MySQL 8.0.17 or later; Hongyan is tested on 8.4."
	remedyReplica = "Give the address of the primary, not that of a replica or of a proxy that splits reads from writes."
)

var (
	// These servers speak MySQL's protocol, and name themselves in their version.
	unsupportedServers = []string{"MariaDB", "TiDB", "OceanBase"}
	readOnlyVariables  = []string{"super_read_only", "read_only", "innodb_read_only", "transaction_read_only"}
)

// Server is a MySQL server, to be examined. Its sessions set nothing, since it may turn out to be something else.
type Server struct{ pool *sql.DB }

// ConnectServer reads a mysql:// URL, and asks the server nothing yet.
func ConnectServer(rawURL string) (Server, error) {
	pool, err := ConnectMySQL(rawURL)
	return Server{pool}, err
}

// Ping reports whether the server lets the user into the schema.
func (s Server) Ping(ctx context.Context) error { return s.pool.PingContext(ctx) }

// Close closes the connections.
func (s Server) Close() error { return s.pool.Close() }

// MaxConnections returns how many connections the server allows its user, and the variable that sets that.
func (s Server) MaxConnections(ctx context.Context) (limit int, variable string, err error) {
	var ofUser int
	err = s.pool.QueryRowContext(ctx, "SELECT @@max_connections, @@max_user_connections").Scan(&limit, &ofUser)
	if ofUser != 0 && ofUser < limit {
		return ofUser, "max_user_connections", err
	}
	return limit, "max_connections", err
}

// Diagnose returns the server's versions and settings that break the ledger's guarantees.
func (s Server) Diagnose(ctx context.Context) ([]diagnostic.Issue, error) {
	names := append([]string{
		"version", "version_comment", "innodb_flush_log_at_trx_commit", "log_bin", "sync_binlog", "binlog_format",
		"wsrep_on", "group_replication_single_primary_mode",
		"rpl_semi_sync_source_enabled", "rpl_semi_sync_source_timeout", "rpl_semi_sync_master_enabled", "rpl_semi_sync_master_timeout",
	}, readOnlyVariables...)
	list, args := In(names)
	// Unlike a SELECT, SHOW skips the variables that a server lacks.
	rows, err := s.pool.QueryContext(ctx, "SHOW VARIABLES WHERE Variable_name IN "+list, args...) //nolint:gosec // The list is placeholders.
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	settings := map[string]string{}
	for rows.Next() {
		var name, value string
		if err := rows.Scan(&name, &value); err != nil {
			return nil, err
		}
		settings[name] = value
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	if wrong := versionIssues(settings["version"], settings["version_comment"]); wrong != nil {
		return wrong, nil
	}
	split, err := s.splitsReads(ctx)
	if split { // The settings may then be those of either server.
		return []diagnostic.Issue{{Cause: "the address sends reads and writes to different servers, so a node could miss what was just committed", Remedy: remedyReplica}}, nil
	}
	return settingIssues(settings), err
}

func versionIssues(version, comment string) []diagnostic.Issue {
	for _, other := range unsupportedServers {
		if strings.Contains(strings.ToLower(version+comment), strings.ToLower(other)) {
			return []diagnostic.Issue{{Cause: "the server is " + other + " (" + version + "), which is not MySQL", Remedy: remedyVersion}}
		}
	}
	if diagnostic.VersionBefore(version, 8, 0, 17) {
		return []diagnostic.Issue{{Cause: "MySQL " + version + " is too old: it lacks the collation utf8mb4_0900_bin", Remedy: remedyVersion}}
	}
	return nil
}

func settingIssues(settings map[string]string) (issues []diagnostic.Issue) {
	for _, name := range readOnlyVariables {
		if settings[name] == "ON" {
			issues = append(issues, readOnly(name))
			break
		}
	}
	logged := settings["log_bin"] == "ON"
	if logged && settings["binlog_format"] == "STATEMENT" {
		issues = append(issues, diagnostic.Issue{Cause: "with binlog_format at STATEMENT, MySQL refuses writes at READ COMMITTED", Remedy: "Set binlog_format to ROW."})
	}
	// After a crash MySQL also rolls back what its binary log lacks.
	for _, name := range []string{"innodb_flush_log_at_trx_commit", "sync_binlog"} {
		if settings[name] != "1" && (logged || name != "sync_binlog") {
			issues = append(issues, diagnostic.Issue{
				Cause:  "MySQL may lose its last commits in a power cut, which can send a message twice: " + name + " is " + settings[name],
				Remedy: "Set " + name + " to 1.", Warning: true,
			})
		}
	}
	for _, plugin := range []string{"rpl_semi_sync_source", "rpl_semi_sync_master"} {
		if millis, _ := strconv.ParseInt(settings[plugin+"_timeout"], 10, 64); settings[plugin+"_enabled"] == "ON" && millis < time.Hour.Milliseconds() {
			issues = append(issues, diagnostic.Issue{
				Cause:  "replication turns asynchronous when a replica is slow, and a failover can then lose commits and send a message twice",
				Remedy: "Set " + plugin + "_timeout to an hour or more.", Warning: true,
			})
		}
	}
	if settings["wsrep_on"] == "ON" || settings["group_replication_single_primary_mode"] == "OFF" {
		issues = append(issues, diagnostic.Issue{
			Cause:  "several members of this cluster may take writes, and a lock holds on only one",
			Remedy: "Have every node reach the same member.", Warning: true,
		})
	}
	return issues
}

func readOnly(variable string) diagnostic.Issue {
	return diagnostic.Issue{Cause: "the server is read-only, as a replica is: " + variable + " is on", Remedy: remedyReplica}
}

// splitsReads compares the server that takes a locking read, which any proxy sends to the primary, with those of plain ones.
func (s Server) splitsReads(ctx context.Context) (bool, error) {
	const who = "SELECT @@server_uuid FROM DUAL"
	tx, err := s.pool.BeginTx(ctx, nil)
	if err != nil {
		return false, err
	}
	var writer string
	err = tx.QueryRowContext(ctx, who+" FOR UPDATE").Scan(&writer)
	_ = tx.Rollback()
	reader := writer
	for try := 0; try < splitCheckReads && err == nil && reader == writer; try++ {
		err = s.pool.QueryRowContext(ctx, who).Scan(&reader)
	}
	return reader != writer, err
}
