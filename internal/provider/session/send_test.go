package session

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

func (s *stage) throttle(part Frame) { s.write(part.Answer(1, []byte(Throttled))) }

// expect reads the submit of a word.
func (s *stage) expect(word string) Frame {
	s.Helper()
	part := s.read(submit)
	require.Equal(s, word, string(part.Body))
	return part
}

func TestAPartThatWasNotTakenGoesAgain(t *testing.T) {
	play(t, 1, func(s *stage) {
		s.start()
		sent := s.send("a b c d", time.Minute)
		s.accept(s.expect("a"))
		s.throttle(s.expect("b"))
		s.accept(s.expect("b"))
		s.write(s.expect("c").Answer(2, []byte("passing")))
		s.accept(s.expect("c"))
		s.write(s.expect("d").Answer(1, []byte(LoggedOut)))
		s.write(s.read(logout).Answer(0, nil))
		s.admit("")
		s.accept(s.expect("d"))
		require.Equal(s, result(provider.Accepted, "", "id-a", "id-b", "id-c", "id-d"), <-sent)
	})
}

func TestAPartThatWasNeverWrittenGoesOnTheNextConnection(t *testing.T) {
	play(t, 1, func(s *stage) {
		s.start()
		sent := s.send("a b", time.Minute)
		s.accept(s.expect("a"))
		require.NoError(s, s.peer.Close())
		s.admit("")
		s.accept(s.expect("b"))
		require.Equal(s, result(provider.Accepted, "", "id-a", "id-b"), <-sent)
	})
}

func TestAPartInDoubtOrRefusedForGoodEndsItsMessage(t *testing.T) {
	play(t, 1, func(s *stage) {
		s.start()
		for _, status := range []uint32{3, 4} {
			sent := s.send("a b c", time.Minute)
			s.accept(s.expect("a"))
			s.write(s.expect("b").Answer(status, []byte("why")))
			require.Equal(s, result(provider.Unknown, "partly_sent:why", "id-a"), <-sent)
			s.hearsNothing(time.Minute)
		}
	})
}

func TestAThrottledPartIsNotWrittenAfterTheDeadline(t *testing.T) {
	play(t, 1, func(s *stage) {
		s.start()
		deadline, sent := time.Now().Add(10*time.Second), s.send("a b", 10*time.Second)
		s.accept(s.expect("a"))
		require.NoError(s, s.peer.SetReadDeadline(deadline.Add(time.Minute)))
		var tries int
		for part, err := (toy{}).Dialect().Read(s.peer); err == nil; part, err = (toy{}).Dialect().Read(s.peer) {
			require.True(s, time.Now().Before(deadline))
			s.throttle(part)
			tries++
		}
		require.InDelta(s, 25, tries, 15)
		require.Equal(s, result(provider.Unknown, "partly_sent:throttled", "id-a"), <-sent)
	})
}

func TestABegunMessageGoesBeforeANewOne(t *testing.T) {
	play(t, 2, func(s *stage) {
		s.start()
		begun := s.send("a b c", time.Minute)
		s.accept(s.expect("a"))
		s.throttle(s.expect("b"))
		time.Sleep(time.Millisecond)
		fresh := s.send("x", time.Minute)
		s.throttle(s.expect("b"))
		for _, word := range []string{"b", "c", "x"} {
			s.accept(s.expect(word))
		}
		require.Equal(s, []provider.Outcome{provider.Accepted, provider.Accepted}, []provider.Outcome{(<-begun).Outcome, (<-fresh).Outcome})
	})
}

func TestNoMessageBeginsWhileABegunOneLosesItsTurns(t *testing.T) {
	play(t, 2, func(s *stage) {
		s.start()
		begun := s.send("a b c", time.Minute)
		s.accept(s.expect("a"))
		s.throttle(s.expect("b"))
		s.throttle(s.expect("b"))
		b := s.expect("b")
		fresh := s.send("x", time.Minute)
		s.hearsNothing(time.Second)
		s.accept(b)
		c := s.expect("c")
		s.hearsNothing(time.Second)
		s.accept(c)
		s.accept(s.expect("x"))
		require.Equal(s, result(provider.Accepted, "", "id-a", "id-b", "id-c"), <-begun)
		require.Equal(s, result(provider.Accepted, "", "id-x"), <-fresh)
	})
}

