package main

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"time"

	_ "github.com/go-sql-driver/mysql" // It makes the schemas, and reads the server's counters.
)

const secretKey = "abababababababababababababababababababababababababababababababab" //nolint:gosec // It guards nothing.

// mysqlServer is a throwaway MySQL that syncs every commit. The first measure that needs it starts it.
type mysqlServer struct {
	process *helper
	address url.URL
	// root keeps its one connection, so that it can ask a server that has none left.
	root *sql.DB
}

func (m *mysqlServer) start() (err error) {
	m.process, err = startHelper("scripts/with-servers", "BENCH", "mysql", "sh", "-c", `echo "$BENCH_DATABASE" && cat`)
	if err != nil {
		return err
	}
	address, err := url.Parse(m.process.url)
	if err != nil {
		return err
	}
	m.address = *address
	if m.root, err = sql.Open("mysql", fmt.Sprintf("%s@tcp(%s)/", address.User, address.Host)); err != nil {
		return err
	}
	m.root.SetMaxOpenConns(1)
	return nil
}

func (m *mysqlServer) stop() {
	if m.root != nil {
		_ = m.root.Close()
	}
	if m.process != nil {
		m.process.stop()
	}
}

func (m *mysqlServer) exec(statements ...string) error {
	if m.process == nil {
		if err := m.start(); err != nil {
			return err
		}
	}
	for _, statement := range statements {
		if _, err := m.root.Exec(statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}

func (m *mysqlServer) counter(name string) (value int, err error) {
	err = m.root.QueryRow("SHOW GLOBAL STATUS LIKE '"+name+"'").Scan(&name, &value)
	return value, err
}

// at returns the variable with which a node reaches the schema at an address.
func (m *mysqlServer) at(host string) string {
	address := m.address
	address.Host = host
	return "HONGYAN_DATABASE=" + address.String()
}

// onMySQL takes a measure on an empty schema, behind a relay with so much delay.
func (b *bench) onMySQL(delay time.Duration, rows int, measure func(*bench) error) error {
	if err := b.mysql.exec("DROP DATABASE hongyan", "CREATE DATABASE hongyan"); err != nil {
		return err
	}
	relay, err := startSelf("-relay", b.mysql.address.Host, "-delay", delay.String())
	if err != nil {
		return err
	}
	defer relay.stop()
	return b.onFreshGateway(rows, measure, b.mysql.at(relay.url), "HONGYAN_SECRET_KEY="+secretKey)
}

// withoutDelay lets a long set-up bypass the relay.
func (b *bench) withoutDelay(setUp func() error) error {
	if err := b.server.restart(b.mysql.at(b.mysql.address.Host)); err != nil {
		return err
	}
	return errors.Join(setUp(), b.server.restart())
}
