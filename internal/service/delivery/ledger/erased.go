package ledger

import (
	"context"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/contract/optin"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// erasedCheckReads returns functions that add to the candidates' Checks the opt-outs and refusals that erasures have left
// as digests.
func (l *Ledger) erasedCheckReads(ctx context.Context, q db.Querier, merchant ident.Merchant, candidates []store.Candidate) []func() error {
	recipient := func(i int) string { return candidates[i].Recipient }
	optOuts := func() error {
		scopes, err := l.erasedOptOuts(ctx, q, merchant, len(candidates), recipient)
		if err != nil {
			return fmt.Errorf("read erased opt-outs: %w", err)
		}
		for i, scope := range scopes {
			if checks := &candidates[i].Checks; checks.Blocked != policy.BlockAll {
				checks.Blocked = scope
				checks.OnlyDeadNumber = false
			}
		}
		return nil
	}
	refusals := func() error {
		found, err := l.ErasedRefusals(ctx, q, merchant, len(candidates), recipient)
		if err != nil {
			return fmt.Errorf("read erased refusals: %w", err)
		}
		for i := range found {
			candidates[i].Checks.Consent = optin.Refused
		}
		return nil
	}
	return []func() error{optOuts, refusals}
}

// erasedOptOuts looks up count recipients among the opt-outs of erased customers, and returns the scopes that it finds
// by the recipient's index.
func (l *Ledger) erasedOptOuts(ctx context.Context, q db.Querier, merchant ident.Merchant, count int, recipient func(int) string) (map[int]policy.Scope, error) {
	if some, err := store.HasErasedOptOuts(ctx, q, merchant); err != nil || !some {
		return nil, err
	}
	digests := make([][]byte, count)
	for i := range digests {
		digests[i] = l.Digest(merchant, recipient(i))
	}
	entries, err := store.ErasedOptOuts(ctx, q, merchant, digests)
	if err != nil {
		return nil, err
	}
	scopes := make(map[string]policy.Scope, len(entries))
	for _, entry := range entries {
		scopes[string(entry.Digest)] = entry.Scope
	}
	found := map[int]policy.Scope{}
	for i, digest := range digests {
		if scope, erased := scopes[string(digest)]; erased {
			found[i] = scope
		}
	}
	return found, nil
}

// ErasedRefusals looks up count recipients among the refusals of consent that were kept when customers were erased, and
// returns the refusals that it finds by the recipient's index.
func (l *Ledger) ErasedRefusals(ctx context.Context, q db.Querier, merchant ident.Merchant, count int, recipient func(int) string) (map[int]optin.ErasedRefusal, error) {
	if some, err := store.HasErasedRefusals(ctx, q, merchant); err != nil || !some {
		return nil, err
	}
	digests := make([][]byte, count)
	indexes := make(map[string][]int, count)
	for i := range digests {
		digests[i] = l.Digest(merchant, recipient(i))
		indexes[string(digests[i])] = append(indexes[string(digests[i])], i)
	}
	stored, err := store.ErasedRefusals(ctx, q, merchant, digests)
	if err != nil {
		return nil, err
	}
	found := map[int]optin.ErasedRefusal{}
	for _, refusal := range stored {
		for _, i := range indexes[string(refusal.Digest)] {
			refusal.Phone = phone.Number(recipient(i))
			found[i] = refusal.ErasedRefusal
		}
	}
	return found, nil
}
