package session

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

func TestSendWaitsOnlyForAnAttemptUnderWay(t *testing.T) {
	runHarness(t, 1, func(s *harness) {
		start, early := time.Now(), s.send("a", time.Hour)
		s.run()
		s.answerBind(BadCredentials)
		require.Equal(s, result(provider.NotTaken, BadCredentials), <-early)
		require.Equal(s, result(provider.NotTaken, BadCredentials), <-s.send("b", time.Hour))
		require.Zero(s, time.Since(start))

		time.Sleep(maxReconnectDelay)
		waiting := s.send("c", time.Hour)
		s.answerBind("")
		s.accept(s.read(submit))
		require.Equal(s, result(provider.Accepted, "", "id-c"), <-waiting)
	})
}

func TestFailedBindsBackOff(t *testing.T) {
	runHarness(t, 1, func(s *harness) {
		s.run()
		s.answerBind(BadCredentials)
		for _, seconds := range []float64{1, 2, 4, 8, 16, 30, 30} {
			since := time.Now()
			s.answerBind(BadCredentials)
			require.InDelta(s, seconds*1.125, time.Since(since).Seconds(), seconds*0.126)
		}
	})
}

func TestASubmitIsNotRepeatedOnTheNextConnection(t *testing.T) {
	runHarness(t, 1, func(s *harness) {
		s.start()
		written, queued := s.send("a b", time.Hour), s.send("c", time.Hour)
		s.accept(s.read(submit))
		s.read(submit)
		require.NoError(s, s.peer.Close())
		require.Equal(s, result(provider.Unknown, "partly_sent:connection_lost", "id-a"), <-written)
		require.Equal(s, provider.NotTaken, (<-queued).Outcome)
		s.answerBind("")
		s.requireSilence(time.Minute)
	})
}

func TestTheWindow(t *testing.T) {
	runHarness(t, 2, func(s *harness) {
		s.start()
		replies, short := s.send("a b c", time.Hour), s.send("x", time.Second)
		a, x := s.read(submit), s.read(submit)
		require.Equal(s, result(provider.Unknown, "timeout"), <-short)
		require.Equal(s, result(provider.NotTaken, "window_full"), <-s.send("y", time.Second), "x still counts")

		next := s.send("z", time.Hour)
		s.accept(a)
		b := s.read(submit)
		require.Equal(s, "b", string(b.Body), "a long message keeps its place")
		s.accept(x)
		s.accept(s.read(submit))
		require.Equal(s, result(provider.Accepted, "", "id-z"), <-next)
		s.accept(b)
		s.accept(s.read(submit))
		require.Equal(s, result(provider.Accepted, "", "id-a", "id-b", "id-c"), <-replies)
	})
}

func TestASubmitThatIsNeverAnsweredFreesItsSlot(t *testing.T) {
	runHarness(t, 1, func(s *harness) {
		s.start()
		lost, next := s.send("a", time.Second), s.send("b", time.Hour)
		s.read(submit)
		require.Equal(s, provider.Unknown, (<-lost).Outcome)
		s.accept(s.read(submit))
		require.Equal(s, provider.Accepted, (<-next).Outcome)
	})
}

func TestAProviderThatStopsReading(t *testing.T) {
	runHarness(t, 1, func(s *harness) {
		s.start()
		require.Equal(s, result(provider.NotTaken, "timeout"), <-s.send("a", time.Second))
		half := s.send("b", time.Second)
		_, err := s.peer.Read(make([]byte, 1))
		require.NoError(s, err)
		require.Equal(s, result(provider.Unknown, "timeout"), <-half)
		s.answerBind("")
	})
}

func TestKeepAliveFindsADeadConnection(t *testing.T) {
	runHarness(t, 1, func(s *harness) {
		s.start()
		start := time.Now()
		s.write(s.read(ping).Response(0, nil))
		s.read(ping)
		s.answerBind("")
		require.Equal(s, 2*keepAlive+ioTimeout, time.Since(start))
	})
}

func TestUnbindWaitsForWhatIsInFlight(t *testing.T) {
	runHarness(t, 2, func(s *harness) {
		s.start()
		sent := s.send("a b", time.Hour)
		a := s.read(submit)
		s.stop()
		synctest.Wait()
		require.Equal(s, result(provider.NotTaken, "not_connected"), <-s.send("c", time.Hour))
		s.accept(a)
		s.accept(s.read(submit))
		require.Equal(s, provider.Accepted, (<-sent).Outcome)
		s.write(s.read(unbind).Response(0, nil))
	})
}

func TestAProviderThatUnbinds(t *testing.T) {
	runHarness(t, 1, func(s *harness) {
		s.start()
		s.write(PDU{Command: unbind, Sequence: 7})
		require.EqualValues(s, 7, s.read(unbind|ResponseBit).Sequence)
		s.answerBind("")

		sent := s.send("a", time.Hour)
		s.write(s.read(submit).Response(1, []byte(Unbound)))
		require.Equal(s, result(provider.NotTaken, Unbound), <-sent)
		s.write(s.read(unbind).Response(0, nil))
		s.answerBind("")
	})
}

func TestStrayResponsesAndBadLengths(t *testing.T) {
	runHarness(t, 1, func(s *harness) {
		s.start()
		sent := s.send("a", time.Hour)
		part := s.read(submit)
		s.write(PDU{Command: ping | ResponseBit, Sequence: part.Sequence})
		s.write(PDU{Command: submit | ResponseBit, Sequence: part.Sequence + 1})
		s.accept(part)
		require.Equal(s, result(provider.Accepted, "", "id-a"), <-sent)
		for _, length := range []string{"\x00\x00\x00\x0f", "\xff\xff\xff\xff"} {
			_, err := s.peer.Write([]byte(length))
			require.NoError(s, err)
			s.answerBind("")
		}
		_, malformed := s.Seen()
		require.Equal(s, 3, malformed)
	})
}
