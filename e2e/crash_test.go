package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func requireOnceEach(t *testing.T, want, got []string) {
	t.Helper()
	require.True(t, slices.Equal(want, slices.Sorted(slices.Values(got))), "%d messages for %d recipients", len(got), len(want))
}

func TestAKillAtEachStepOfTheLaunch(t *testing.T) {
	t.Parallel()
	for _, step := range []string{"recorded", "taken", "begun", "frozen", "staging", "staged", "decided", "finished"} {
		t.Run(step, func(t *testing.T) {
			s, gateway := newServer(t), gatewaytest.Start(t)
			s.start("launch." + step)
			shop := s.shop()
			audience := shop.AddCustomers(5100) // More than one page.
			shop.Channel(gateway, object{"batch_size": 500, "max_in_flight": 1, "lookup": true, "timeout_ms": 3000})
			campaign := shop.Draft(nil)

			launch, err := http.NewRequest(http.MethodPost, s.url+"/api/v1"+campaign+"/launch", nil)
			require.NoError(t, err)
			launch.Header.Set("Authorization", "Bearer "+shop.Key)
			if response, err := http.DefaultClient.Do(launch); err == nil { // The process may die before it answers.
				require.NoError(t, response.Body.Close())
			}
			require.EqualError(t, <-s.exited, "signal: killed")
			if step != "finished" {
				require.Zero(t, gateway.Offers(""), "nothing is sent from a batch that was not opened")
			}

			s.start("")
			require.Equal(t, counts{"accepted": len(audience)}, shop.Await(campaign, "finished"))
			requireOnceEach(t, audience, gateway.Recipients())
			require.Len(t, shop.Items("/messages"), len(audience), "no part of a discarded launch shows")
		})
	}
}

func TestKillsWhileSending(t *testing.T) {
	t.Parallel()
	const kills, window, size = 3, 8, 1200
	for _, lookup := range []bool{true, false} {
		t.Run(fmt.Sprint("lookup=", lookup), func(t *testing.T) {
			s, gateway := newServer(t), gatewaytest.Start(t)
			s.start("")
			shop := s.shop()
			audience := shop.AddCustomers(size)
			shop.Channel(gateway, object{"max_in_flight": window, "lookup": lookup, "timeout_ms": 3000})
			gateway.StallAfter(300)
			campaign := shop.Launch(nil)
			for kill := range kills {
				apptest.Until(t, "a call is on the wire", func() bool { return gateway.Stalled() > 0 })
				s.kill()
				if gateway.Resume(); kill < kills-1 {
					gateway.StallAfter(300 * (kill + 2))
				}
				s.start("")
			}
			outcome, sent := shop.Await(campaign, "finished"), gateway.Recipients()
			if lookup {
				require.Equal(t, counts{"accepted": size}, outcome)
				requireOnceEach(t, audience, sent)
				return
			}
			unknown := shop.Messages(campaign, "unknown")
			require.Equal(t, counts{"accepted": size - len(unknown), "unknown": len(unknown)}, outcome)
			require.LessOrEqual(t, len(unknown), kills*window)
			for _, m := range unknown {
				require.Equal(t, "interrupted", m["reason"])
				if !slices.Contains(sent, m["phone"].(string)) {
					sent = append(sent, m["phone"].(string))
				}
			}
			requireOnceEach(t, audience, sent)
		})
	}
}

func TestSIGTERMFinishesTheCallsInFlight(t *testing.T) {
	s, gateway := newServer(t), gatewaytest.Start(t)
	s.start("")
	shop := s.shop()
	audience := shop.AddCustomers(200)
	shop.Channel(gateway, object{"max_in_flight": 8})
	gateway.StallAfter(50)
	campaign := shop.Launch(nil)
	apptest.Until(t, "the window is full", func() bool { return gateway.Stalled() == 8 })

	require.NoError(t, s.process.Process.Signal(syscall.SIGTERM))
	apptest.Until(t, "the server starts no more calls", func() bool { return strings.Contains(s.log(), "waiting for the calls in flight") })
	gateway.Resume()
	require.NoError(t, <-s.exited)
	require.Len(t, gateway.Taken(), 58)

	s.start("")
	require.Equal(t, counts{"accepted": 200}, shop.Await(campaign, "finished"))
	requireOnceEach(t, audience, gateway.Recipients())
}

func TestAnImportCarriesOnAfterAKill(t *testing.T) {
	const size = 150_000
	s := newServer(t)
	s.start("")
	shop := s.shop()
	file := []byte("phone,name\n138****0000,masked\n")
	for i := range size {
		file = fmt.Appendf(file, "138%08d,N%d\n", i*7919%size, i)
	}
	job := "GET /imports/" + shop.Call("POST /imports?kind=customers", file)["id"].(string)
	var report object
	apptest.Until(t, "some rows are stored", func() bool {
		report = shop.Call(job, nil)
		return report["created"] != 0.0
	})
	s.crash()
	require.Equal(t, "running", report["state"])

	apptest.Until(t, "the import ends", func() bool {
		report = shop.Call(job, nil)
		return report["state"] != "running"
	})
	require.Equal(t, []any{"done", size + 1.0, size + 0.0, 0.0, 1.0},
		[]any{report["state"], report["rows"], report["created"], report["updated"], report["rejected"]})
	require.EqualValues(t, size, shop.Call("POST /segments/preview", object{"rule": "true"})["count"])
}
