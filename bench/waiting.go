package main

import (
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

const (
	waitingMerchants, waitingAudience = 1000, 20
	maxWaitingPercent                 = 5
	settleTime                        = 10 * time.Second
	// watchTime takes in two rounds of the alerts.
	watchTime = 30 * time.Second
)

// waiter may send through the shared channel or through its own. Nothing listens at the address of either.
type waiter struct {
	member
	channels map[string]any
}

// measureWaiting takes the processor time of a server on which no merchant's campaign can send.
func (b *bench) measureWaiting() error {
	var fakes fixtures
	defer fakes.close()
	dead := gateway{&helper{url: "http://" + servertest.ReserveAddress(&fakes)}}
	return b.onSQLite(b.rows, func(b *bench) error {
		waiters, err := b.gatherWaiters(dead)
		if err != nil {
			return err
		}
		time.Sleep(b.period(settleTime))
		idle, err := b.server.percentOfCore(b.period(watchTime))
		if err != nil {
			return err
		}
		opens := time.Now().In(time.FixedZone("Shanghai", 8*60*60)).Add(3 * time.Hour)
		closed := object{"send_window": object{"start": opens.Format("15:04"), "end": opens.Add(time.Hour).Format("15:04")}}
		for _, cause := range []struct {
			name     string
			settings object
		}{{"closed_window", closed}, {"dead_gateway", checksOn}} {
			for _, channel := range []string{"own channels", "one channel"} {
				if !b.wants(cause.name) {
					continue
				}
				percent, err := b.watchWaiting(waiters, cause.settings, channel)
				if err != nil {
					return err
				}
				printFigure(fmt.Sprintf("%s, %d merchants, %s", cause.name, len(waiters), channel), fmt.Sprintf("%.1f%%", percent), fmt.Sprintf("%.1f%%", idle),
					"", verdict(fmt.Sprintf("under %d%% of a core", maxWaitingPercent), percent < maxWaitingPercent))
			}
		}
		return nil
	})
}

func (b *bench) gatherWaiters(dead gateway) ([]waiter, error) {
	shared, err := b.server.shareChannel(dead.channelTo("/send", 1))
	if err := errors.Join(err, b.server.raiseLimits()); err != nil {
		return nil, err
	}
	waiters := make([]waiter, b.scaled(waitingMerchants))
	err = inParallel(setupCallers, len(waiters), func(n int) error {
		merchant, err := b.newMember(shared, waitingAudience)
		setup := steps{err}
		own := setup.call(merchant.server, "POST", "/channels", object{"name": "own", "kind": "http", "config": object{"url": dead.url + "/send"}})
		waiters[n] = waiter{merchant, map[string]any{"own channels": own["id"], "one channel": shared.id}}
		return setup.err
	})
	return waiters, errors.Join(err, shared.approveTemplates())
}

// watchWaiting launches a campaign for each merchant, and cancels them afterwards.
func (b *bench) watchWaiting(waiters []waiter, settings object, channel string) (percentOfCore float64, err error) {
	paths := make([]string, len(waiters))
	err = inParallel(setupCallers, len(waiters), func(n int) (err error) {
		paths[n], err = waiters[n].launchThrough(channel, settings)
		return err
	})
	if err != nil {
		return 0, err
	}
	err = inParallel(setupCallers, len(waiters), func(n int) error {
		_, err := waiters[n].follow(paths[n], func(campaign object) bool { return campaign["state"] != "preparing" })
		return err
	})
	if err != nil {
		return 0, err
	}
	time.Sleep(b.period(settleTime))
	if percentOfCore, err = b.server.percentOfCore(b.period(watchTime)); err != nil {
		return 0, err
	}
	return percentOfCore, inParallel(setupCallers, len(waiters), func(n int) error { return waiters[n].cancelWaiting(paths[n]) })
}

func (w waiter) launchThrough(channel string, settings object) (path string, err error) {
	if _, err := w.call("PATCH", "/settings", settings); err != nil {
		return "", err
	}
	draft := maps.Clone(w.draft)
	draft["channel_ids"] = []any{w.channels[channel]}
	return w.launch(draft)
}

func (w waiter) cancelWaiting(path string) error {
	campaign, err := w.call("GET", path, nil)
	if err != nil {
		return err
	}
	if campaign["state"] != "sending" || inStates(campaign, "pending", "sending") != waitingAudience {
		return fmt.Errorf("a campaign did not wait: %v", campaign)
	}
	_, err = w.call("POST", path+"/cancel", nil)
	return err
}
