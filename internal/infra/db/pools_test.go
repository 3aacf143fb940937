package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"sync"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// countingServer counts its connections, and refuses new ones while refusal is set.
type countingServer struct {
	driver.Connector
	mutex              sync.Mutex
	open, peak, opened int
	refusal            error
}

func (s *countingServer) Connect(context.Context) (driver.Conn, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.refusal != nil {
		return nil, s.refusal
	}
	s.open++
	s.opened++
	s.peak = max(s.peak, s.open)
	return &countingServerConn{fakeConn: &fakeConn{}, server: s}, nil
}

type countingServerConn struct {
	*fakeConn
	server *countingServer
}

func (*countingServerConn) QueryContext(context.Context, string, []driver.NamedValue) (driver.Rows, error) {
	return &table{{int64(1)}}, nil
}

func (c *countingServerConn) Close() error {
	c.server.mutex.Lock()
	defer c.server.mutex.Unlock()
	c.server.open--
	return nil
}

// databasesOn returns a database for each URL, all on one server and with one budget.
func databasesOn(t *testing.T, server *countingServer, timeout time.Duration, urls ...string) (all []*DB) {
	pools := NewPools(DefaultConnections)
	pools.timeout = timeout
	t.Cleanup(func() { require.NoError(t, pools.Close()) })
	for _, url := range urls {
		all = append(all, &DB{engine: pools.engine("server", url, server, server)})
	}
	return all
}

// holdAll nests uses of a connection until one is refused, calls innermost there, and returns how many it held.
func holdAll(t *testing.T, use func(work func() error) error, innermost func()) (held int) {
	err := use(func() error {
		held = 1 + holdAll(t, use, innermost)
		return nil
	})
	if err != nil {
		require.ErrorIs(t, err, problem.ErrBusy)
		innermost()
	}
	return held
}

func snapshotsOf(t *testing.T, d *DB) func(func() error) error {
	return func(work func() error) error { return d.Snapshot(t.Context(), func(Querier) error { return work() }) }
}

func transactionsOf(t *testing.T, d *DB) func(func() error) error {
	return func(work func() error) error {
		return d.engine.(*mysqlEngine).withWriteConn(t.Context(), func(*sql.Conn) error { return work() })
	}
}

func readsOf(t *testing.T, d *DB) func(func() error) error {
	return func(work func() error) error {
		return Each(t.Context(), d, func(Row) error { return work() }, "SELECT 1")
	}
}

func TestEachKindOfWorkLeavesConnectionsToTheOthers(t *testing.T) {
	server := &countingServer{}
	databases := databasesOn(t, server, 0, "one", "one")
	customer, delivery := databases[0], databases[1]
	require.Zero(t, server.opened)
	var snapshots, ofCustomer, ofDelivery, reads int
	for range 3 {
		snapshots = holdAll(t, snapshotsOf(t, customer), func() {
			ofCustomer = holdAll(t, transactionsOf(t, customer), func() {
				ofDelivery = holdAll(t, transactionsOf(t, delivery), func() {
					reads = holdAll(t, readsOf(t, customer), func() {})
				})
			})
		})
		require.Equal(t, []int{10, 16, 8, 6}, []int{snapshots, ofCustomer, ofDelivery, reads})
	}
	require.Equal(t, ofCustomer, customer.MaxWriters())
	require.Equal(t, DefaultConnections, server.opened, "none was opened twice")
}

func TestSchemasOnOneServerShareItsBudget(t *testing.T) {
	server := &countingServer{}
	for _, database := range databasesOn(t, server, 0, "one", "two", "three") {
		reads := 0
		holdAll(t, snapshotsOf(t, database), func() { reads = holdAll(t, readsOf(t, database), func() {}) })
		require.Equal(t, 30, reads, "the idle connections of the others give way")
	}
	require.Equal(t, DefaultConnections, server.peak)
}

func TestTransactionsThatAlsoReadDoNotDeadlock(t *testing.T) {
	server := &countingServer{}
	databases := databasesOn(t, server, time.Hour, "one", "two", "three")
	var callers sync.WaitGroup
	for i := range 5 * DefaultConnections {
		callers.Go(func() {
			for range 20 {
				assert.NoError(t, transactionsOf(t, databases[i%3])(func() error { return databases[(i+1)%3].Ping(t.Context()) }))
			}
		})
	}
	callers.Wait()
	require.LessOrEqual(t, server.peak, DefaultConnections)
}

func TestAServerAtItsLimitIsBusy(t *testing.T) {
	server := &countingServer{}
	database := databasesOn(t, server, 0, "one")[0]
	for _, number := range []uint16{1040, 1203, 1226} {
		server.refusal = &mysql.MySQLError{Number: number}
		for _, use := range []func(*testing.T, *DB) func(func() error) error{readsOf, snapshotsOf, transactionsOf} {
			shown := problem.OutageIn(use(t, database)(func() error { return nil }))
			require.NotNil(t, shown, number)
			require.Equal(t, "database_busy", shown.Code)
			require.Equal(t, problem.Unavailable, shown.Kind)
			require.Positive(t, shown.Wait)
		}
	}
	server.refusal = &mysql.MySQLError{Number: 1045}
	require.NotErrorIs(t, database.Ping(t.Context()), problem.ErrBusy, "a wrong password does not pass")
	server.refusal = nil
	require.Equal(t, 30, holdAll(t, readsOf(t, database), func() {}), "a refusal uses up nothing")
}
