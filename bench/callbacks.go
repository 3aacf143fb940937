package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"
)

const (
	// Aliyun waits so long for the answer to a callback.
	providerTimeout = 700 * time.Millisecond
	optOuts         = 100
)

// measureCallbacks posts one campaign's receipts, one a call: some at rest, and then while its merchant sends another.
func (b *bench) measureCallbacks() error {
	return b.onMySQL(time.Millisecond, b.scaled(trafficMessages), func(b *bench) error {
		provider, ids, err := b.sentCampaign(1)
		if err != nil {
			return err
		}
		draft, err := b.campaignOf("/send", 1)
		if err != nil {
			return err
		}
		atRest := len(ids) / 20
		if err := provider.report(context.Background(), ids[:atRest]); err != nil {
			return err
		}
		idle := drain(&provider.delays)
		path, err := b.server.launch(draft)
		if err != nil {
			return err
		}
		// The receipts might run out while the launch is being prepared, so they begin with the sending.
		if _, err := b.server.follow(path, func(campaign object) bool { return campaign["state"] != "preparing" }); err != nil {
			return err
		}
		err = provider.reportDuring(ids[atRest:], func(context.Context) error {
			_, err := b.server.follow(path, hasEnded)
			return err
		})
		if err != nil {
			return err
		}
		what := fmt.Sprintf("%d callbacks during a campaign, p99", len(provider.delays))
		printDelay(what, percentile(provider.delays, 99), percentile(idle, 99), 300*time.Millisecond)
		return errors.Join(b.gateway.awaitTaken(2*b.rows), b.awaitReceipts(provider.campaign, provider.posted))
	})
}

// measureOptOuts posts them in one callback, once, and hangs up if the answer is late.
func (b *bench) measureOptOuts() error {
	return b.onMySQL(time.Millisecond, optOuts, func(b *bench) error {
		provider, _, err := b.sentCampaign(1)
		if err != nil {
			return err
		}
		replies := make([]object, optOuts)
		for n := range replies {
			replies[n] = optOutOf(n)
		}
		started := time.Now()
		err = post(&http.Client{Timeout: providerTimeout}, provider.callbackURL, object{"replies": replies})
		waited, hungUp := time.Since(started), os.IsTimeout(err)
		if err != nil && !hungUp {
			return err
		}
		if hungUp {
			time.Sleep(idleFor) // The server may still be storing them.
		}
		var reads steps
		stored := len(itemsOf(reads.call(b.server, "GET", "/replies?limit=1000", nil)))
		blacklisted := len(itemsOf(reads.call(b.server, "GET", "/blacklist?limit=1000", nil)))
		if reads.err != nil || stored != blacklisted || !hungUp && stored != optOuts {
			return errors.Join(reads.err, fmt.Errorf("%d replies are stored, and %d numbers blacklisted", stored, blacklisted))
		}
		what := fmt.Sprintf("opt-outs stored, whose caller waited %d ms", waited.Milliseconds())
		printFigure(what, fmt.Sprint(stored), fmt.Sprint(optOuts), "", verdict("all", stored == optOuts))
		return nil
	})
}

func optOutOf(n int) object { return object{"from": fmt.Sprint("+86", customer(n)[0]), "text": "R"} }
