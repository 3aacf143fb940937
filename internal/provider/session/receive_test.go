package session

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

func segment(total, index byte, text string) PDU {
	return PDU{Command: deliver, Body: append([]byte{0, 5, 0, 3, 1, total, index}, text...)}
}

func (s *harness) parsed(ack Ack, count int) {
	s.Helper()
	for range count {
		require.EqualValues(s, ack, s.read(deliver|ResponseBit).Status)
	}
}

func (s *harness) replies() (texts []string) {
	inbound, _ := s.Seen()
	for _, reply := range inbound.Replies {
		texts = append(texts, reply.Text)
	}
	return texts
}

func TestASlowStoreHoldsUpOnlyItsAcknowledgements(t *testing.T) {
	runHarness(t, 1, func(s *harness) {
		s.commits = make(chan int)
		s.start()
		for range 1 + queueSize {
			s.write(PDU{Command: deliver, Body: []byte("r")})
			synctest.Wait()
		}
		s.requireSilence(time.Second)
		s.write(PDU{Command: deliver, Body: []byte("one too many")})
		s.parsed(AckRetry, 1)
		sent := s.send("a", time.Hour)
		s.accept(s.read(submit))
		require.Equal(s, provider.Accepted, (<-sent).Outcome)

		require.Equal(s, 1, <-s.commits)
		s.parsed(AckOK, 1)
		s.Fail(errors.New("the database is down"))
		require.Equal(s, queueSize, <-s.commits, "those that waited share a commit")
		s.parsed(AckRetry, queueSize)
	})
}

func TestALongReplyIsAcknowledgedOnceWhole(t *testing.T) {
	runHarness(t, 1, func(s *harness) {
		s.start()
		s.write(segment(3, 3, "c"))
		s.write(segment(3, 1, "a"))
		s.write(segment(3, 1, "a"))
		s.requireSilence(time.Second)
		s.write(segment(3, 2, "b"))
		s.parsed(AckOK, 4)
		require.Equal(s, []string{"abc"}, s.replies())
	})
}

func TestASegmentWhoseRestIsHeldBackIsStoredAlone(t *testing.T) {
	runHarness(t, 1, func(s *harness) {
		s.start()
		s.write(segment(2, 1, "a"))
		s.parsed(AckOK, 1)
		require.Equal(s, []string{"a"}, s.replies())
		s.write(segment(2, 2, "b"))
		s.parsed(AckOK, 1)
		require.Equal(s, []string{"a", "ab"}, s.replies())
	})
}

func TestAReferenceThatIsUsedAgainStartsAnotherReply(t *testing.T) {
	runHarness(t, 1, func(s *harness) {
		s.start()
		s.write(segment(2, 1, "old"))
		s.write(segment(2, 1, "new"))
		s.write(segment(2, 2, "er"))
		s.parsed(AckOK, 3)
		require.Equal(s, []string{"old", "newer"}, s.replies())
	})
}

func TestUnfinishedRepliesAreBoundedAndNoneIsLost(t *testing.T) {
	var replies reassembler
	var stored inboundBatch
	now := time.Now()
	for reference := range uint16(3 * maxHeldSegments) {
		replies.add(now, &Segment{Reference: reference, Total: 2, Index: 1}, PDU{}, &stored)
	}
	require.Len(t, replies.replies, maxHeldSegments)
	replies.sweep(now.Add(partialReplyTTL), &stored)
	require.Empty(t, replies.replies)
	require.Zero(t, replies.held)
	require.Len(t, stored.inbound.Replies, 3*maxHeldSegments)
	require.Len(t, stored.requests, 3*maxHeldSegments)
}

func TestACharacterMaySpanTwoSegments(t *testing.T) {
	require.Equal(t, "😎", replyOf(&Segment{Coding: UCS2, Data: []byte{0xd8, 0x3d}}, &Segment{Coding: UCS2, Data: []byte{0xde, 0x0e}}).Text)
	require.Equal(t, "退", replyOf(&Segment{Coding: GB, Data: []byte{0xcd}}, &Segment{Coding: GB, Data: []byte{0xcb}}).Text)
	require.Equal(t, "@退", replyOf(&Segment{Coding: GSM, Data: []byte{0}}, &Segment{Coding: UCS2, Data: []byte{0x90, 0}}).Text)
}
