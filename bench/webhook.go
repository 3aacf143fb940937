package main

import (
	"errors"
	"fmt"
	"time"
)

const (
	hookSecret = "whsec_YmVuY2htYXJrLW9uLWxvb3BiYWNrLW9ubHk=" //nolint:gosec // It guards nothing.
	// An event that goes first waits for little more than a free call.
	urgentEventDelay = time.Second
)

// measureWebhook times urgent events at a webhook that answers in 100 ms: at rest, and behind the events of a campaign.
func (b *bench) measureWebhook() error {
	return b.onSQLite(b.scaled(trafficMessages), func(b *bench) error {
		draft, callbackURL, err := b.importAndDraft(b.gateway.channelTo("/send", 100))
		setup := steps{err}
		sender := shop{b.server, setup.call(b.server, "POST", "/templates", codeWording)["id"]}
		setup.call(b.server, "POST", "/channels", object{
			"name": "hook", "kind": "webhook", "config": object{"url": b.gateway.url + "/hook?ms=100", "secret": hookSecret},
			"events": []string{"message.outcome", "campaign.outcome", "reply.received", "recipient.opted_out"},
		})
		if setup.err != nil {
			return setup.err
		}
		// The first to opt out is no customer, so that the campaign goes to all of them.
		idleCode, idleOptOut, err := b.timeUrgentEvents(sender, callbackURL, b.rows)
		if err != nil {
			return err
		}
		if _, _, err := b.sendCampaign(draft, 0); err != nil {
			return err
		}
		var events map[string]int
		if err := b.gateway.get("/events", &events); err != nil {
			return err
		}
		code, optOut, err := b.timeUrgentEvents(sender, callbackURL, 0)
		if err != nil {
			return err
		}
		printDelay(fmt.Sprintf("a code's outcome, behind %d events", b.rows-events["campaign.outcome"]), code, idleCode, urgentEventDelay)
		printDelay("a reply and its opt-out, behind them", optOut, idleOptOut, urgentEventDelay)
		return nil
	})
}

// timeUrgentEvents asks for a code and posts the opt-out of the nth customer, both at once.
func (b *bench) timeUrgentEvents(sender shop, callbackURL string, n int) (code, optOut time.Duration, err error) {
	failed := make(chan error, 1)
	go func() {
		var err error
		code, err = b.timeEvents(sender.askForCode, "message.outcome")
		failed <- err
	}()
	optOut, err = b.timeEvents(func() error {
		return post(b.server.client, callbackURL, object{"replies": []object{optOutOf(n)}})
	}, "reply.received", "recipient.opted_out")
	err = errors.Join(err, <-failed)
	return code, optOut, err
}

// timeEvents times from a cause until the webhook has one more event of each of some types.
func (b *bench) timeEvents(cause func() error, types ...string) (time.Duration, error) {
	var before, now map[string]int
	if err := b.gateway.get("/events", &before); err != nil {
		return 0, err
	}
	started := time.Now()
	if err := cause(); err != nil {
		return 0, err
	}
	for _, kind := range types {
		err := until("the webhook has one more "+kind, func() (bool, error) {
			err := b.gateway.get("/events", &now)
			return now[kind] == before[kind]+1, err
		})
		if err != nil {
			return 0, err
		}
	}
	return time.Since(started), nil
}
