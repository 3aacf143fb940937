package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	slowBareMessages = 20_000
	// So many are within a key's limit for a minute.
	maxSingles              = 15_000
	idleCodes, maxBusyCodes = 15, 40
)

func (b *bench) importAndDraft(channel object) (draft object, callbackURL string, err error) {
	if _, err := b.importCustomers(); err != nil {
		return nil, "", err
	}
	return b.server.draftOn(channel)
}

// printBesideBareLoop runs the bare loop straight after a measure.
func (b *bench) printBesideBareLoop(what string, on database, ours float64) error {
	bare, err := b.bareLoop()
	if err == nil {
		printSpeed(what+", "+on.name, rates{ours, bare}, on.target)
	}
	return err
}

// measureCampaignWithReceipts times a campaign from its launch until every receipt shows. They come while it runs.
func (b *bench) measureCampaignWithReceipts() error {
	return errors.Join(b.campaignWithReceipts(1), b.campaignWithReceipts(100))
}

func (b *bench) campaignWithReceipts(perCall int) error {
	return b.onBoth(0, 0, func(b *bench, on database) error {
		draft, callbackURL, err := b.importAndDraft(b.gateway.channelTo("/send?keep=1", 1))
		if err != nil {
			return err
		}
		started := time.Now()
		path, err := b.server.launch(draft)
		if err != nil {
			return err
		}
		provider := reporter{bench: b, callbackURL: callbackURL, perCall: perCall}
		if err := provider.reportAsSent(); err != nil {
			return err
		}
		err = b.awaitReceipts(path, b.rows)
		ours := perSecond(b.rows, started)
		if err := errors.Join(err, b.gateway.awaitTaken(b.rows)); err != nil {
			return err
		}
		return b.printBesideBareLoop(fmt.Sprintf("campaign with receipts, %d a call", perCall), on, ours)
	})
}

func (b *bench) measureFastGateway() error {
	return b.onBoth(0.75, 0.25, campaignTo("fast_gateway", "/send", trafficMessages))
}

func (b *bench) measureSlowGateway() error {
	return b.onBoth(0.90, 0.75, campaignTo("slow_gateway", "/send?ms=50", slowBareMessages))
}

func campaignTo(what, path string, maxBareMessages int) func(*bench, database) error {
	return func(b *bench, on database) error {
		draft, _, err := b.importAndDraft(b.gateway.channelTo(path, 1))
		if err != nil {
			return err
		}
		_, ours, err := b.sendCampaign(draft, 0)
		if err != nil {
			return err
		}
		bare, err := b.bareLoopTo(path, min(b.rows, maxBareMessages))
		if err == nil {
			printSpeed(what+", "+on.name, rates{ours, bare}, on.target)
		}
		return err
	}
}

func (b *bench) measureReceiptsBy1() error { return b.onBoth(0.35, 0.10, receiptsBy(1)) }

func (b *bench) measureReceiptsBy100() error { return b.onBoth(1.2, 0.40, receiptsBy(100)) }

func receiptsBy(perCall int) func(*bench, database) error {
	return func(b *bench, on database) error {
		provider, ids, err := b.sentCampaign(perCall)
		if err != nil {
			return err
		}
		started := time.Now()
		if err := provider.report(context.Background(), ids); err != nil {
			return err
		}
		if err := b.awaitReceipts(provider.campaign, b.rows); err != nil {
			return err
		}
		return b.printBesideBareLoop(fmt.Sprint("receipts_by_", perCall), on, perSecond(b.rows, started))
	}
}

// measureSingles times from the first request until the gateway has the last message.
func (b *bench) measureSingles() error {
	return b.onBoth(0.20, 0.05, func(b *bench, on database) error {
		sender, err := b.server.newShop(b.gateway.channelTo("/send", 1))
		if err != nil {
			return err
		}
		count, started := min(b.rows, maxSingles), time.Now()
		if err := inParallel(callers, count, func(int) error { return sender.askForCode() }); err != nil {
			return err
		}
		if err := b.gateway.awaitTaken(count); err != nil {
			return err
		}
		return b.printBesideBareLoop("singles", on, perSecond(count, started))
	})
}

// measureCodesBesideReceipts sets the median time of a code at rest against its 90th percentile under another merchant's receipts.
func (b *bench) measureCodesBesideReceipts() error {
	return b.onBoth(0.15, 0.40, func(b *bench, on database) error {
		sender, err := b.server.newShop(b.gateway.channelTo("/codes", 1))
		if err != nil {
			return err
		}
		idle, err := b.codesInTurn(sender, func(sent int) bool { return sent < idleCodes })
		if err != nil {
			return err
		}
		provider, ids, err := b.sentCampaign(1)
		if err != nil {
			return err
		}
		var busy []time.Duration
		err = provider.reportDuring(ids, func(reporting context.Context) (err error) {
			busy, err = b.codesInTurn(sender, func(sent int) bool { return sent < 2 || reporting.Err() == nil && sent < maxBusyCodes })
			return err
		})
		if err != nil {
			return err
		}
		ours, baseline := percentile(busy, 90), percentile(idle, 50)
		ratio := float64(baseline) / float64(ours)
		printFigure("codes_beside_receipts, "+on.name, milliseconds(ours), milliseconds(baseline), fmt.Sprintf("%.3f", ratio), atLeast(on.target, ratio))
		return b.awaitReceipts(provider.campaign, provider.posted)
	})
}
