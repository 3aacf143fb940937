package db

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// refusedInterval is the wait after the server has refused a connection.
const refusedInterval = 50 * time.Millisecond

// pool is the connections to one URL.
type pool struct {
	db    *sql.DB
	group *poolGroup
}

// pooledConn is a connection in use. It must be released, once.
type pooledConn struct {
	*sql.Conn
	inUse semaphore
}

func (c pooledConn) release() {
	_ = c.Close()
	c.inUse.release()
}

// acquire returns a connection, or problem.ErrBusy if there is none by the deadline.
func (p *pool) acquire(ctx context.Context, deadline time.Time) (pooledConn, error) {
	if err := p.group.inUse.acquire(ctx, deadline); err != nil {
		return pooledConn{}, err
	}
	conn, err := p.idleOrNew(ctx, deadline)
	for isAtLimit(err) && time.Until(deadline) > refusedInterval { // One that is open already may soon be free.
		time.Sleep(refusedInterval)
		conn, err = p.idleOrNew(ctx, deadline)
	}
	if err != nil {
		p.group.inUse.release()
		return pooledConn{}, busyIfAtLimit(err)
	}
	return pooledConn{conn, p.group.inUse}, nil
}

func (p *pool) idleOrNew(ctx context.Context, deadline time.Time) (*sql.Conn, error) {
	if p.db.Stats().Idle == 0 {
		if err := p.group.connecting.acquire(ctx, deadline); err != nil {
			return nil, err
		}
		defer p.group.connecting.release()
	}
	return p.db.Conn(ctx)
}

// isAtLimit reports whether MySQL has refused something for a limit of the server or of the user.
func isAtLimit(err error) bool {
	return isMySQLError(err, mysqlTooManyConnections, mysqlTooManyUserConnections, mysqlUserLimitReached)
}

func busyIfAtLimit(err error) error {
	if isAtLimit(err) {
		return fmt.Errorf("%w: %w", problem.ErrBusy, err)
	}
	return err
}

// pooledRows releases its connection when it is closed.
type pooledRows struct {
	*sql.Rows
	conn pooledConn
}

func (r pooledRows) Close() error {
	defer r.conn.release()
	return r.Rows.Close()
}
