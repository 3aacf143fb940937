package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// The measures under traffic have their full sizes from so many rows on.
const trafficMessages = 100_000

// scaled shrinks a size for a run with few rows.
func (b *bench) scaled(full int) int {
	return max(1, full*min(b.rows, trafficMessages)/trafficMessages)
}

// period shrinks a time likewise, to no less than a second.
func (b *bench) period(full time.Duration) time.Duration {
	return max(time.Second, time.Duration(b.scaled(int(full.Milliseconds())))*time.Millisecond)
}

// onFreshServer takes a measure with so many customers on an empty server, and removes that again.
func (b *bench) onFreshServer(rows int, measure func(*bench) error, variables ...string) (err error) {
	fresh := *b
	fresh.rows, fresh.dir = rows, filepath.Join(b.dir, "fresh")
	defer os.RemoveAll(fresh.dir)
	if fresh.server, err = startServer(b.binary, filepath.Join(fresh.dir, "data"), variables...); err != nil {
		return err
	}
	return errors.Join(measure(&fresh), fresh.server.stop())
}

// onSQLite gives a measure a gateway of its own too, so that none meets what another left there.
func (b *bench) onSQLite(rows int, measure func(*bench) error) error {
	return b.onFreshGateway(rows, measure, "HONGYAN_DATABASE=")
}

func (b *bench) onFreshGateway(rows int, measure func(*bench) error, variables ...string) (err error) {
	own := *b
	if own.gateway, err = startGateway(); err != nil {
		return err
	}
	defer own.gateway.stop()
	return own.onFreshServer(rows, measure, variables...)
}

// database is where a figure is taken, with the figure's target there.
type database struct {
	name   string
	target float64
}

// onBoth takes a measure on SQLite, and then on a MySQL that is a millisecond away.
func (b *bench) onBoth(sqliteTarget, mysqlTarget float64, measure func(*bench, database) error) (err error) {
	rows := b.scaled(trafficMessages)
	if slices.Contains(b.on, "sqlite") {
		err = b.onSQLite(rows, func(b *bench) error { return measure(b, database{"SQLite", sqliteTarget}) })
	}
	if err == nil && slices.Contains(b.on, "mysql") {
		err = b.onMySQL(time.Millisecond, rows, func(b *bench) error { return measure(b, database{"MySQL 1 ms away", mysqlTarget}) })
	}
	return err
}

// onNodes starts more nodes beside the server, until there are so many.
func (b *bench) onNodes(count int, measure func(nodes []*server) error) (err error) {
	nodes := []*server{b.server}
	for len(nodes) < count {
		node, failed := startServer(b.binary, filepath.Join(b.dir, fmt.Sprint("node", len(nodes))), b.server.variables...)
		if failed != nil {
			return failed
		}
		defer func() { err = errors.Join(err, node.stop()) }()
		nodes = append(nodes, node)
	}
	return measure(nodes)
}
