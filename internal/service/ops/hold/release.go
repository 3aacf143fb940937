package hold

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

var errNotWaiting = problem.Define(problem.Invalid, "key_not_waiting",
	"a key that was to be revoked is not among those that wait, so nothing was released", "要吊销的密钥不在等待列表中，因此未解除任何暂停")

// Release is the operator's decision.
type Release struct {
	SkipUnfinished bool       `json:"skip_unfinished,omitempty" doc:"Send none of an old copy's unfinished messages. They become unknown, as after a restore."`
	RevokeKeys     []ident.ID `json:"revoke_key_ids,omitempty" maxItems:"10000" doc:"Waiting keys that must not work again."`
}

// Released is what a release has let go.
type Released struct {
	Work []WaitingWork `json:"work" nullable:"false"`
	Keys []WaitingKey  `json:"keys" nullable:"false" doc:"The keys that work again."`
}

// Release lifts the holds that cover all merchants. Holds on a single merchant stay. It is safe to repeat.
func (s *Service) Release(ctx context.Context, decision Release) (Released, error) {
	held, err := s.List(ctx)
	if err != nil {
		return Released{}, err
	}
	released := Released{Work: held.Work, Keys: []WaitingKey{}}
	revoked := []WaitingKey{}
	for _, key := range held.Keys {
		if slices.Contains(decision.RevokeKeys, key.ID) {
			revoked = append(revoked, key)
		} else {
			released.Keys = append(released.Keys, key)
		}
	}
	if len(revoked) < len(slices.Compact(slices.Sorted(slices.Values(decision.RevokeKeys)))) {
		return Released{}, errNotWaiting.New().At("revoke_key_ids")
	}
	for _, key := range revoked {
		if err := s.Keys.Revoke(ctx, key); err != nil {
			return Released{}, err
		}
	}
	if decision.SkipUnfinished {
		if err := s.skipUnfinished(ctx); err != nil {
			return Released{}, err
		}
	}
	for _, release := range []func(context.Context) error{s.Keys.Release, s.Ledger.ReleaseOldCopy, s.Ledger.Release, s.Jobs.Release} {
		if err := release(ctx); err != nil {
			return Released{}, err
		}
	}
	return released, nil
}

// skipUnfinished gives up an old copy's unfinished work. It begins with the jobs and the campaigns, so that no launch
// adds messages to the ledger afterwards.
func (s *Service) skipUnfinished(ctx context.Context) error {
	copied, err := s.Ledger.OldCopy(ctx)
	if err != nil || copied.Before == 0 {
		return err
	}
	if err := s.Jobs.SkipMissed(ctx, copied.Before); err != nil {
		return err
	}
	if _, err := s.Campaigns.FailUnfinished(ctx, copied.Before); err != nil {
		return err
	}
	return s.Ledger.MarkHeldUnknown(ctx)
}
