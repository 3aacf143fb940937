package demo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/cli/client"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
)

const (
	historyDays       = 30
	opensAt, closesAt = 9, 21
	maxExtraSingles   = 6
	busyHourInterval  = 4
)

// pastClock runs at the usual speed, some way behind the real time.
type pastClock struct{ behind atomic.Int64 }

func (c *pastClock) now() time.Time { return time.Now().Add(-time.Duration(c.behind.Load())) }

func (c *pastClock) set(to time.Time) { c.behind.Store(int64(time.Since(to))) }

func (c *pastClock) reset() { c.behind.Store(0) }

// history simulates a shop's last month in a few seconds. Its messages go through the real ledger, to a provider that
// makes up their receipts, so the totals are consistent. The clock jumps only while nothing is under way.
type history struct {
	node   *app.Node
	api    *client.Client
	shop   merchant.Merchant
	clock  *pastClock
	random *rand.Rand

	members []sampleCustomer
	// These are the IDs of what setUp made. The segments are keyed by name.
	channels             []string
	segments             map[string]string
	notice, code, poster string
}

// generate expects the clock to be the given number of days behind, and leaves it at the real time.
func (h *history) generate(ctx context.Context, days int) error {
	zone, err := time.LoadLocation(h.shop.Timezone)
	if err != nil {
		return err
	}
	now := time.Now().In(zone)
	at := func(daysAgo, hour int) time.Time {
		return time.Date(now.Year(), now.Month(), now.Day()-daysAgo, hour, h.random.IntN(30), 0, 0, zone)
	}
	if err := h.setUp(ctx); err != nil {
		return err
	}
	for daysAgo := days - 1; daysAgo >= 0; daysAgo-- {
		for hour := opensAt; hour < closesAt && at(daysAgo, hour+1).Before(now); hour++ {
			h.clock.set(at(daysAgo, hour))
			if err := h.simulateHour(ctx, daysAgo, hour); err != nil {
				return err
			}
		}
	}
	h.clock.reset()
	_, err = h.createDraft(ctx, nextCampaign)
	return err
}

func (h *history) simulateHour(ctx context.Context, daysAgo, hour int) error {
	// If this were left to the node's own loop, a month of unknown messages would all be charged today.
	err := waitUntil(ctx, func() (bool, error) {
		more, err := h.node.Delivery.Wallets.ChargeUnknowns(ctx)
		return !more, err
	})
	if err != nil {
		return err
	}
	for _, past := range pastCampaigns {
		if past.daysAgo == daysAgo && past.hour == hour {
			return h.launch(ctx, past)
		}
	}
	if (daysAgo+hour)%busyHourInterval != 0 {
		return nil
	}
	return h.sendSingles(ctx, 2+h.random.IntN(maxExtraSingles))
}

func (h *history) launch(ctx context.Context, plan plannedCampaign) error {
	campaign, err := h.createDraft(ctx, plan)
	if err != nil {
		return err
	}
	if err := h.api.Do(ctx, "POST "+campaign+"/launch", nil); err != nil {
		return err
	}
	return waitUntil(ctx, func() (bool, error) {
		latest, err := client.Call[client.Campaign](ctx, h.api, "GET "+campaign, nil)
		return latest.Ended(), err
	})
}

// sendSingles calls the service directly, because through the API the messages would crowd the audit log.
func (h *history) sendSingles(ctx context.Context, count int) error {
	sent := make([]messaging.MessageID, count)
	for i := range sent {
		made, err := h.node.Delivery.Messages.Send(trace.With(ctx, trace.New()), h.shop.ID, h.shop.Timezone, "", message.Request{
			Phone:     phone.Number("+86" + h.members[h.random.IntN(len(h.members))].phone),
			Template:  ident.Parse([]string{h.notice, h.code}[h.random.IntN(2)]),
			Variables: map[string]string{"number": fmt.Sprint(100_000 + h.random.IntN(900_000))},
		})
		if err != nil {
			return err
		}
		sent[i] = messaging.ParseMessageID(made.ID)
	}
	return waitUntil(ctx, func() (bool, error) {
		for ; len(sent) > 0; sent = sent[1:] {
			m, err := h.node.Delivery.Messages.Get(ctx, h.shop.ID, sent[0])
			if err != nil || m.State == messaging.Pending.String() || m.State == messaging.Sending.String() {
				return false, err
			}
		}
		return true, nil
	})
}

// waitUntil polls far more often than package send does, since the demo waits a hundred times.
func waitUntil(ctx context.Context, done func() (bool, error)) error {
	for ; ctx.Err() == nil; time.Sleep(2 * time.Millisecond) {
		if ended, err := done(); ended || err != nil {
			return err
		}
	}
	return ctx.Err()
}
