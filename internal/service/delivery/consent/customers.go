package consent

import (
	"context"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/contract/optin"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Customers is what this service needs of the customer service, which stores each customer's consent.
type Customers struct {
	// SyncOptOuts records the opt-outs that some numbers have gained or lost in their customers' histories.
	SyncOptOuts func(context.Context, ident.Merchant, []phone.Number) error `rpc:"SyncOptOuts"`
	// History returns a number's changes of consent, newest first.
	History func(context.Context, ident.Merchant, phone.Number) ([]optin.ConsentEntry, error) `rpc:"History"`
	// Upgrade sends this service a page of the consents from before an upgrade, and reports whether more may be left.
	Upgrade func(context.Context) (more bool, err error) `rpc:"Upgrade"`
}

// ApplyUpdates stores the customer service's updates for up to a few thousand numbers. It returns their opt-outs, and
// the refusals that erasures have left. It is safe to repeat.
func (s *Service) ApplyUpdates(ctx context.Context, merchant ident.Merchant, updates []optin.Update) (result optin.UpdateResult, err error) {
	phones := xslices.Map(updates, func(u optin.Update) string { return string(u.Phone) })
	err = s.ledger.Write(ctx, merchant, func(tx *ledger.Tx) error {
		if err := saveNewer(ctx, tx, merchant, phones, updates); err != nil {
			return fmt.Errorf("save consent statuses: %w", err)
		}
		result.Refusals, err = s.updateErasedRefusals(ctx, tx, merchant, updates)
		if err != nil {
			return fmt.Errorf("update erased refusals: %w", err)
		}
		entries, err := s.ledger.Blacklisted(ctx, tx.SQL, merchant, phones)
		if err != nil {
			return fmt.Errorf("read the blacklist: %w", err)
		}
		var additions []Entry
		for _, u := range updates {
			if u.OptOut {
				additions = append(additions, Entry{Phone: u.Phone, Scope: policy.BlockMarketing, Source: store.FromImport, CreatedAt: tx.Now})
			} else if u.Customer && entries[u.Phone].Source == store.FromErased { // The number is known again, so the list can show it.
				additions = append(additions, entries[u.Phone])
			}
		}
		outcomes, err := tx.BlockWithoutEvent(ctx, merchant, additions...)
		if err != nil {
			return fmt.Errorf("block numbers: %w", err)
		}
		for _, outcome := range outcomes {
			entries[outcome.After.Phone] = outcome.After
		}
		result.OptOuts = nil
		for _, entry := range entries {
			if entry.IsOptOut() {
				result.OptOuts = append(result.OptOuts, optOutOf(entry))
			}
		}
		return nil
	})
	return result, err
}

// updateErasedRefusals saves and deletes the refusals of erased customers. It returns the refusals whose numbers belong
// to a customer again.
func (s *Service) updateErasedRefusals(ctx context.Context, tx *ledger.Tx, merchant ident.Merchant, updates []optin.Update) (returned []optin.ErasedRefusal, err error) {
	for _, u := range updates {
		if u.Erased != nil {
			err = store.SaveErasedRefusal(ctx, tx.SQL, merchant, store.ErasedRefusal{Digest: s.ledger.Digest(merchant, string(u.Phone)), ErasedRefusal: *u.Erased})
		} else if u.Restored != 0 {
			err = store.DeleteErasedRefusal(ctx, tx.SQL, merchant, s.ledger.Digest(merchant, string(u.Phone)), u.Restored)
		}
		if err != nil {
			return nil, err
		}
	}
	refusals, err := s.ledger.ErasedRefusals(ctx, tx.SQL, merchant, len(updates), func(i int) string { return string(updates[i].Phone) })
	for i, refusal := range refusals {
		if updates[i].Customer {
			returned = append(returned, refusal)
		}
	}
	return returned, err
}

func optOutOf(entry Entry) optin.OptOut {
	optOut := optin.OptOut{Phone: entry.Phone, Source: entry.Source}
	if entry.Source != store.FromErased && entry.Source != store.FromImport { // Neither says when the person asked.
		optOut.At = entry.CreatedAt
	}
	return optOut
}

// saveNewer stores the consent statuses that are newer than the stored ones.
func saveNewer(ctx context.Context, tx *ledger.Tx, merchant ident.Merchant, phones []string, updates []optin.Update) error {
	stored, err := store.ConsentStatuses(ctx, tx.SQL, merchant, phones)
	if err != nil {
		return err
	}
	revisions := make(map[phone.Number]ident.ID, len(stored))
	for _, s := range stored {
		revisions[s.Phone] = s.Revision
	}
	var newer []optin.Update
	for _, u := range updates {
		// An erasure applies whatever its node's clock says. If the number belongs to a customer again, the caller
		// sends another update next.
		if revision, known := revisions[u.Phone]; (u.Revision > revision || !u.Customer) && (known || u.Status != optin.Unrecorded) {
			newer = append(newer, u)
		}
	}
	return store.SaveConsentStatuses(ctx, tx.SQL, merchant, newer)
}