func TestACodeOvertakesABegunMessageThatLosesItsTurns(t *testing.T) {
	play(t, 3, func(s *stage) {
		s.start()
		s.send("a b", time.Minute)
		s.accept(s.expect("a"))
		s.throttle(s.expect("b"))
		s.throttle(s.expect("b"))
		b := s.expect("b")
		s.send("x", time.Minute)
		start, sent := time.Now(), make(chan provider.Result)
		go func() { sent <- s.link.send(s.Context(), provider.Message{Text: "code", Kind: sms.Code}) }()
		s.accept(s.expect("code"))
		require.Equal(s, result(provider.Accepted, "", "id-code"), <-sent)
		require.Less(s, time.Since(start), time.Second)
		s.accept(b)
		s.accept(s.expect("x"))
		synctest.Wait()
		require.Zero(s, s.link.pace.owed)
	})
}

func TestAThrottledFirstPartGoesBackToTheLedger(t *testing.T) {
	play(t, 1, func(s *stage) {
		s.start()
		answers := make(chan provider.Answer)
		send := func() { answers <- s.link.Send(s.Context(), []provider.Message{{Text: "a b"}}) }
		throttled := []provider.Result{result(provider.NotTaken, Throttled)}
		go send()
		s.throttle(s.expect("a"))
		require.Equal(s, provider.Answer{Results: throttled}, <-answers, "a provider that takes nothing is at fault")

		s.send("x", time.Minute)
		s.accept(s.expect("x"))
		go send()
		for range firstPartTries {
			s.throttle(s.expect("a"))
		}
		require.Equal(s, provider.Answer{Results: throttled, Busy: true}, <-answers)
	})
}

func TestAMessageThatCannotFinishIsNotBegun(t *testing.T) {
	play(t, 1, func(s *stage) {
		s.start()
		slow := s.send("x", time.Minute)
		part := s.expect("x")
		time.Sleep(2 * time.Second)
		s.accept(part)
		<-slow
		require.Equal(s, result(provider.NotTaken, "timeout_too_short"), <-s.send("a b", time.Second))
		s.hearsNothing(memory)

		s.send("a b", time.Second)
		s.accept(s.expect("a"))
		s.throttle(s.expect("b"))
		s.accept(s.expect("b"))
		time.Sleep(time.Second)
		require.Equal(s, result(provider.NotTaken, "timeout_too_short"), <-s.send(strings.Repeat("a ", 8), time.Second))
		s.hearsNothing(time.Second)
	})
}

func TestAGatewayThatAnswersOnlyAWholeMessage(t *testing.T) {
	play(t, 3, func(s *stage) {
		s.start()
		sent := s.send("a b c", time.Minute)
		a, b, c := s.expect("a"), s.expect("b"), s.expect("c")
		s.throttle(b)
		for _, part := range []Frame{s.expect("b"), c, a} {
			s.accept(part)
		}
		require.Equal(s, result(provider.Accepted, "", "id-a", "id-b", "id-c"), <-sent)

		time.Sleep(memory)
		start, refused, next := time.Now(), s.send("d e", time.Minute), s.send("f g", time.Minute)
		d, e := s.expect("d"), s.expect("e")
		require.Zero(s, time.Since(start), "it has learnt not to wait")
		s.hearsNothing(time.Second) // The window holds three parts.
		s.write(d.Answer(3, []byte("why")))
		s.write(e.Answer(3, []byte("why")))
		require.Equal(s, result(provider.Rejected, "why"), <-refused)

		f, _ := s.expect("f"), s.expect("g")
		s.write(f.Answer(3, []byte("why")))
		require.Equal(s, result(provider.Unknown, "timeout"), <-next)
		s.hearsNothing(time.Minute)
	})
}
