package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

const (
	// A pool drops an idle connection well before the server would.
	poolIdleTimeout = 5 * time.Second
	// maxConnecting is small so that a burst of short queries, as at a start, takes turns on few connections.
	maxConnecting = 2
	// closeIdleInterval is how often a pool that may open no connection looks for an idle one to close.
	closeIdleInterval = 10 * time.Millisecond
)

// poolGroup is the pools, one for each URL, that share a number of connections to a server.
type poolGroup struct {
	// inUse counts the callers that hold a connection, and open the connections, idle or not.
	inUse, open, connecting semaphore

	mutex sync.Mutex
	pools map[string]*pool
}

func newPoolGroup(size int) *poolGroup {
	return &poolGroup{
		inUse: make(semaphore, size), open: make(semaphore, size), connecting: make(semaphore, maxConnecting), pools: map[string]*pool{},
	}
}

func (g *poolGroup) poolFor(url string, connector driver.Connector) *pool {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.pools[url] == nil {
		opened := sql.OpenDB(countingConnector{connector, g})
		opened.SetMaxIdleConns(cap(g.open))
		opened.SetConnMaxIdleTime(poolIdleTimeout)
		g.pools[url] = &pool{db: opened, group: g}
	}
	return g.pools[url]
}

// closeIdle closes one connection of the pool that has the most idle ones, if any has one.
func (g *poolGroup) closeIdle() {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	var idlest *sql.DB
	most := 0
	for _, p := range g.pools {
		if idle := p.db.Stats().Idle; idle > most {
			idlest, most = p.db, idle
		}
	}
	if idlest != nil {
		idlest.SetMaxIdleConns(most - 1)
		idlest.SetMaxIdleConns(cap(g.open))
	}
}

func (g *poolGroup) close() (err error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	for _, p := range g.pools {
		err = errors.Join(err, p.db.Close())
	}
	return err
}

// countingConnector opens a connection only within its group's size.
type countingConnector struct {
	driver.Connector
	group *poolGroup
}

// Connect need not wait long. Its caller counts as inUse, so a full group has a connection that is idle or closing.
func (c countingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	open := c.group.open
	for giveUpAt := time.Now().Add(connectionTimeout); !open.tryAcquire(); {
		c.group.closeIdle()
		err := open.acquire(ctx, time.Now().Add(closeIdleInterval))
		if err == nil {
			break
		}
		if !errors.Is(err, problem.ErrBusy) || time.Now().After(giveUpAt) {
			return nil, err
		}
	}
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		open.release()
		return nil, err
	}
	return countedConn{conn.(driverConn), open}, nil
}

type countedConn struct {
	driverConn
	open semaphore
}

func (c countedConn) Close() error {
	defer c.open.release()
	return c.driverConn.Close()
}
