package session

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

func piece(total, index byte, text string) Frame {
	return Frame{Command: deliver, Body: append([]byte{0, 5, 0, 3, 1, total, index}, text...)}
}

func (s *stage) answered(verdict Verdict, count int) {
	s.Helper()
	for range count {
		require.EqualValues(s, verdict, s.read(deliver|Response).Status)
	}
}

func (s *stage) replies() (texts []string) {
	inbound, _ := s.Seen()
	for _, reply := range inbound.Replies {
		texts = append(texts, reply.Text)
	}
	return texts
}

func TestASlowStoreHoldsUpOnlyItsAcknowledgements(t *testing.T) {
	play(t, 1, func(s *stage) {
		s.commits = make(chan int)
		s.start()
		for range 1 + backlog {
			s.write(Frame{Command: deliver, Body: []byte("r")})
			synctest.Wait()
		}
		s.hearsNothing(time.Second)
		s.write(Frame{Command: deliver, Body: []byte("one too many")})
		s.answered(Later, 1)
		sent := s.send("a", time.Hour)
		s.accept(s.read(submit))
		require.Equal(s, provider.Accepted, (<-sent).Outcome)

		require.Equal(s, 1, <-s.commits)
		s.answered(Done, 1)
		s.Fail(errors.New("the database is down"))
		require.Equal(s, backlog, <-s.commits, "those that waited share a commit")
		s.answered(Later, backlog)
	})
}

func TestALongReplyIsAcknowledgedOnceWhole(t *testing.T) {
	play(t, 1, func(s *stage) {
		s.start()
		s.write(piece(3, 3, "c"))
		s.write(piece(3, 1, "a"))
		s.write(piece(3, 1, "a"))
		s.hearsNothing(time.Second)
		s.write(piece(3, 2, "b"))
		s.answered(Done, 4)
		require.Equal(s, []string{"abc"}, s.replies())
	})
}

func TestAPieceWhoseRestIsKeptBackIsStoredAlone(t *testing.T) {
	play(t, 1, func(s *stage) {
		s.start()
		s.write(piece(2, 1, "a"))
		s.answered(Done, 1)
		require.Equal(s, []string{"a"}, s.replies())
		s.write(piece(2, 2, "b"))
		s.answered(Done, 1)
		require.Equal(s, []string{"a", "ab"}, s.replies())
	})
}

func TestAReferenceThatIsUsedAgainStartsAnotherReply(t *testing.T) {
	play(t, 1, func(s *stage) {
		s.start()
		s.write(piece(2, 1, "old"))
		s.write(piece(2, 1, "new"))
		s.write(piece(2, 2, "er"))
		s.answered(Done, 3)
		require.Equal(s, []string{"old", "newer"}, s.replies())
	})
}

func TestUnfinishedRepliesAreBoundedAndNoneIsLost(t *testing.T) {
	var long joiner
	var stored haul
	now := time.Now()
	for reference := range uint16(3 * mostHeld) {
		long.add(now, &Piece{Reference: reference, Total: 2, Index: 1}, Frame{}, &stored)
	}
	require.Len(t, long.replies, mostHeld)
	long.sweep(now.Add(longestMemory), &stored)
	require.Empty(t, long.replies)
	require.Zero(t, long.held)
	require.Len(t, stored.inbound.Replies, 3*mostHeld)
	require.Len(t, stored.requests, 3*mostHeld)
}

func TestACharacterMayLieAcrossTwoPieces(t *testing.T) {
	require.Equal(t, "😎", replyOf(&Piece{Coding: UCS2, Data: []byte{0xd8, 0x3d}}, &Piece{Coding: UCS2, Data: []byte{0xde, 0x0e}}).Text)
	require.Equal(t, "退", replyOf(&Piece{Coding: GB, Data: []byte{0xcd}}, &Piece{Coding: GB, Data: []byte{0xcb}}).Text)
	require.Equal(t, "@退", replyOf(&Piece{Coding: GSM, Data: []byte{0}}, &Piece{Coding: UCS2, Data: []byte{0x90, 0}}).Text)
}
