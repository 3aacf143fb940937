package main

import (
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/provider/smpp/smpptest"
)

// measureSMPPReceipts has an SMSC deliver a campaign's receipts over one connection, with 64 unanswered at once.
// They take the path of receipts_by_1, and have its targets.
func (b *bench) measureSMPPReceipts() error {
	var fakes fixtures
	defer fakes.close()
	return b.onBoth(0.35, 0.10, func(b *bench, on database) error {
		smsc := smpptest.Start(&fakes)
		config := smsc.Config()
		config["window"] = callers
		draft, _, err := b.importAndDraft(object{"name": "smpp", "kind": "smpp", "max_in_flight": callsInFlight, "config": config})
		if err != nil {
			return err
		}
		path, err := b.server.launch(draft)
		if err != nil {
			return err
		}
		if _, err := b.server.follow(path, hasEnded); err != nil {
			return err
		}
		parts, started := shuffled(smsc.Taken()), time.Now()
		if len(parts) != b.rows {
			return fmt.Errorf("the SMSC took %d of %d messages", len(parts), b.rows)
		}
		if err := inParallel(callers, len(parts), func(n int) error { return deliverReceipt(smsc, parts[n], n) }); err != nil {
			return err
		}
		if err := b.awaitReceipts(path, b.rows); err != nil {
			return err
		}
		return b.printBesideBareLoop("smpp_receipts", on, perSecond(b.rows, started))
	})
}

func deliverReceipt(smsc *smpptest.SMSC, part smpptest.Part, n int) error {
	state := "DELIVRD"
	if n%undeliveredOneIn == 0 {
		state = "UNDELIV"
	}
	if status := smsc.Receipt(part, state); status != 0 {
		return fmt.Errorf("a receipt was answered with the status %#x", status)
	}
	return nil
}
