package session

import "context"

// reservation is a message's connection, and its slot in that connection's window.
type seat struct {
	link  *link
	conn  *conn
	place *place
}

func (r *seat) take(ctx context.Context) (failure string) {
	if r.conn != nil {
		return ""
	}
	r.conn, failure = r.link.borrow(ctx)
	if r.conn == nil {
		return failure
	}
	r.place, failure = r.conn.reserve(ctx)
	if r.place == nil {
		r.leave()
	}
	return failure
}

func (r *seat) leave() {
	if r.place != nil {
		r.place.leave()
	}
	if r.conn != nil {
		r.conn.users.Done()
	}
	r.conn, r.place = nil, nil
}
