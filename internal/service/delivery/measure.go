package delivery

import (
	"context"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Meter is told what this node does, once for each commit or call. Kinds are those of channels.
type Meter interface {
	RecordMessages(kind string, state messaging.State, messages int)
	RecordCall(kind, outcome string, took time.Duration)
}

// Measure sets a meter. Call it before Run.
func (s *Service) Measure(meter Meter) {
	s.Dispatcher.OnCall = meter.RecordCall
	var kinds sync.Map // A channel's kind never changes.
	s.ledger.OnOutcome = func(ctx context.Context, arrival ledger.OutcomeCount) {
		kind, known := kinds.Load(arrival.Channel)
		if !known && arrival.Channel != 0 {
			if c, err := store.GetChannel(context.WithoutCancel(ctx), s.ledger.DB, arrival.Merchant, arrival.Channel); err == nil {
				kind, _ = kinds.LoadOrStore(c.ID, c.Kind)
			}
		}
		name, _ := kind.(string)
		meter.RecordMessages(name, arrival.State, arrival.Messages)
	}
}

// Gauges reads the running totals and the channels, and no message.
func (s *Service) Gauges(ctx context.Context) (gauges messaging.Gauges, err error) {
	if gauges.Backlog, err = store.Backlog(ctx, s.ledger.DB); err != nil {
		return gauges, err
	}
	if gauges.Unknown, err = store.OpenUnknowns(ctx, s.ledger.DB); err != nil {
		return gauges, err
	}
	failing, err := store.FailingChannels(ctx, s.ledger.DB, s.ledger.Now())
	gauges.FailingShared, gauges.FailingOwn = map[string]int64{}, map[string]int64{}
	for _, c := range failing {
		switch {
		case c.FailureCode == "slow" || c.Deleted:
		case c.Shared():
			gauges.FailingShared[c.Kind]++
		default:
			gauges.FailingOwn[c.Kind]++
		}
	}
	return gauges, err
}
