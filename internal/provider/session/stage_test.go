package session

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
)

const (
	login, logout, submit, deliver, ping = 1, 2, 4, 5, 8
	keepAlive                            = 10 * time.Minute
)

// refusals are the outcomes of a submit's statuses.
var refusals = []provider.Outcome{1: provider.NotTaken, 2: provider.Retry, 3: provider.Rejected, 4: provider.Unknown}

// toy has a part for each word of a message. A deliver is a receipt's reference, or a zero and a piece with a header.
type toy struct{}

func (toy) Dialect() Dialect {
	return Dialect{HasStatus: true, Deliver: deliver, Ping: ping, Logout: logout}
}
func (toy) Logins() []Frame                { return []Frame{{Command: login}} }
func (toy) LoginFault(answer Frame) string { return string(answer.Body) }

func (toy) Submits(message provider.Message, _ byte) (parts []Frame) {
	for word := range strings.FieldsSeq(message.Text) {
		parts = append(parts, Frame{Command: submit, Body: []byte(word)})
	}
	return parts
}

func (toy) Submitted(answer Frame) provider.Result {
	if answer.Status != 0 {
		return provider.Result{Outcome: refusals[answer.Status], Code: string(answer.Body)}
	}
	return provider.Result{Outcome: provider.Accepted, References: []string{string(answer.Body)}}
}

func (toy) Delivered(request Frame) (Delivery, bool) {
	if request.Body[0] != 0 {
		return Delivery{Receipt: &provider.Receipt{Reference: string(request.Body)}}, true
	}
	piece := &Piece{From: "1", Coding: Latin1, Data: request.Body[1:]}
	return Delivery{Piece: piece}, piece.CutHeader()
}

func (toy) Answer(request Frame, verdict Verdict) (Frame, bool) {
	return request.Answer(uint32(verdict), nil), true
}

// stage has the test play the provider, over a pipe and on a clock that moves only when all are waiting.
type stage struct {
	*testing.T
	providertest.Inbox
	link  *link
	dials chan net.Conn
	peer  net.Conn
	stop  func()
	// commits, if it is set, blocks each commit until the test has read its size.
	commits chan int
}

func play(t *testing.T, window int, scene func(*stage)) {
	synctest.Test(t, func(t *testing.T) {
		s := &stage{T: t, dials: make(chan net.Conn)}
		s.link = newLink(toy{}, provider.Description{MostInFlight: window}, keepAlive, func(ctx context.Context) (net.Conn, error) {
			ours, theirs := net.Pipe()
			select {
			case s.dials <- theirs:
				return ours, nil
			case <-ctx.Done():
				return nil, errors.New("stopped")
			}
		})
		scene(s)
	})
}

func (s *stage) Store(ctx context.Context, inbound provider.Inbound) error {
	if s.commits != nil {
		s.commits <- len(inbound.Receipts)
	}
	return s.Inbox.Store(ctx, inbound)
}

func (s *stage) run() {
	ctx, stop := context.WithCancel(s.Context())
	var running sync.WaitGroup
	running.Go(func() { s.link.Run(ctx, s) })
	s.stop = stop
	s.Cleanup(running.Wait)
}

func (s *stage) admit(fault string) {
	s.peer = <-s.dials
	s.write(s.read(login).Answer(0, []byte(fault)))
	synctest.Wait()
}

func (s *stage) start() {
	s.run()
	s.admit("")
}

func (s *stage) read(command uint32) Frame {
	s.Helper()
	frame, err := toy{}.Dialect().Read(s.peer)
	require.NoError(s, err)
	require.Equal(s, command, frame.Command)
	return frame
}

func (s *stage) write(frame Frame) {
	_, err := s.peer.Write(toy{}.Dialect().Append(nil, frame))
	require.NoError(s, err)
}

func (s *stage) accept(part Frame) { s.write(part.Answer(0, append([]byte("id-"), part.Body...))) }

func (s *stage) hearsNothing(within time.Duration) {
	s.Helper()
	require.NoError(s, s.peer.SetReadDeadline(time.Now().Add(within)))
	frame, err := toy{}.Dialect().Read(s.peer)
	require.Error(s, err, "it wrote %+v", frame)
	_ = s.peer.SetReadDeadline(time.Time{})
}

func (s *stage) send(text string, within time.Duration) <-chan provider.Result {
	result := make(chan provider.Result, 1)
	go func() {
		ctx, cancel := context.WithTimeout(s.Context(), within)
		defer cancel()
		result <- s.link.Send(ctx, []provider.Message{{Text: text}}).Results[0]
	}()
	synctest.Wait()
	return result
}

func result(outcome provider.Outcome, code string, references ...string) provider.Result {
	return provider.Result{Outcome: outcome, Code: code, References: references}
}
