// Package hold shows the operator what is held and why, and releases it. It stores nothing, since each service stores
// its own part of a hold.
package hold

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Hold is one hold in force.
type Hold struct {
	Cause      string         `json:"cause" enum:"operator,restore,suspension,copy,silence,overdue" doc:"With the last three, the data may be an old copy."`
	Merchant   ident.Merchant `json:"merchant_id,omitempty" doc:"Absent for all merchants."`
	Since      time.Time      `json:"since"`
	LastUsedAt time.Time      `json:"last_used_at,omitzero" required:"false" doc:"When an old copy was last served."`
}

// WaitingWork is something that an old copy may have sent already.
type WaitingWork struct {
	messaging.HeldWork
	MerchantName string `json:"merchant_name"`
}

// WaitingKey is an API key that may have been revoked since the restored backup was made.
type WaitingKey struct {
	ID           ident.ID       `json:"id"`
	Name         string         `json:"name"`
	Hint         string         `json:"hint"`
	MakerName    string         `json:"maker_name,omitempty" doc:"Absent for the command line."`
	Merchant     ident.Merchant `json:"merchant_id"`
	MerchantName string         `json:"merchant_name"`
}

// Holds is all that is held.
type Holds struct {
	Items         []Hold        `json:"items" nullable:"false"`
	JobsHeldSince time.Time     `json:"jobs_held_since,omitzero" required:"false" doc:"Set while no job runs, after a restore."`
	Work          []WaitingWork `json:"work" nullable:"false" doc:"What waits because the data may be an old copy."`
	Keys          []WaitingKey  `json:"keys" nullable:"false" doc:"The keys that wait after a restore."`
}

// Ledger is what the service needs of the delivery service.
type Ledger struct {
	Holds           func(context.Context) ([]Hold, error)                `rpc:"Holds"`
	OldCopy         func(context.Context) (messaging.OldCopyHold, error) `rpc:"OldCopy"`
	Work            func(context.Context) ([]messaging.HeldWork, error)  `rpc:"Work"`
	MarkHeldUnknown func(context.Context) error                          `rpc:"MarkHeldUnknown"`
	ReleaseOldCopy  func(context.Context) error                          `rpc:"ReleaseOldCopy"`
	Release         func(context.Context) error                          `rpc:"Release"`
}

// Campaigns is what the service needs of the campaign service. Both calls cover the campaigns older than an ID.
type Campaigns struct {
	Work           func(ctx context.Context, before ident.ID) ([]messaging.HeldWork, error) `rpc:"Work"`
	FailUnfinished func(ctx context.Context, before ident.ID) (failed int, err error)       `rpc:"FailUnfinished"`
}

// Jobs is what the service needs of the schedule service.
type Jobs struct {
	Work       func(ctx context.Context, before ident.ID) ([]messaging.HeldWork, error) `rpc:"Work"`
	SkipMissed func(ctx context.Context, before ident.ID) error                         `rpc:"SkipMissed"`
	HeldSince  func(context.Context) (time.Time, error)                                 `rpc:"HeldSince"`
	Release    func(context.Context) error                                              `rpc:"Release"`
}

// Keys is what the service needs of the customer service.
type Keys struct {
	Waiting func(context.Context) ([]WaitingKey, error) `rpc:"Waiting"`
	Revoke  func(context.Context, WaitingKey) error     `rpc:"Revoke"`
	Release func(context.Context) error                 `rpc:"Release"`
}

// Service shows and releases holds.
type Service struct {
	Ledger       Ledger
	Campaigns    Campaigns
	Jobs         Jobs
	Keys         Keys
	Digests      func(context.Context) ([]messaging.HeldWork, error)
	MerchantName func(context.Context, ident.Merchant) (string, error)
	Log          *slog.Logger
}

// List returns all that is held.
func (s *Service) List(ctx context.Context) (Holds, error) {
	all := Holds{Items: []Hold{}, Work: []WaitingWork{}, Keys: []WaitingKey{}}
	copied, work, err := s.oldCopy(ctx)
	if err != nil {
		return all, err
	}
	if copied.Before != 0 {
		all.Items = append(all.Items, Hold{Cause: copied.Cause, Since: copied.Since, LastUsedAt: copied.LastUsedAt})
	}
	names := map[ident.Merchant]string{0: ""} // The operator's own notifications have no merchant.
	for _, item := range work {
		name, known := names[item.Merchant]
		if !known {
			name, err = s.MerchantName(ctx, item.Merchant)
			if err != nil {
				return all, err
			}
			names[item.Merchant] = name
		}
		all.Work = append(all.Work, WaitingWork{item, name})
	}
	holds, err := s.Ledger.Holds(ctx)
	if err != nil {
		return all, err
	}
	keys, err := s.Keys.Waiting(ctx)
	if err != nil {
		return all, err
	}
	all.Items = append(all.Items, holds...)
	all.Keys = append(all.Keys, keys...)
	all.JobsHeldSince, err = s.Jobs.HeldSince(ctx)
	return all, err
}

// oldCopy returns the hold of an old copy, if there is one, and the work that it holds. It asks the services in the
// order in which work moves, from a job to the ledger, so that it misses none.
func (s *Service) oldCopy(ctx context.Context) (copied messaging.OldCopyHold, work []messaging.HeldWork, err error) {
	copied, err = s.Ledger.OldCopy(ctx)
	if err != nil || copied.Before == 0 {
		return copied, nil, err
	}
	for _, list := range []func(context.Context) ([]messaging.HeldWork, error){
		func(ctx context.Context) ([]messaging.HeldWork, error) { return s.Jobs.Work(ctx, copied.Before) },
		func(ctx context.Context) ([]messaging.HeldWork, error) { return s.Campaigns.Work(ctx, copied.Before) },
		s.Digests, s.Ledger.Work,
	} {
		more, err := list(ctx)
		if err != nil {
			return copied, nil, err
		}
		work = append(work, more...)
	}
	slices.SortStableFunc(work, func(a, b messaging.HeldWork) int { return cmp.Compare(a.Merchant, b.Merchant) })
	return copied, work, nil
}

// LiftIfIdle ends an old copy's hold if no work waits, since there is then nothing to decide. The hold of a known copy
// stays, because its drafts may have been sent and it lacks the opt-outs made since.
func (s *Service) LiftIfIdle(ctx context.Context) error {
	copied, work, err := s.oldCopy(ctx)
	if err != nil || copied.Before == 0 || copied.Cause == messaging.Copied || len(work) > 0 {
		return err
	}
	if err := s.Ledger.ReleaseOldCopy(ctx); err != nil {
		return err
	}
	s.Log.InfoContext(ctx, "no work is unfinished or scheduled, so nothing waits")
	return nil
}
