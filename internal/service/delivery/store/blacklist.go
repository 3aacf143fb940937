package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/optin"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

// BlacklistEntry is a number that must not be written to.
type BlacklistEntry struct {
	Phone     phone.Number `json:"phone"`
	Scope     policy.Scope `json:"scope" enum:"marketing,all"`
	Reason    string       `json:"reason"`
	Source    string       `json:"source" enum:"merchant,reply,provider,import,erased,dead" doc:"reply is an opt-out by SMS, provider one that a provider reported, import one in a customer's data, and erased one that outlived its customer. dead is a number that is repeatedly out of service."`
	CreatedAt time.Time    `json:"created_at" doc:"An erased entry has lost its own, and has the time when its number was next seen."`
	ExpiresAt time.Time    `json:"rests_until,omitzero" required:"false" doc:"When a dead number leaves the list, and is tried again. Every other entry stays until it is removed."`
	// Basis is set while the entry rests only on a provider's code, which may yet be distrusted.
	Basis string `json:"-"`
}

// IsOptOut reports whether the entry exists, and is for any reason other than a dead number.
func (e BlacklistEntry) IsOptOut() bool { return e.Phone != "" && e.Source != FromDeadNumber }

// The sources of an entry.
const (
	FromMerchant   = "merchant"
	FromReply      = "reply"
	FromProvider   = "provider"
	FromImport     = "import"
	FromErased     = optin.FromErased
	FromDeadNumber = "dead"
)

var blacklistColumns = []string{"merchant_id", "phone", "scope", "reason", "source", "created_at", "rests_until", "basis"}

var selectEntry = "SELECT " + joined(blacklistColumns[1:]) + " FROM blacklist WHERE merchant_id = ? AND "

func entryFields(e *BlacklistEntry) []any {
	return []any{&e.Phone, &e.Scope, &e.Reason, &e.Source, db.Time(&e.CreatedAt), db.Time(&e.ExpiresAt), &e.Basis}
}

// Block stores entries, and replaces those that their numbers already have.
func Block(ctx context.Context, tx *db.Tx, merchant ident.Merchant, entries ...BlacklistEntry) error {
	var rows []any
	for _, e := range entries {
		rows = append(rows, merchant, e.Phone, e.Scope, e.Reason, e.Source, db.Millis(e.CreatedAt), db.Millis(e.ExpiresAt), e.Basis)
	}
	return tx.QueueInsert(ctx, db.Insert{Table: "blacklist", Columns: blacklistColumns, Replace: blacklistColumns[2:]}, rows...)
}

// Unblock removes a number's entry and its erased opt-out, and reports whether either existed.
func Unblock(ctx context.Context, tx *db.Tx, merchant ident.Merchant, number phone.Number, digest []byte) (bool, error) {
	plain, err := tx.Exec(ctx, "DELETE FROM blacklist WHERE merchant_id = ? AND phone = ?", merchant, number)
	if err != nil {
		return false, err
	}
	hashed, err := tx.Exec(ctx, "DELETE FROM erased_opt_outs WHERE merchant_id = ? AND digest = ?", merchant, digest)
	return plain+hashed > 0, err
}

// DeleteExpiredEntries removes one page of expired blacklist entries of all merchants, and reports whether more may be
// left.
func DeleteExpiredEntries(ctx context.Context, database *db.DB, now time.Time) (more bool, err error) {
	const (
		fromExpired = " FROM blacklist WHERE rests_until BETWEEN 1 AND ?"
		pageSize    = 100
	)
	type key struct {
		merchant ident.Merchant
		number   phone.Number
	}
	expired, err := db.All(ctx, database, func(k *key) []any { return []any{&k.merchant, &k.number} },
		"SELECT merchant_id, phone"+fromExpired+" LIMIT ?", db.Millis(now), pageSize)
	if err != nil || len(expired) == 0 {
		return false, err
	}
	return len(expired) == pageSize, database.Write(ctx, func(tx *db.Tx) error {
		for _, k := range expired { // The expiry is checked again, since the person may have opted out meanwhile.
			if err := tx.Queue(ctx, "DELETE"+fromExpired+" AND merchant_id = ? AND phone = ?", db.Millis(now), k.merchant, k.number); err != nil {
				return err
			}
		}
		return nil
	})
}

// BlacklistAfter returns a page of entries, by phone: all, or those whose numbers end in some digits.
func BlacklistAfter(ctx context.Context, q db.Querier, merchant ident.Merchant, lastDigits string, after phone.Number, limit int) ([]BlacklistEntry, error) {
	return db.All(ctx, q, entryFields, selectEntry+"phone > ? AND phone LIKE ? ORDER BY phone LIMIT ?", merchant, after, "%"+lastDigits, limit)
}

// CountBlacklist returns how many entries BlacklistAfter would list in all.
func CountBlacklist(ctx context.Context, q db.Querier, merchant ident.Merchant, lastDigits string) (int, error) {
	return db.Get[int](ctx, q, "SELECT COUNT(*) FROM blacklist WHERE merchant_id = ? AND phone LIKE ?", merchant, "%"+lastDigits)
}

// BlacklistOf returns the entries that some numbers have.
func BlacklistOf(ctx context.Context, q db.Querier, merchant ident.Merchant, phones []string) ([]BlacklistEntry, error) {
	return ofPhones(ctx, q, entryFields, selectEntry, merchant, phones)
}

// ErasedOptOut is a blacklist entry that has only its number's digest.
type ErasedOptOut struct {
	Digest []byte
	Scope  policy.Scope
}

// HasErasedOptOuts reports whether a merchant has any. Most have none, and their recipients then need not be hashed.
func HasErasedOptOuts(ctx context.Context, q db.Querier, merchant ident.Merchant) (bool, error) {
	return db.Get[bool](ctx, q, "SELECT EXISTS (SELECT 1 FROM erased_opt_outs WHERE merchant_id = ?)", merchant)
}

// ErasedOptOuts returns the entries for some digests.
func ErasedOptOuts(ctx context.Context, q db.Querier, merchant ident.Merchant, digests [][]byte) ([]ErasedOptOut, error) {
	return allIn(ctx, q, func(e *ErasedOptOut) []any { return []any{&e.Digest, &e.Scope} },
		"SELECT digest, scope FROM erased_opt_outs WHERE merchant_id = ? AND digest IN ", digests, merchant)
}
