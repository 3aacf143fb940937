package session

import "context"

// seat is a message's connection, and its place in that one's window.
type seat struct {
	link  *link
	conn  *conn
	place *place
}

func (s *seat) take(ctx context.Context) (failure string) {
	if s.conn != nil {
		return ""
	}
	if s.conn, failure = s.link.borrow(ctx); s.conn == nil {
		return failure
	}
	if s.place, failure = s.conn.reserve(ctx); s.place == nil {
		s.leave()
	}
	return failure
}

func (s *seat) leave() {
	if s.place != nil {
		s.place.leave()
	}
	if s.conn != nil {
		s.conn.users.Done()
	}
	s.conn, s.place = nil, nil
}
