package main

import (
	"errors"
	"fmt"
	"net/http"
	"time"
)

const silentChannels, maxInFlight = 12, 1024

// measureOpenFiles sends a campaign that could fill all of a merchant's channels, to a gateway that does not answer.
func (b *bench) measureOpenFiles() error {
	return b.onSQLite(b.scaled(silentChannels*maxInFlight), func(b *bench) error {
		channel := b.gateway.channelTo("/send?silent=1", 1)
		channel["max_in_flight"], channel["timeout_ms"], channel["slow_call_ms"] = maxInFlight, 120_000, 120_000
		draft, _, err := b.importAndDraft(channel)
		setup := steps{err}
		for range silentChannels - 1 {
			setup.call(b.server, "POST", "/channels", channel)
		}
		idle, err := b.server.openFiles()
		if err := errors.Join(setup.err, err); err != nil {
			return err
		}
		delete(draft, "channel_ids")
		path, err := b.server.launch(draft)
		if err != nil {
			return err
		}
		calls, peak, err := b.awaitSilentCalls()
		if err := errors.Join(err, post(http.DefaultClient, b.gateway.url+"/speak", nil)); err != nil {
			return err
		}
		printFigure(fmt.Sprintf("open files, with %d messages for 12 silent channels", b.rows), fmt.Sprint(peak), fmt.Sprint(idle), "",
			verdict("a bound below the channels' sum", calls < silentChannels*maxInFlight))
		campaign, err := b.server.follow(path, hasEnded)
		if err == nil && inStates(campaign, "accepted") != b.rows {
			err = fmt.Errorf("once the gateway answered, the campaign ended as %v", campaign["counts"])
		}
		return errors.Join(err, b.gateway.awaitTaken(b.rows))
	})
}

// awaitSilentCalls waits until no more calls come, and returns their number with the server's most open files.
func (b *bench) awaitSilentCalls() (calls, peak int, err error) {
	grew := time.Now()
	err = until("the calls stop coming", func() (bool, error) {
		time.Sleep(pollInterval)
		taken, takenErr := b.gateway.taken()
		files, err := b.server.openFiles()
		if taken > calls {
			calls, grew = taken, time.Now()
		}
		peak = max(peak, files)
		return calls > 0 && time.Since(grew) > b.period(idleFor), errors.Join(takenErr, err)
	})
	return calls, peak, err
}
