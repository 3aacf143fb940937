// Package statistics sums up the ledger by time, channel, campaign and merchant. It reads one snapshot of the running
// totals and never the messages, so its figures agree with each other and cost the same for a campaign of any size.
package statistics

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	maxCampaigns = 20
	maxFailures  = 100
)

var failedStates = []messaging.State{messaging.Failed, messaging.Undelivered, messaging.Unknown, messaging.Suppressed}

// Service reads statistics. It leaves the names of campaigns and merchants to the caller.
type Service struct{ ledger *ledger.Ledger }

// New returns the service.
func New(ledger *ledger.Ledger) *Service { return &Service{ledger: ledger} }

// OfAll sums up every merchant, for the platform's administrator.
func (s *Service) OfAll(ctx context.Context, timezone string, period Period) (Statistics, error) {
	return s.read(ctx, store.AllMerchants, timezone, period)
}

// Of sums up one merchant.
func (s *Service) Of(ctx context.Context, merchant ident.Merchant, timezone string, period Period) (Statistics, error) {
	if merchant == store.AllMerchants { // A caller who has no merchant must not get everyone's.
		merchant = ident.Nothing
	}
	return s.read(ctx, merchant, timezone, period)
}

func (s *Service) read(ctx context.Context, merchant ident.Merchant, timezone string, period Period) (all Statistics, err error) {
	days, err := period.calendar(timezone, s.ledger.Now())
	if err != nil {
		return all, err
	}
	all = Statistics{From: days.From, To: days.To, By: days.By, Timezone: timezone, Series: make([]TimedFigures, len(days.starts))}
	err = s.ledger.DB.Snapshot(ctx, func(q db.Querier) error {
		if err := all.addMessages(ctx, q, merchant, days); err != nil {
			return fmt.Errorf("read the totals: %w", err)
		}
		names, err := store.ChannelNames(ctx, q, xslices.Map(all.Channels, func(c NamedFigures) ident.ID { return c.ID }))
		if err != nil {
			return fmt.Errorf("read the channels' names: %w", err)
		}
		for i, named := range all.Channels {
			all.Channels[i].Name = names[named.ID]
		}
		hours, err := store.OptOuts(ctx, q, merchant, days.first, days.last)
		for _, hour := range hours {
			all.Totals.OptOuts += hour.OptOuts
			all.Series[days.bucketOf[hour.Hour]].OptOuts += hour.OptOuts
		}
		return err
	})
	all.Totals.computeRates()
	for i, start := range days.starts {
		all.Series[i].At = start
		all.Series[i].computeRates()
	}
	return all, err
}

func (all *Statistics) addMessages(ctx context.Context, q db.Querier, merchant ident.Merchant, days calendar) error {
	channels, campaigns, merchants, failures := group{}, group{}, group{}, map[FailureCount]int64{}
	add := func(total *store.HourlyTotal) {
		all.Totals.add(total)
		all.Series[days.bucketOf[total.Hour]].add(total)
		channels.add(total.Channel, total)
		campaigns.add(total.Campaign, total)
		merchants.add(ident.ID(total.Merchant), total)
		if slices.Contains(failedStates, total.State) {
			failures[FailureCount{State: total.State.String(), Reason: total.Reason, Code: total.Code}] += total.Messages
		}
	}
	err := errors.Join(store.EachTotal(ctx, q, merchant, days.first, days.last, add), store.EachArchivedTotal(ctx, q, merchant, days.first, days.last, add))
	all.Channels = channels.sorted(busiest)
	all.Merchants = merchants.sorted(busiest)
	all.Failures = largest(failures)
	all.Campaigns = campaigns.sorted(newest)[:min(len(campaigns), maxCampaigns)]
	return err
}

// group holds the figures of channels, campaigns or merchants, by ID.
type group map[ident.ID]*NamedFigures

func (g group) add(id ident.ID, total *store.HourlyTotal) {
	if id == 0 {
		return
	}
	if g[id] == nil {
		g[id] = &NamedFigures{ID: id, Merchant: total.Merchant}
	}
	g[id].add(total)
}

func (g group) sorted(order func(a, b NamedFigures) int) []NamedFigures {
	all := make([]NamedFigures, 0, len(g))
	for _, named := range g {
		named.computeRates()
		all = append(all, *named)
	}
	slices.SortFunc(all, order)
	return all
}

func newest(a, b NamedFigures) int { return cmp.Compare(b.ID, a.ID) }

func busiest(a, b NamedFigures) int {
	return cmp.Or(cmp.Compare(b.Counts.Audience, a.Counts.Audience), newest(a, b))
}

func largest(failures map[FailureCount]int64) []FailureCount {
	all := make([]FailureCount, 0, len(failures))
	for failure, messages := range failures {
		failure.Messages = messages
		all = append(all, failure)
	}
	slices.SortFunc(all, func(a, b FailureCount) int {
		return cmp.Or(cmp.Compare(b.Messages, a.Messages), cmp.Compare(a.State, b.State), cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Code, b.Code))
	})
	return all[:min(len(all), maxFailures)]
}
