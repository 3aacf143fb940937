// Package consent manages what recipients and the law allow: the blacklist, customers' consent, the send window, the
// frequency caps, and erasure. Each change takes the merchant's lock, so it applies to every message that is claimed
// after the change returns.
package consent

import (
	"cmp"
	"context"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

var errNotBlocked = problem.Define(problem.NotFound, "not_blacklisted", "this number is not on the blacklist", "该号码不在黑名单中")

// Entry is a number that must not be written to.
type Entry = store.BlacklistEntry

// Service manages the blacklist and the rules for marketing.
type Service struct {
	ledger    *ledger.Ledger
	customers Customers
	budget    *memory.Budget
}

// New returns the service.
func New(l *ledger.Ledger, customers Customers, budget *memory.Budget) *Service {
	ledger.BlacklistChanged.Handle(l.Outbox, func(ctx context.Context, changed ledger.ChangedNumbers) error {
		return customers.SyncOptOuts(ctx, changed.Merchant, changed.Phones)
	})
	return &Service{ledger: l, customers: customers, budget: budget}
}

// Settings returns a merchant's rules for marketing.
func (s *Service) Settings(ctx context.Context, merchant ident.Merchant) (policy.Settings, error) {
	account, err := store.GetAccount(ctx, s.ledger.DB, merchant)
	return account.Settings, err
}

// SettingsChange says which rules to replace, and with what.
type SettingsChange struct {
	policy.Settings
	Window, Caps, Consent bool
}

// ChangeSettings replaces some rules for marketing. They also apply to messages that are already waiting.
func (s *Service) ChangeSettings(ctx context.Context, merchant ident.Merchant, change SettingsChange) (settings policy.Settings, err error) {
	if err := change.Validate(); err != nil {
		return settings, err
	}
	err = s.ledger.Write(ctx, merchant, func(tx *ledger.Tx) error {
		account := tx.Account(merchant)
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
		return store.SaveSettings(ctx, tx.SQL, account)
	})
	return settings, err
}

// Block puts a number on the blacklist, or widens its entry, and returns the resulting entry.
func (s *Service) Block(ctx context.Context, merchant ident.Merchant, number phone.Number, scope policy.Scope, reason string) (Entry, error) {
	outcomes, err := s.block(ctx, merchant, s.newEntry(number, scope, reason))
	if err != nil {
		return Entry{}, err
	}
	return outcomes[0].After, nil
}

func (s *Service) block(ctx context.Context, merchant ident.Merchant, entries ...Entry) (outcomes []ledger.BlacklistChange, err error) {
	err = s.ledger.WriteBlacklist(ctx, []ident.Merchant{merchant}, func(tx *ledger.Tx) error {
		outcomes, err = tx.Block(ctx, merchant, entries...)
		return err
	})
	return outcomes, err
}

func (s *Service) newEntry(number phone.Number, scope policy.Scope, reason string) Entry {
	return Entry{Phone: number, Scope: cmp.Or(scope, policy.BlockMarketing), Reason: reason, Source: store.FromMerchant, CreatedAt: s.ledger.Now()}
}

// Unblock takes a number off the blacklist, even one whose customer was erased.
func (s *Service) Unblock(ctx context.Context, merchant ident.Merchant, number phone.Number) error {
	return s.ledger.WriteBlacklist(ctx, []ident.Merchant{merchant}, func(tx *ledger.Tx) error {
		found, err := tx.Unblock(ctx, merchant, number)
		if err == nil && !found {
			return errNotBlocked.New()
		}
		return err
	})
}

// DeleteExpired takes the dead numbers whose entries have expired off every merchant's blacklist.
func (s *Service) DeleteExpired(ctx context.Context) (more bool, err error) {
	return store.DeleteExpiredEntries(ctx, s.ledger.DB, s.ledger.Now())
}

// Filter narrows the blacklist. A zero field matches everything.
type Filter struct {
	Phone      phone.Number
	LastDigits string
}

// Blacklist returns entries in order of phone number. An erased customer's entry is found only by its full number,
// until that number belongs to a customer again.
func (s *Service) Blacklist(ctx context.Context, merchant ident.Merchant, filter Filter, request page.Request) (page.Of[Entry], error) {
	if filter.Phone != "" {
		entries, err := s.ledger.Blacklisted(ctx, s.ledger.DB, merchant, []string{string(filter.Phone)})
		if entry, found := entries[filter.Phone]; found && strings.HasSuffix(string(filter.Phone), filter.LastDigits) {
			return page.Single(request, []Entry{entry}), err
		}
		return page.Single[Entry](request, nil), err
	}
	listed, err := page.Read(request, "", func(e Entry) phone.Number { return e.Phone }, func(after phone.Number, limit int) ([]Entry, error) {
		return store.BlacklistAfter(ctx, s.ledger.DB, merchant, filter.LastDigits, after, limit)
	})
	if err != nil {
		return listed, err
	}
	err = listed.Count(func() (int, error) { return store.CountBlacklist(ctx, s.ledger.DB, merchant, filter.LastDigits) })
	return listed, err
}
