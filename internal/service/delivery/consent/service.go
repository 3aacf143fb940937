// Package consent manages what recipients and the law allow: the blacklist, customers' consent, the send window, the
// frequency caps, and erasure. Each change takes the merchant's lock, so it applies to every message that is claimed
// after the change returns.
package consent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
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

// Forget cancels a number's unsent messages, and removes it and its values from the ledger and its archive. The
// rows stay, so that every count still adds up, and an opt-out stays as a keyed hash. It is safe to repeat.
func (s *Service) Forget(ctx context.Context, merchant ident.Merchant, number phone.Number) error {
	digest := s.ledger.Digest(merchant, string(number))
	return s.ledger.Write(ctx, merchant, func(tx *ledger.Tx) error {
		if err := keepHeldOptOut(ctx, tx, merchant, number, digest); err != nil {
			return fmt.Errorf("keep a held opt-out: %w", err)
		}
		messages, err := store.MessagesTo(ctx, tx.SQL, merchant, number)
		if err != nil {
			return fmt.Errorf("list messages: %w", err)
		}
		tests, err := store.TestsShowing(ctx, tx.SQL, merchant, digest)
		if err != nil {
			return fmt.Errorf("list test messages: %w", err)
		}
		tests = slices.DeleteFunc(tests, func(m store.LogEntry) bool { return m.Recipient == string(number) })
		for _, m := range append(messages, tests...) {
			batch, err := tx.Batch(ctx, merchant, m.Batch)
			if err != nil {
				return err
			}
			if m.State == messaging.Pending && batch.State != messaging.BatchDiscarded {
				batch.Drop(&m.Message, messaging.Cancelled, messaging.Erased, "")
			}
			if err := batch.Anonymise(ctx, m.Seq); err != nil {
				return fmt.Errorf("anonymise a message: %w", err)
			}
		}
		if err := store.AnonymiseArchived(ctx, tx.SQL, merchant, number, digest); err != nil {
			return fmt.Errorf("anonymise the archive: %w", err)
		}
		if err := keepUnclearAsOptOut(ctx, tx, merchant, number); err != nil {
			return fmt.Errorf("keep an unclear reply as an opt-out: %w", err)
		}
		if err := s.keepReplyDigests(ctx, tx, merchant, number); err != nil {
			return fmt.Errorf("keep the digests of replies: %w", err)
		}
		return store.EraseNumber(ctx, tx.SQL, merchant, number, digest)
	})
}

// keepReplyDigests stores a digest of each reply, so that a provider's repeat cannot bring an erased reply back to this
// merchant or to another on its channel.
func (s *Service) keepReplyDigests(ctx context.Context, tx *ledger.Tx, merchant ident.Merchant, number phone.Number) error {
	replies, err := store.RepliesWithReference(ctx, tx.SQL, merchant, number)
	if err != nil {
		return err
	}
	for _, reply := range replies {
		if err := store.AddErasedReply(ctx, tx.SQL, s.ledger.ReplyDigest(reply), reply.ReceivedAt); err != nil {
			return err
		}
	}
	return nil
}

// keepHeldOptOut treats a held receipt that opts out as valid, since it will have no number once its wait is over.
func keepHeldOptOut(ctx context.Context, tx *ledger.Tx, merchant ident.Merchant, number phone.Number, digest []byte) error {
	if held, err := store.HasHeldOptOut(ctx, tx.SQL, merchant, string(number)); err != nil || !held {
		return err
	}
	return store.SaveErasedOptOut(ctx, tx.SQL, merchant, store.ErasedOptOut{Digest: digest, Scope: policy.BlockMarketing})
}

// keepUnclearAsOptOut treats an unclear reply as an opt-out, since nobody can review it once it is erased.
func keepUnclearAsOptOut(ctx context.Context, tx *ledger.Tx, merchant ident.Merchant, number phone.Number) error {
	waiting, err := store.WithUnclearReplies(ctx, tx.SQL, merchant, []string{string(number)})
	if err != nil || len(waiting) == 0 {
		return err
	}
	entries, err := store.BlacklistOf(ctx, tx.SQL, merchant, waiting)
	if err != nil || slices.ContainsFunc(entries, Entry.IsOptOut) {
		return err
	}
	return store.Block(ctx, tx.SQL, merchant, Entry{Phone: number, Scope: policy.BlockMarketing, Source: store.FromReply, CreatedAt: tx.Now})
}
