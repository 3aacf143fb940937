package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

const undeliveredOneIn = 20

// reporter posts a campaign's receipts to its channel's callback URL, as a provider does.
type reporter struct {
	*bench
	campaign, callbackURL string
	perCall               int

	mutex  sync.Mutex
	posted int
	delays []time.Duration
}

// sentCampaign sends to everyone, 100 a call, and returns the IDs whose receipts are to come.
func (b *bench) sentCampaign(perCall int) (r *reporter, ids []string, err error) {
	channel := b.gateway.channelTo("/send?keep=1", 100)
	channel["max_in_flight"] = 32
	draft, callbackURL, err := b.importAndDraft(channel)
	if err != nil {
		return nil, nil, err
	}
	sent, _, err := b.sendCampaign(draft, 0)
	if err != nil {
		return nil, nil, err
	}
	err = b.gateway.get("/kept", &ids)
	return &reporter{bench: b, campaign: fmt.Sprint("/campaigns/", sent["id"]), callbackURL: callbackURL, perCall: perCall}, shuffled(ids), err
}

// shuffled is the order in which phones answer.
func shuffled[T any](all []T) []T {
	rand.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all
}

// report begins no call after ctx has ended.
func (r *reporter) report(ctx context.Context, ids []string) error {
	calls := slices.Collect(slices.Chunk(ids, r.perCall))
	return inParallel(callers, len(calls), func(n int) error {
		if ctx.Err() != nil {
			return nil // Stopping is no failure.
		}
		body, started := object{"receipts": r.receiptsFor(calls[n])}, time.Now()
		err := post(r.server.client, r.callbackURL, body)
		delay := time.Since(started)
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.delays = append(r.delays, delay)
		return err
	})
}

func (r *reporter) receiptsFor(ids []string) []result {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	receipts := make([]result, len(ids))
	for i, id := range ids {
		receipts[i] = result{ID: id, Status: "delivered"}
		if r.posted%undeliveredOneIn == 0 {
			receipts[i].Status = "undelivered"
		}
		r.posted++
	}
	return receipts
}

// reportAsSent posts each message's receipt as soon as the gateway has taken enough for a call.
func (r *reporter) reportAsSent() error {
	var waiting []string
	for r.posted < r.rows {
		err := until("the gateway has more messages", func() (bool, error) {
			var more []string
			err := r.gateway.get("/kept", &more)
			waiting = append(waiting, more...)
			return len(waiting) >= min(r.perCall, r.rows-r.posted), err
		})
		if err != nil {
			return err
		}
		due := len(waiting)
		if r.posted+due < r.rows {
			due -= due % r.perCall
		}
		if err := r.report(context.Background(), shuffled(waiting[:due])); err != nil {
			return err
		}
		waiting = waiting[due:]
	}
	return nil
}

// reportDuring posts receipts until work ends, or they run out.
func (r *reporter) reportDuring(ids []string, work func(reporting context.Context) error) error {
	ctx, stop := context.WithCancel(context.Background())
	reported := make(chan error, 1)
	go func() {
		defer stop()
		reported <- r.report(ctx, ids)
	}()
	err := work(ctx)
	stop()
	return errors.Join(err, <-reported)
}

// awaitReceipts waits until so many show, and checks what they say.
func (b *bench) awaitReceipts(path string, posted int) error {
	campaign, err := b.server.follow(path, func(campaign object) bool { return inStates(campaign, "delivered", "undelivered") >= posted })
	if err != nil {
		return err
	}
	undelivered := (posted + undeliveredOneIn - 1) / undeliveredOneIn
	if inStates(campaign, "undelivered") != undelivered || inStates(campaign, "delivered") != posted-undelivered || inStates(campaign, "accepted") != b.rows-posted {
		return fmt.Errorf("after %d receipts the counts are %v", posted, campaign["counts"])
	}
	return nil
}
