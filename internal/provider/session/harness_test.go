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
	bindRequest, unbind, submit, deliver, ping = 1, 2, 4, 5, 8
	keepAlive                                  = 10 * time.Minute
)

// refusals are the outcomes of a submit's statuses.
var refusals = []provider.Outcome{1: provider.NotTaken, 2: provider.Retry, 3: provider.Rejected, 4: provider.Unknown}

// fakeProtocol has a part for each word of a message. A deliver is a receipt's reference, or a zero and a segment with
// a header.
type fakeProtocol struct{}

func (fakeProtocol) Dialect() Dialect {
	return Dialect{HasStatus: true, Deliver: deliver, EnquireLink: ping, Unbind: unbind}
}
func (fakeProtocol) BindRequests() []PDU                 { return []PDU{{Command: bindRequest}} }
func (fakeProtocol) ParseBindResponse(answer PDU) string { return string(answer.Body) }

func (fakeProtocol) EncodeSubmits(message provider.Message, _ byte) (parts []PDU) {
	for word := range strings.FieldsSeq(message.Text) {
		parts = append(parts, PDU{Command: submit, Body: []byte(word)})
	}
	return parts
}

func (fakeProtocol) ParseSubmitResponse(answer PDU) provider.Result {
	if answer.Status != 0 {
		return provider.Result{Outcome: refusals[answer.Status], Code: string(answer.Body)}
	}
	return provider.Result{Outcome: provider.Accepted, References: []string{string(answer.Body)}}
}

func (fakeProtocol) ParseDeliver(request PDU) (Delivery, bool) {
	if request.Body[0] != 0 {
		return Delivery{Receipt: &provider.Receipt{Reference: string(request.Body)}}, true
	}
	segment := &Segment{From: "1", Coding: Latin1, Data: request.Body[1:]}
	return Delivery{Segment: segment}, segment.CutHeader()
}

func (fakeProtocol) Respond(request PDU, ack Ack) (PDU, bool) {
	return request.Response(uint32(ack), nil), true
}

// harness has the test play the provider, over a pipe and on a clock that moves only when all are waiting.
type harness struct {
	*testing.T
	providertest.Inbox
	sender *sender
	dials  chan net.Conn
	peer   net.Conn
	stop   func()
	// commits, if it is set, blocks each commit until the test has read its size.
	commits chan int
}

func runHarness(t *testing.T, window int, test func(*harness)) {
	synctest.Test(t, func(t *testing.T) {
		s := &harness{T: t, dials: make(chan net.Conn)}
		s.sender = newSender(fakeProtocol{}, provider.Description{InFlightLimit: window}, keepAlive, func(ctx context.Context) (net.Conn, error) {
			ours, theirs := net.Pipe()
			select {
			case s.dials <- theirs:
				return ours, nil
			case <-ctx.Done():
				return nil, errors.New("stopped")
			}
		})
		test(s)
	})
}

func (s *harness) Store(ctx context.Context, inbound provider.Inbound) error {
	if s.commits != nil {
		s.commits <- len(inbound.Receipts)
	}
	return s.Inbox.Store(ctx, inbound)
}

func (s *harness) run() {
	ctx, stop := context.WithCancel(s.Context())
	var running sync.WaitGroup
	running.Go(func() { s.sender.Run(ctx, s) })
	s.stop = stop
	s.Cleanup(running.Wait)
}

func (s *harness) answerBind(callErr string) {
	s.peer = <-s.dials
	s.write(s.read(bindRequest).Response(0, []byte(callErr)))
	synctest.Wait()
}

func (s *harness) start() {
	s.run()
	s.answerBind("")
}

func (s *harness) read(command uint32) PDU {
	s.Helper()
	pdu, err := fakeProtocol{}.Dialect().Read(s.peer)
	require.NoError(s, err)
	require.Equal(s, command, pdu.Command)
	return pdu
}

func (s *harness) write(pdu PDU) {
	_, err := s.peer.Write(fakeProtocol{}.Dialect().Append(nil, pdu))
	require.NoError(s, err)
}

func (s *harness) accept(part PDU) { s.write(part.Response(0, append([]byte("id-"), part.Body...))) }

func (s *harness) requireSilence(within time.Duration) {
	s.Helper()
	require.NoError(s, s.peer.SetReadDeadline(time.Now().Add(within)))
	pdu, err := fakeProtocol{}.Dialect().Read(s.peer)
	require.Error(s, err, "it wrote %+v", pdu)
	_ = s.peer.SetReadDeadline(time.Time{})
}

func (s *harness) send(text string, within time.Duration) <-chan provider.Result {
	result := make(chan provider.Result, 1)
	go func() {
		ctx, cancel := context.WithTimeout(s.Context(), within)
		defer cancel()
		result <- s.sender.Send(ctx, []provider.Message{{Text: text}}).Results[0]
	}()
	synctest.Wait()
	return result
}

func result(outcome provider.Outcome, code string, references ...string) provider.Result {
	return provider.Result{Outcome: outcome, Code: code, References: references}
}
