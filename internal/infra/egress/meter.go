package egress

import (
	"crypto/tls"
	"net"
	"net/http/httptrace"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// meter watches what one call writes.
type meter struct {
	deadline time.Time

	mutex            sync.Mutex
	written, stopped bool
}

func (m *meter) attach(info httptrace.GotConnInfo) {
	conn := info.Conn
	if secured, ok := conn.(*tls.Conn); ok {
		conn = secured.NetConn()
	}
	conn.(*meteredConn).meter.Store(m)
}

// stop forbids further writes, and reports whether there were any.
func (m *meter) stop() bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.stopped = true
	return m.written
}

type meteredConn struct {
	net.Conn
	meter atomic.Pointer[meter]
}

// Write reads the clock itself, because a process that wakes from a stall may get here before its timers fire.
func (c *meteredConn) Write(data []byte) (int, error) {
	m := c.meter.Load()
	if m == nil { // The TLS handshake.
		return c.Conn.Write(data)
	}
	m.mutex.Lock()
	// Round(0) drops the monotonic reading, which stands still while a machine is suspended.
	allowed := !m.stopped && (m.deadline.IsZero() || time.Now().Round(0).Before(m.deadline))
	m.written = m.written || allowed
	m.mutex.Unlock()
	if !allowed {
		return 0, os.ErrDeadlineExceeded
	}
	return c.Conn.Write(data)
}
