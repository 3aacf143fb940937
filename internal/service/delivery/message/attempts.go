package message

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Attempt is one try at sending a message.
type Attempt struct {
	Number    int64            `json:"number"`
	ChannelID ident.ID         `json:"channel_id"`
	At        time.Time        `json:"at"`
	Outcome   provider.Outcome `json:"outcome" enum:"sending,accepted,rejected,retry,not_taken,refused,unapproved,unknown,absent" doc:"absent comes from a lookup."`
	Code      string           `json:"code,omitempty"`
	TraceID   string           `json:"trace_id" doc:"That of the request which made the message. Its attempts are logged under it."`
}

// Attempts returns a message's attempts, oldest first.
func (s *Service) Attempts(ctx context.Context, merchant ident.Merchant, id messaging.MessageID, request page.Request) (page.Of[Attempt], error) {
	return page.Read(request, 0, func(a Attempt) int64 { return a.Number }, func(after int64, _ int) (attempts []Attempt, err error) {
		batch, m, err := find(ctx, s.ledger.DB, merchant, id)
		if err != nil {
			return nil, err
		}
		stored, err := store.Attempts(ctx, s.ledger.DB, batch, id.Seq)
		if err != nil {
			return nil, fmt.Errorf("read attempts: %w", err)
		}
		if m.Attempts > 0 && (len(stored) == 0 || stored[len(stored)-1].Number < m.Attempts) {
			stored = append(stored, store.Attempt{Number: m.Attempts, Channel: m.Channel, MarkedAt: m.At, Result: impliedResult(m.State)})
		}
		for _, a := range stored {
			if a.Number > after {
				attempts = append(attempts, Attempt{
					Number: a.Number, ChannelID: a.Channel, At: a.MarkedAt, Outcome: a.Outcome, Code: a.Code, TraceID: cmp.Or(m.TraceID, batch.TraceID),
				})
			}
		}
		return attempts, nil
	})
}

// impliedResult returns the result of a message's latest attempt when that has no row of its own.
func impliedResult(state messaging.State) provider.Result {
	if state == messaging.Sending || state == messaging.Unknown {
		return provider.Result{Outcome: provider.Outcome(state.String())}
	}
	return provider.Result{Outcome: provider.Accepted}
}
