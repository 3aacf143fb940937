// Package wallet shows a merchant's money, and takes top-ups. Every other movement of money happens in package ledger,
// in the transaction that changes a message's state. So top-ups always equal balance plus reserved plus spent.
package wallet

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// An unknown message stays reserved for this long, and is then charged.
	chargeUnknownAfter = 72 * time.Hour
	chargesPerRead     = 2000
	// chargesPerCommit is smaller, since single messages each have their own time, and so their own statements.
	chargesPerCommit = 100
)

var (
	errZeroAmount = problem.Define(problem.Invalid, "invalid_amount", "give an amount other than 0", "金额不能为 0")
	errOverdrawn  = problem.Define(problem.Conflict, "insufficient_funds", "the balance is only %s", "可用余额只有 %s")
	errWalletFull = problem.Define(problem.Conflict, "wallet_full", "a wallet cannot hold that much", "钱包金额超出上限")
	errEntered    = problem.Define(problem.Conflict, "already_entered",
		"Already entered: %s on %s, as “%s”. Nothing was added", "已录入过：%s，日期 %s，凭证号“%s”。本次未重复入账")
	errReference = problem.Define(problem.Invalid, "reference_reused",
		"Already entered with another amount: %s on %s, as “%s”. Nothing was added", "已录入过，但金额不同：%s，日期 %s，凭证号“%s”。本次未入账")
	errNoReference = problem.Define(problem.Invalid, "required", "give the payment's reference", "请填写凭证号")
)

// Service manages wallets.
type Service struct{ ledger *ledger.Ledger }

// New returns the service.
func New(ledger *ledger.Ledger) *Service { return &Service{ledger: ledger} }

// Holder is the merchant that owns a wallet.
type Holder struct {
	Merchant           ident.Merchant
	Currency, Timezone string
}

// Wallet is a merchant's money, and its daily quota.
type Wallet struct {
	Currency   string `json:"currency"`
	ToppedUp   string `json:"topped_up" doc:"The sum of the next three."`
	Balance    string `json:"balance" doc:"What a launch can draw on."`
	Reserved   string `json:"reserved" doc:"Held for messages that are pending, sending or unknown."`
	Spent      string `json:"spent" doc:"Charged, less refunded."`
	DailyQuota int64  `json:"daily_quota" doc:"The most SMS in one of the merchant's days, codes apart. 0 for no limit."`
	SentToday  int64  `json:"sent_today" doc:"How many of those have gone."`
}

// Get returns a wallet.
func (s *Service) Get(ctx context.Context, h Holder) (Wallet, error) {
	a, err := store.GetAccount(ctx, s.ledger.DB, h.Merchant)
	return Wallet{
		Currency: h.Currency, ToppedUp: (a.Balance + a.Reserved + a.Spent).In(h.Currency), Balance: a.Balance.In(h.Currency),
		Reserved: a.Reserved.In(h.Currency), Spent: a.Spent.In(h.Currency),
		DailyQuota: a.Quota.Daily, SentToday: a.Quota.On(s.ledger.Now().In(ledger.Zone(h.Timezone))).Used,
	}, err
}

// TopUp is money that a merchant has paid the platform.
type TopUp struct {
	Amount    string `json:"amount" doc:"A negative one takes back a mistake."`
	Reference string `json:"reference" minLength:"1" maxLength:"100" doc:"Such as the bank's number for the payment. The same one again, in any case or spacing, is refused."`
	Note      string `json:"note,omitempty" maxLength:"500" doc:"The merchant sees it."`
}

// TopUp adds to a balance, once for each reference.
func (s *Service) TopUp(ctx context.Context, h Holder, in TopUp) (Wallet, error) {
	amount, err := money.Parse(in.Amount)
	if err != nil {
		return Wallet{}, problem.In("amount", err)
	}
	if amount == 0 {
		return Wallet{}, errZeroAmount.New().At("amount")
	}
	err = s.ledger.Write(ctx, h.Merchant, func(tx *ledger.Tx) error {
		account := tx.Account(h.Merchant)
		if err := refuseRepeat(ctx, tx.SQL, h, in.Reference, amount); err != nil {
			return err
		}
		switch {
		case account.Balance+amount < 0:
			return errOverdrawn.New(account.Balance.In(h.Currency)).At("amount")
		case account.Balance+account.Reserved+account.Spent+amount > math.MaxInt64/2:
			return errWalletFull.New().At("amount")
		}
		account.Balance += amount
		if err := store.AddEntries(ctx, tx.SQL, h.Merchant, tx.Now, store.Entry{Kind: store.TopUp, Change: store.Wallet{Balance: amount}}); err != nil {
			return fmt.Errorf("add the billing entry: %w", err)
		}
		return store.AddToStatement(ctx, tx.SQL, h.Merchant, store.StatementLine{
			StatementKey: store.StatementKey{Day: tx.Now.In(ledger.Zone(h.Timezone)).Format(time.DateOnly), Source: ident.New()},
			Kind:         store.TopUpLine, Reference: strings.TrimSpace(in.Reference), Note: in.Note, ToppedUp: amount,
		})
	})
	if err != nil {
		return Wallet{}, err
	}
	return s.Get(ctx, h)
}

func refuseRepeat(ctx context.Context, q db.Querier, h Holder, reference string, amount money.Amount) error {
	key := referenceKey(reference)
	if key == "" {
		return errNoReference.New().At("reference")
	}
	entered, err := store.TopUps(ctx, q, h.Merchant)
	for _, earlier := range entered {
		if referenceKey(earlier.Reference) == key {
			refusal := errEntered
			if earlier.ToppedUp != amount {
				refusal = errReference
			}
			return refusal.New(earlier.ToppedUp.In(h.Currency), earlier.Day, earlier.Reference).At("reference")
		}
	}
	return err
}

// referenceKey drops what differs when a reference is typed or pasted again: case, width and spacing.
func referenceKey(reference string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, cases.Fold().String(norm.NFKC.String(reference)))
}

// SetQuota changes the daily quota, also for the messages that wait for it.
func (s *Service) SetQuota(ctx context.Context, h Holder, daily int64) (Wallet, error) {
	err := s.ledger.Write(ctx, h.Merchant, func(tx *ledger.Tx) error {
		tx.Account(h.Merchant).Quota.Daily = daily
		return nil
	})
	if err != nil {
		return Wallet{}, err
	}
	return s.Get(ctx, h)
}

// ChargeUnknowns charges one page of the messages that have been unknown for 72 hours, counted in whole hours.
func (s *Service) ChargeUnknowns(ctx context.Context) (more bool, err error) {
	before := s.ledger.Now().Add(-chargeUnknownAfter).Truncate(time.Hour)
	batches, err := store.BatchesWithUnknowns(ctx, s.ledger.DB, before)
	if err != nil || len(batches) == 0 {
		return false, err
	}
	seqs, err := store.UnknownSeqs(ctx, s.ledger.DB, batches[0].Batch, before, chargesPerRead)
	if err != nil || len(seqs) == 0 {
		return false, err
	}
	for page := range slices.Chunk(seqs, chargesPerCommit) {
		err := s.ledger.WriteBatch(ctx, batches[0].Merchant, batches[0].Batch, func(batch *ledger.Batch) error {
			messages, err := batch.Messages(ctx, page)
			for _, m := range messages {
				batch.ChargeUnknown(&m, before)
			}
			return err
		})
		if err != nil {
			return false, err
		}
	}
	return true, nil
}
