package session

import "context"

// reservation is a message's connection, and its slot in that connection's window.
type reservation struct {
	sender *sender
	conn   *conn
	slot   *windowSlot
}

func (r *reservation) acquire(ctx context.Context) (failure string) {
	if r.conn != nil {
		return ""
	}
	r.conn, failure = r.sender.acquireConn(ctx)
	if r.conn == nil {
		return failure
	}
	r.slot, failure = r.conn.acquireSlot(ctx)
	if r.slot == nil {
		r.release()
	}
	return failure
}

func (r *reservation) release() {
	if r.slot != nil {
		r.slot.release()
	}
	if r.conn != nil {
		r.conn.users.Done()
	}
	r.conn, r.slot = nil, nil
}
