package ticket

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// issue releases the tickets that this node no longer needs, and publishes those that are new or due again.
func (s *Service) issue(ctx context.Context) (bool, error) {
	now := time.Now()
	sendable := s.dispatcher.Sendable()
	unclaimed, err := store.UnclaimedRanges(ctx, s.db, slices.Concat(sendable, s.heldBatches()))
	if err != nil {
		return false, fmt.Errorf("list unclaimed ranges: %w", err)
	}
	needed := neededTickets(unclaimed)
	s.release(needed, now)
	maps.DeleteFunc(needed, func(t store.Ticket, _ bool) bool { return !slices.Contains(sendable, t.Batch) })
	toPublish, err := s.record(ctx, needed, slices.Concat(sendable, s.issuedFor), now)
	if err != nil {
		return false, fmt.Errorf("record tickets: %w", err)
	}
	s.issuedFor = sendable
	if len(toPublish) == 0 {
		return false, nil
	}
	traces := map[ident.ID]string{}
	for _, campaign := range unclaimed {
		traces[campaign.Batch] = campaign.TraceID
	}
	traceOf := func(t store.Ticket) string { return traces[t.Batch] }
	if err := Topic.PublishEach(ctx, s.queue, traceOf, toPublish...); err != nil {
		// This node keeps the tickets, so that sending goes on. They are published again when their rows are due.
		s.log.DebugContext(ctx, "tickets were not confirmed", "error", err)
		for _, t := range toPublish {
			s.acquire(t)
		}
	}
	return false, nil
}

// neededTickets returns the next few tickets of each campaign. They start at fixed seqs, so all nodes agree on them.
func neededTickets(unclaimed []store.Unclaimed) map[store.Ticket]bool {
	needed := map[store.Ticket]bool{}
	for _, campaign := range unclaimed {
		first := (campaign.First-1)/rangeSize*rangeSize + 1
		for range ticketsAhead {
			if first > max(campaign.Last, 1) {
				break
			}
			needed[store.Ticket{Batch: campaign.Batch, First: first, Last: first + rangeSize - 1}] = true
			first += rangeSize
		}
	}
	return needed
}

// record makes some batches' rows in the table of tickets match what is needed, and returns the tickets that this node is
// to publish. It also deletes the rows that no node has published for a long time.
func (s *Service) record(ctx context.Context, needed map[store.Ticket]bool, batches []ident.ID, now time.Time) (toPublish []store.Ticket, err error) {
	if len(batches) == 0 {
		return nil, nil
	}
	issued, err := store.Tickets(ctx, s.db)
	if err != nil {
		return nil, err
	}
	var changed []store.Ticket
	for t := range needed {
		if !issued[t].After(now) {
			changed = append(changed, t)
		}
	}
	for t, again := range issued {
		if !needed[t] && (slices.Contains(batches, t.Batch) || now.Sub(again) > holdTTL) {
			changed = append(changed, t)
		}
	}
	if len(changed) == 0 {
		return nil, nil
	}
	// All nodes write the rows in one order, so that they do not deadlock.
	slices.SortFunc(changed, func(a, b store.Ticket) int {
		return cmp.Or(cmp.Compare(a.Batch, b.Batch), cmp.Compare(a.First, b.First))
	})
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		toPublish = nil
		for _, t := range changed {
			if !needed[t] {
				if err := store.DeleteTicket(ctx, tx, t); err != nil {
					return err
				}
				continue
			}
			won, err := store.IssueTicket(ctx, tx, t, now, now.Add(republishInterval))
			if err != nil {
				return err
			}
			if won {
				toPublish = append(toPublish, t)
			}
		}
		return nil
	})
	return toPublish, err
}
