package db

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"time"
)

const primaryCheckInterval = time.Second

// primaryOnly gives out connections to a server only while that is not read-only. A failover may leave the old primary
// running with its connections open. It would answer reads from the past, and still take a privileged user's writes.
type primaryOnly struct {
	driver.Connector
	clock func() time.Time
}

// driverConn is all that the pool looks for in the driver's connection.
type driverConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.NamedValueChecker
	driver.SessionResetter
	driver.Validator
}

type primaryConn struct {
	driverConn
	clock     func() time.Time
	checkedAt time.Time
}

func (p primaryOnly) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := p.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	conn := &primaryConn{driverConn: opened.(driverConn), clock: p.clock}
	if err := conn.check(ctx); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// ResetSession runs before each use. The pool replaces a bad connection, and resolves the host's name again.
func (c *primaryConn) ResetSession(ctx context.Context) error {
	if err := c.driverConn.ResetSession(ctx); err != nil {
		return err
	}
	if c.clock().Sub(c.checkedAt) >= primaryCheckInterval && c.check(ctx) != nil {
		return driver.ErrBadConn
	}
	return nil
}

func (c *primaryConn) check(ctx context.Context) error {
	c.checkedAt = c.clock()
	rows, err := c.QueryContext(ctx, "SELECT @@"+strings.Join(readOnlyVariables, ", @@"), nil)
	if err != nil {
		return err
	}
	defer rows.Close()
	values := make([]driver.Value, len(readOnlyVariables))
	if err := rows.Next(values); err != nil {
		return err
	}
	for i, value := range values {
		if fmt.Sprint(value) == "1" {
			return readOnly(readOnlyVariables[i])
		}
	}
	return nil
}
