package cli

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
	historyDays         = 30
	opensAt, closesAt   = 9, 21
	singlesInABusyHour  = 6
	oneHourInSoManyBusy = 4
)

// demoClock runs at the usual speed, some way behind the real time.
type demoClock struct{ behind atomic.Int64 }

func (c *demoClock) now() time.Time { return time.Now().Add(-time.Duration(c.behind.Load())) }

func (c *demoClock) set(to time.Time) { c.behind.Store(int64(time.Since(to))) }

func (c *demoClock) catchUp() { c.behind.Store(0) }

// history lives through a shop's last month in a few seconds. Its messages are really sent, to a carrier that makes up
// their fate, so the ledger and its totals are as true as any. The clock jumps only while nothing is under way.
type history struct {
	node   *app.Node
	api    *client.Client
	shop   merchant.Merchant
	clock  *demoClock
	random *rand.Rand

	members []sampleCustomer
	// The IDs of what setUp made, the segments' by name.
	channels             []string
	segments             map[string]string
	notice, code, poster string
}

// live begins with the clock so many days behind, and ends with it at the real time.
func (h *history) live(ctx context.Context, days int) error {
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
			if err := h.spendHour(ctx, daysAgo, hour); err != nil {
				return err
			}
		}
	}
	h.clock.catchUp()
	_, err = h.draft(ctx, nextCampaign)
	return err
}

func (h *history) spendHour(ctx context.Context, daysAgo, hour int) error {
	// Left to the node's own round, a month of unknown messages would all be charged today.
	err := until(ctx, func() (bool, error) {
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
	if (daysAgo+hour)%oneHourInSoManyBusy != 0 {
		return nil
	}
	return h.sendSingles(ctx, 2+h.random.IntN(singlesInABusyHour))
}

func (h *history) launch(ctx context.Context, plan plannedCampaign) error {
	campaign, err := h.draft(ctx, plan)
	if err == nil {
		err = h.api.Do(ctx, "POST "+campaign+"/launch", nil)
	}
	if err != nil {
		return err
	}
	return until(ctx, func() (bool, error) {
		latest, err := client.Call[client.Campaign](ctx, h.api, "GET "+campaign, nil)
		return latest.Ended(), err
	})
}

// sendSingles goes round the API, whose audit log they would crowd.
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
	return until(ctx, func() (bool, error) {
		for ; len(sent) > 0; sent = sent[1:] {
			m, err := h.node.Delivery.Messages.Get(ctx, h.shop.ID, sent[0])
			if err != nil || m.State == messaging.Pending.String() || m.State == messaging.Sending.String() {
				return false, err
			}
		}
		return true, nil
	})
}

// until asks far more often than send's poll does, since the demo waits a hundred times.
func until(ctx context.Context, done func() (bool, error)) error {
	for ; ctx.Err() == nil; time.Sleep(2 * time.Millisecond) {
		if ended, err := done(); ended || err != nil {
			return err
		}
	}
	return ctx.Err()
}
