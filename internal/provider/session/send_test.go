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

func (s *harness) throttle(part PDU) { s.write(part.Response(1, []byte(Throttled))) }

// expect reads the submit of a word.
func (s *harness) expect(word string) PDU {
	s.Helper()
	part := s.read(submit)
	require.Equal(s, word, string(part.Body))
	return part
}

func TestAPartThatWasNotTakenGoesAgain(t *testing.T) {
	runHarness(t, 1, func(s *harness) {
		s.start()
		sent := s.send("a b c d", time.Minute)
		s.accept(s.expect("a"))
		s.throttle(s.expect("b"))
		s.accept(s.expect("b"))
		s.write(s.expect("c").Response(2, []byte("passing")))
		s.accept(s.expect("c"))
		s.write(s.expect("d").Response(1, []byte(Unbound)))
		s.write(s.read(unbind).Response(0, nil))
		s.answerBind("")
		s.accept(s.expect("d"))
		require.Equal(s, result(provider.Accepted, "", "id-a", "id-b", "id-c", "id-d"), <-sent)
	})
}

func TestAPartThatWasNeverWrittenGoesOnTheNextConnection(t *testing.T) {
	runHarness(t, 1, func(s *harness) {
		s.start()
		sent := s.send("a b", time.Minute)
		s.accept(s.expect("a"))
		require.NoError(s, s.peer.Close())
		s.answerBind("")
		s.accept(s.expect("b"))
		require.Equal(s, result(provider.Accepted, "", "id-a", "id-b"), <-sent)
	})
}

func TestAnUnknownOrRejectedPartEndsItsMessage(t *testing.T) {
	runHarness(t, 1, func(s *harness) {
		s.start()
		for _, status := range []uint32{3, 4} {
			sent := s.send("a b c", time.Minute)
			s.accept(s.expect("a"))
			s.write(s.expect("b").Response(status, []byte("why")))
			require.Equal(s, result(provider.Unknown, "partly_sent:why", "id-a"), <-sent)
			s.requireSilence(time.Minute)
		}
	})
}

func TestAThrottledPartIsNotWrittenAfterTheDeadline(t *testing.T) {
	runHarness(t, 1, func(s *harness) {
		s.start()
		deadline, sent := time.Now().Add(10*time.Second), s.send("a b", 10*time.Second)
		s.accept(s.expect("a"))
		require.NoError(s, s.peer.SetReadDeadline(deadline.Add(time.Minute)))
		var tries int
		for part, err := (fakeProtocol{}).Dialect().Read(s.peer); err == nil; part, err = (fakeProtocol{}).Dialect().Read(s.peer) {
			require.True(s, time.Now().Before(deadline))
			s.throttle(part)
			tries++
		}
		require.InDelta(s, 25, tries, 15)
		require.Equal(s, result(provider.Unknown, "partly_sent:throttled", "id-a"), <-sent)
	})
}

func TestABegunMessageGoesBeforeANewOne(t *testing.T) {
	runHarness(t, 2, func(s *harness) {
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

func TestNoMessageBeginsWhileABegunOneIsStarved(t *testing.T) {
	runHarness(t, 2, func(s *harness) {
		s.start()
		begun := s.send("a b c", time.Minute)
		s.accept(s.expect("a"))
		s.throttle(s.expect("b"))
		s.throttle(s.expect("b"))
		b := s.expect("b")
		fresh := s.send("x", time.Minute)
		s.requireSilence(time.Second)
		s.accept(b)
		c := s.expect("c")
		s.requireSilence(time.Second)
		s.accept(c)
		s.accept(s.expect("x"))
		require.Equal(s, result(provider.Accepted, "", "id-a", "id-b", "id-c"), <-begun)
		require.Equal(s, result(provider.Accepted, "", "id-x"), <-fresh)
	})
}

func TestACodeOvertakesAStarvedMessage(t *testing.T) {
	runHarness(t, 3, func(s *harness) {
		s.start()
		s.send("a b", time.Minute)
		s.accept(s.expect("a"))
		s.throttle(s.expect("b"))
		s.throttle(s.expect("b"))
		b := s.expect("b")
		s.send("x", time.Minute)
		start, sent := time.Now(), make(chan provider.Result)
		go func() { sent <- s.sender.send(s.Context(), provider.Message{Text: "code", Kind: sms.Code}) }()
		s.accept(s.expect("code"))
		require.Equal(s, result(provider.Accepted, "", "id-code"), <-sent)
		require.Less(s, time.Since(start), time.Second)
		s.accept(b)
		s.accept(s.expect("x"))
		synctest.Wait()
		require.Zero(s, s.sender.pacer.outstanding)
	})
}

func TestAThrottledFirstPartGoesBackToTheLedger(t *testing.T) {
	runHarness(t, 1, func(s *harness) {
		s.start()
		answers := make(chan provider.Answer)
		send := func() { answers <- s.sender.Send(s.Context(), []provider.Message{{Text: "a b"}}) }
		throttled := []provider.Result{result(provider.NotTaken, Throttled)}
		go send()
		s.throttle(s.expect("a"))
		require.Equal(s, provider.Answer{Results: throttled}, <-answers, "a provider that takes nothing is at fault")

		s.send("x", time.Minute)
		s.accept(s.expect("x"))
		go send()
		for range maxFirstPartTries {
			s.throttle(s.expect("a"))
		}
		require.Equal(s, provider.Answer{Results: throttled, Busy: true}, <-answers)
	})
}

func TestAMessageThatCannotFinishIsNotBegun(t *testing.T) {
	runHarness(t, 1, func(s *harness) {
		s.start()
		slow := s.send("x", time.Minute)
		part := s.expect("x")
		time.Sleep(2 * time.Second)
		s.accept(part)
		<-slow
		require.Equal(s, result(provider.NotTaken, "timeout_too_short"), <-s.send("a b", time.Second))
		s.requireSilence(historySpan)

		s.send("a b", time.Second)
		s.accept(s.expect("a"))
		s.throttle(s.expect("b"))
		s.accept(s.expect("b"))
		time.Sleep(time.Second)
		require.Equal(s, result(provider.NotTaken, "timeout_too_short"), <-s.send(strings.Repeat("a ", 8), time.Second))
		s.requireSilence(time.Second)
	})
}

func TestAGatewayThatAnswersOnlyAWholeMessage(t *testing.T) {
	runHarness(t, 3, func(s *harness) {
		s.start()
		sent := s.send("a b c", time.Minute)
		a, b, c := s.expect("a"), s.expect("b"), s.expect("c")
		s.throttle(b)
		for _, part := range []PDU{s.expect("b"), c, a} {
			s.accept(part)
		}
		require.Equal(s, result(provider.Accepted, "", "id-a", "id-b", "id-c"), <-sent)

		time.Sleep(historySpan)
		start, refused, next := time.Now(), s.send("d e", time.Minute), s.send("f g", time.Minute)
		d, e := s.expect("d"), s.expect("e")
		require.Zero(s, time.Since(start), "it has learnt not to wait")
		s.requireSilence(time.Second) // The window holds three parts.
		s.write(d.Response(3, []byte("why")))
		s.write(e.Response(3, []byte("why")))
		require.Equal(s, result(provider.Rejected, "why"), <-refused)

		f, _ := s.expect("f"), s.expect("g")
		s.write(f.Response(3, []byte("why")))
		require.Equal(s, result(provider.Unknown, "timeout"), <-next)
		s.requireSilence(time.Minute)
	})
}
