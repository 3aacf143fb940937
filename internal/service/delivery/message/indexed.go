package message

import (
	"context"
	"fmt"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/logindex"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// candidates returns the next messages that match the filter, except for its text. It asks the search index first, and
// reads from the ledger the batches in which the index is behind, or everything if the index gives no answer.
func (s *search) candidates(ctx context.Context, after store.LogPosition, limit int) ([]store.LogEntry, error) {
	indexed, answered, err := s.fromIndex(ctx, after, limit)
	if err != nil {
		return nil, fmt.Errorf("search the index: %w", err)
	}
	remaining := s.filter
	switch {
	case !answered:
		s.index = nil
	case len(s.index.Behind) == 0:
		return indexed, nil
	default:
		remaining.Batches = s.index.Behind
	}
	found, err := s.fromLedger(ctx, remaining, after, limit)
	if err != nil {
		return nil, fmt.Errorf("search the ledger: %w", err)
	}
	return store.FirstInLog(append(found, indexed...), limit), nil
}

// fromIndex takes only IDs from the index, and reads their messages from the ledger. It discards the index's answer
// unless every one of those messages still matches the filter.
func (s *search) fromIndex(ctx context.Context, after store.LogPosition, limit int) (found []store.LogEntry, answered bool, err error) {
	if s.index == nil || s.filter.LastDigits != "" {
		return nil, false, nil
	}
	query := s.query()
	if s.filter.Campaign != 0 {
		batches, err := store.CampaignBatches(ctx, s.q, s.merchant, s.filter)
		if err != nil || len(batches) != 1 || slices.Contains(s.index.Behind, batches[0].ID) {
			return nil, false, err
		}
		query.Is("batch", batches[0].ID.String())
		query.MayHold("values", s.filter.RequiredSubstring(&batches[0]))
	}
	ids, answered := s.index.Search(ctx, query, []int64{after.Stamp, after.Seq}, limit)
	if !answered {
		return nil, false, nil
	}
	found, err = store.LogAt(ctx, s.q, s.merchant, s.filter, xslices.Map(ids, messaging.ParseMessageID))
	if err != nil || len(found) != len(ids) {
		return nil, false, err
	}
	return store.FirstInLog(found, limit), true, nil
}

func (s *search) query() (query logindex.Query) {
	f := s.filter
	query.Is("log", logOf(s.merchant, f.Staff))
	query.IsNone("batch", xslices.Map(s.index.Behind, ident.ID.String))
	query.Is("phone", string(f.Phone))
	query.Is("reason", string(f.Reason))
	if f.State != 0 {
		query.Is("state", f.State.String())
	}
	if f.Channel != 0 {
		query.Is("channel", f.Channel.String())
	}
	query.AtLeast("at", db.Millis(f.From))
	query.Below("at", db.Millis(f.To))
	return query
}
