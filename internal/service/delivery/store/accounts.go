package store

import (
	"context"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

const (
	// AllMerchants stands for every merchant in a hold.
	AllMerchants ident.Merchant = 0
	// Platform is the owner of the shared channels. It has an account only so that it can be locked.
	Platform ident.Merchant = 0
)

// Account is the merchant's row that every ledger transaction locks and reads.
type Account struct {
	Merchant ident.Merchant
	Settings policy.Settings
	// Subscribers lists the webhook channels that subscribe to each event.
	Subscribers map[messaging.Event][]ident.ID
	// Erasing has the digests of the numbers whose erasure has begun and not ended.
	Erasing [][]byte
	Meters
}

// Meters is the part of an account that sending changes.
type Meters struct {
	Wallet
	Quota policy.Quota
}

// Wallet divides a merchant's top-ups into what is free, reserved and spent. It also represents a change in those.
type Wallet struct{ Balance, Reserved, Spent money.Amount }

// Add applies a change.
func (w *Wallet) Add(change Wallet) {
	w.Balance += change.Balance
	w.Reserved += change.Reserved
	w.Spent += change.Spent
}

func accountFields(a *Account) []any {
	return []any{
		&a.Merchant, db.JSON(&a.Settings), db.JSON(&a.Subscribers), &a.Balance, &a.Reserved, &a.Spent,
		&a.Quota.Daily, db.Time(&a.Quota.Day), &a.Quota.Used, db.JSON(&a.Erasing),
	}
}

var (
	accountColumns = []string{"merchant_id", "rules", "subscribers", "balance", "reserved", "spent", "daily_quota", "quota_day", "quota_used", "erasing"}
	selectAccount  = "SELECT " + joined(accountColumns) + " FROM accounts WHERE merchant_id = ?"
)

// LockAccount reads a merchant's account, or returns db.ErrNoRows. It keeps every other writer from the merchant's
// messages and money until the commit.
func LockAccount(ctx context.Context, tx *db.Tx, merchant ident.Merchant) (Account, error) {
	return db.One(ctx, tx, accountFields, selectAccount+tx.ForUpdate(), merchant)
}

// AddAccount creates a merchant's account, unless it has one.
func AddAccount(ctx context.Context, tx *db.Tx, merchant ident.Merchant) error {
	account := Account{Merchant: merchant, Settings: policy.Defaults()}
	return tx.QueueInsert(ctx, db.Insert{Table: "accounts", Columns: accountColumns, Keep: true}, accountFields(&account)...)
}

// GetAccount returns a merchant's account, or the defaults if it has none yet.
func GetAccount(ctx context.Context, q db.Querier, merchant ident.Merchant) (Account, error) {
	account, err := db.One(ctx, q, accountFields, selectAccount, merchant)
	if errors.Is(err, db.ErrNoRows) {
		return Account{Merchant: merchant, Settings: policy.Defaults()}, nil
	}
	return account, err
}

// SaveSettings stores a locked account's settings and subscribers.
func SaveSettings(ctx context.Context, tx *db.Tx, a *Account) error {
	if err := Wake(ctx, tx, a.Merchant); err != nil {
		return err
	}
	return tx.Queue(ctx, "UPDATE accounts SET rules = ?, subscribers = ? WHERE merchant_id = ?", db.JSON(a.Settings), db.JSON(a.Subscribers), a.Merchant)
}

// SaveErasing stores which of a locked account's numbers are being erased.
func SaveErasing(ctx context.Context, tx *db.Tx, a *Account) error {
	return tx.Queue(ctx, "UPDATE accounts SET erasing = ? WHERE merchant_id = ?", db.JSON(a.Erasing), a.Merchant)
}

// SaveMeters stores a locked account's wallet and quota.
func SaveMeters(ctx context.Context, tx *db.Tx, a *Account) error {
	return tx.Queue(ctx, "UPDATE accounts SET balance = ?, reserved = ?, spent = ?, daily_quota = ?, quota_day = ?, quota_used = ? WHERE merchant_id = ?",
		a.Balance, a.Reserved, a.Spent, a.Quota.Daily, db.Millis(a.Quota.Day), a.Quota.Used, a.Merchant)
}
