package dispatch

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// findAtProvider asks a channel's provider about some of a merchant's messages, and returns its findings by message ID.
// It may return findings together with an error. It finds nothing if the provider has no lookup.
func (d *Dispatcher) findAtProvider(ctx context.Context, merchant ident.Merchant, channel store.Channel, ids []messaging.MessageID, timeout time.Duration) (map[string]provider.LookupResult, error) {
	sender, _ := d.Sender(channel) // A channel that cannot be opened has no lookup.
	finder, canFind := sender.(provider.Finder)
	if !canFind {
		return nil, nil
	}
	queries, err := d.buildQueries(ctx, merchant, channel, sender.Describe(), ids)
	if err != nil || len(queries) == 0 {
		return nil, err
	}
	// An adapter that queries one message at a time may run out of time, and must not always miss the same ones.
	rand.Shuffle(len(queries), func(i, j int) { queries[i], queries[j] = queries[j], queries[i] })
	findCtx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	findings, findErr := finder.Find(findCtx, queries)
	switch {
	case findErr == nil || len(findings) > 0:
		return findings, errors.Join(findErr, d.recordLookupFault(ctx, channel.ID, ""))
	case findCtx.Err() != nil: // A time-out is no fault of the channel, since there may only have been too many queries.
		return nil, findErr
	default:
		return nil, errors.Join(findErr, d.recordLookupFault(ctx, channel.ID, smsapi.CheckResult(findErr).Code))
	}
}

// recordLookupFault stores the code with which a channel's lookups fail, for its alert. An empty code ends the fault.
func (d *Dispatcher) recordLookupFault(ctx context.Context, channel ident.ID, code string) error {
	now := d.Ledger.Now()
	faults, err := store.LookupFaults(ctx, d.Ledger.DB, now)
	if err != nil {
		return fmt.Errorf("read lookup faults: %w", err)
	}
	fault := store.LookupFault{Channel: channel, Since: now, LastAt: now, Code: code}
	if i := slices.IndexFunc(faults, func(f store.LookupFault) bool { return f.Channel == channel }); i >= 0 {
		fault.Since = faults[i].Since
	} else if code == "" {
		return nil
	}
	return store.SaveLookupFault(ctx, d.Ledger.DB, fault)
}
