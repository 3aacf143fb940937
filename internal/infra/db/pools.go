package db

import (
	"database/sql/driver"
	"errors"
	"strings"
	"sync"
	"time"
)

// A node's budget of connections to one MySQL server.
const (
	// DefaultConnections lets three nodes and the admin commands fit in MySQL's default of 151.
	DefaultConnections = 40
	// MinConnections leaves each kind of work a few. A migration alone holds up to three.
	MinConnections = 16
)

// connectionTimeout is how long a caller waits for a connection before it gets problem.ErrBusy.
const connectionTimeout = 5 * time.Second

// Pools holds a node's connections to MySQL. All its databases on one server share one budget, which is divided so:
//
//   - A quarter is for snapshots and migrations, and nothing else is. They may be slow, and so block no sending.
//   - Transactions may hold three fifths, and one database's two fifths, so that callers who queue for a lock in one service
//     leave connections to the others.
//   - Plain reads may hold all but the first quarter, so some are always left to them. A read asks for nothing while it
//     holds its connection. A transaction or a snapshot that also reads outside itself therefore cannot deadlock.
type Pools struct {
	budget  int
	timeout time.Duration

	mutex   sync.Mutex
	servers map[string]*serverPools
}

// serverPools is the budget for one server.
type serverPools struct {
	short, long  *poolGroup
	transactions semaphore
}

// NewPools returns pools that keep at most budget connections open to each server, and open none until one is needed.
func NewPools(budget int) *Pools {
	return &Pools{budget: max(budget, MinConnections), timeout: connectionTimeout, servers: map[string]*serverPools{}}
}

// open accepts a read-only server unless primary is set, so that a replica can be backed up.
func (p *Pools) open(rawURL string, primary bool) (*mysqlEngine, error) {
	config, err := parseMySQL(rawURL)
	if err != nil {
		return nil, err
	}
	var connectors []driver.Connector
	for _, variables := range []map[string]string{shortSessionVariables, nil} {
		connector, err := connectorFor(config, variables)
		if err != nil {
			return nil, err
		}
		if primary {
			connector = primaryOnly{connector, time.Now}
		}
		connectors = append(connectors, connector)
	}
	return p.engine(strings.ToLower(config.Addr), rawURL, connectors[0], connectors[1]), nil
}

// engine returns one database's use of a server's budget. Databases with the same URL share their connections too.
func (p *Pools) engine(address, url string, short, long driver.Connector) *mysqlEngine {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	server := p.servers[address]
	if server == nil {
		server = &serverPools{
			short: newPoolGroup(p.budget - p.budget/4), long: newPoolGroup(p.budget / 4),
			transactions: make(semaphore, p.budget*3/5),
		}
		p.servers[address] = server
	}
	return &mysqlEngine{
		pool: server.short.poolFor(url, short), longPool: server.long.poolFor(url, long),
		ownTransactions: make(semaphore, p.budget*2/5), allTransactions: server.transactions, timeout: p.timeout,
	}
}

// Close closes every connection.
func (p *Pools) Close() (err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, server := range p.servers {
		err = errors.Join(err, server.short.close(), server.long.close())
	}
	return err
}
