// Package consent keeps what recipients and the law allow: the blacklist, the send window, the caps, and erasure. Each
// change takes the merchant's lock, so it applies to every message marked after it is answered.
package consent

import (
	"cmp"
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/delivery/books"
	"github.com/hongyan-sms/hongyan/internal/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/ledger"
	"github.com/hongyan-sms/hongyan/internal/page"
	"github.com/hongyan-sms/hongyan/internal/phone"
	"github.com/hongyan-sms/hongyan/internal/problem"
)

var errNotBlocked = problem.Define(problem.NotFound, "not_blacklisted", "this number is not on the blacklist", "该号码不在黑名单中")

// Entry is a number that must not be written to.
type Entry = store.BlacklistEntry

// Service keeps consent.
type Service struct{ keeper *books.Keeper }

// New returns the service.
func New(keeper *books.Keeper) *Service { return &Service{keeper: keeper} }

// Settings returns a merchant's rules for marketing.
func (s *Service) Settings(ctx context.Context, merchant ident.Merchant) (policy.Settings, error) {
	account, err := store.GetAccount(ctx, s.keeper.DB, merchant)
	return account.Settings, err
}

// SettingsChange says which rules to replace, and with what.
type SettingsChange struct {
	policy.Settings
	Window, Caps, Consent bool
}

// ChangeSettings also applies to messages that are already waiting.
func (s *Service) ChangeSettings(ctx context.Context, merchant ident.Merchant, change SettingsChange) (settings policy.Settings, err error) {
	if err := change.Check(); err != nil {
		return settings, err
	}
	err = s.keeper.Write(ctx, merchant, func(b *books.Books) error {
		account := b.Account(merchant)
		settings = account.Settings
		if change.Window {
			settings.SendWindow = change.SendWindow
		}
		if change.Caps {
			settings.MarketingCaps = append([]policy.MarketingCap{}, change.MarketingCaps...)
		}
		if change.Consent {
			settings.RequireConsent = change.RequireConsent
		}
		account.Settings = settings
		return store.SaveSettings(ctx, b.Tx, account)
	})
	return settings, err
}

// Block puts a number on the blacklist, or replaces its entry.
func (s *Service) Block(ctx context.Context, merchant ident.Merchant, number phone.Number, scope policy.Scope, reason string) (Entry, error) {
	entry := s.newEntry(number, scope, reason)
	return entry, s.keeper.Write(ctx, merchant, func(b *books.Books) error { return store.Block(ctx, b.Tx, merchant, entry) })
}

func (s *Service) newEntry(number phone.Number, scope policy.Scope, reason string) Entry {
	return Entry{Phone: number, Scope: cmp.Or(scope, policy.BlockMarketing), Reason: reason, Source: store.FromMerchant, CreatedAt: s.keeper.Now()}
}

// Unblock takes a number off the blacklist, even one whose customer was erased.
func (s *Service) Unblock(ctx context.Context, merchant ident.Merchant, number phone.Number) error {
	return s.keeper.Write(ctx, merchant, func(b *books.Books) error {
		found, err := store.Unblock(ctx, b.Tx, merchant, number, s.keeper.Digest(merchant, string(number)))
		if err == nil && !found {
			return errNotBlocked.New()
		}
		return err
	})
}

// Blacklist returns entries by phone, or only the one for a number.
func (s *Service) Blacklist(ctx context.Context, merchant ident.Merchant, only phone.Number, request page.Request) (page.Of[Entry], error) {
	return page.Read(request, "", func(e Entry) phone.Number { return e.Phone }, func(after phone.Number, limit int) ([]Entry, error) {
		return store.Blacklist(ctx, s.keeper.DB, merchant, only, after, limit)
	})
}

// Forget cancels a number's unsent messages, and removes it and its values from the ledger and its archive. The
// rows stay, so that every count still adds up, and an opt-out stays as a keyed hash. It is safe to repeat.
func (s *Service) Forget(ctx context.Context, merchant ident.Merchant, number phone.Number) error {
	digest := s.keeper.Digest(merchant, string(number))
	return s.keeper.Write(ctx, merchant, func(b *books.Books) error {
		messages, err := store.MessagesTo(ctx, b.Tx, merchant, number)
		if err != nil {
			return err
		}
		tests, err := store.TestsShowing(ctx, b.Tx, merchant, digest)
		if err != nil {
			return err
		}
		tests = slices.DeleteFunc(tests, func(m store.Logged) bool { return m.Recipient == string(number) })
		for _, m := range append(messages, tests...) {
			batch, err := b.Batch(ctx, merchant, m.Batch)
			if err != nil {
				return err
			}
			if m.State == ledger.Pending && batch.State != ledger.BatchDiscarded {
				batch.Drop(&m.Message, ledger.Cancelled, ledger.Erased, "")
			}
			if err := batch.Anonymise(ctx, m.Seq); err != nil {
				return err
			}
		}
		if err := store.AnonymiseArchived(ctx, b.Tx, merchant, number, digest); err != nil {
			return err
		}
		return store.ForgetNumber(ctx, b.Tx, merchant, number, digest)
	})
}
