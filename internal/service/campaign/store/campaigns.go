package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Changes counts the changes to a merchant's campaigns.
func Changes(merchant ident.Merchant) db.Counter {
	return db.Counter{Service: Schema.Service, Name: "campaigns:" + merchant.String()}
}

// Additions counts the campaigns that a merchant has created.
func Additions(merchant ident.Merchant) db.Counter {
	return db.Counter{Service: Schema.Service, Name: "new-campaigns:" + merchant.String()}
}

// Add stores a new campaign.
func Add(ctx context.Context, tx *db.Tx, c *Campaign) error {
	if err := Additions(c.Merchant).Raise(ctx, tx); err != nil {
		return err
	}
	return Save(ctx, tx, c)
}

// Save stores a changed campaign.
func Save(ctx context.Context, tx *db.Tx, c *Campaign) error {
	if err := campaigns.Save(ctx, tx, *c); err != nil {
		return err
	}
	return Changes(c.Merchant).Raise(ctx, tx)
}

// IDs returns the IDs of all of a merchant's campaigns.
func IDs(ctx context.Context, q db.Querier, merchant ident.Merchant) ([]ident.ID, error) {
	return db.All(ctx, q, db.Column[ident.ID], "SELECT id FROM campaigns WHERE merchant_id = ?", merchant)
}

// Get returns one campaign.
func Get(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (Campaign, error) {
	return campaigns.One(ctx, q, "WHERE merchant_id = ? AND id = ?", merchant, id)
}

// Lock returns a campaign that nobody else can change until the commit.
func Lock(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID) (Campaign, error) {
	return campaigns.One(ctx, tx, "WHERE merchant_id = ? AND id = ?"+tx.ForUpdate(), merchant, id)
}

// Filter narrows a list of the live campaigns, or of the archived ones. An empty field matches everything.
type Filter struct {
	Archived bool
	State    State
	// Name is a part of the name.
	Name   string
	CopyOf ident.ID
}

// List returns the newest matching campaigns before an ID.
func List(ctx context.Context, q db.Querier, merchant ident.Merchant, f Filter, before ident.ID, limit int) ([]Campaign, error) {
	return campaigns.All(ctx, q, `WHERE merchant_id = ? AND id < ? AND ? IN ('', state)
		AND INSTR(LOWER(name), LOWER(?)) > 0 AND ? IN (0, copy_of) AND (archived_at > 0) = ? ORDER BY id DESC LIMIT ?`,
		merchant, before, f.State, f.Name, f.CopyOf, f.Archived, limit)
}

// Names returns the names of the given campaigns, leaving out any that does not exist.
func Names(ctx context.Context, q db.Querier, merchant ident.Merchant, ids []ident.ID) (map[ident.ID]string, error) {
	list, args := db.In(ids, merchant)
	found, err := db.All(ctx, q, func(c *Campaign) []any { return []any{&c.ID, &c.Name} },
		"SELECT id, name FROM campaigns WHERE merchant_id = ? AND id IN "+list, args...)
	names := make(map[ident.ID]string, len(found))
	for _, c := range found {
		names[c.ID] = c.Name
	}
	return names, err
}

// Due returns every merchant's campaigns that should be launched by a time, the longest due first.
func Due(ctx context.Context, q db.Querier, by time.Time) ([]Campaign, error) {
	return campaigns.All(ctx, q, "WHERE due_at BETWEEN 1 AND ? ORDER BY due_at", db.Millis(by))
}

// InStates returns every merchant's campaigns that are in any of the given states.
func InStates(ctx context.Context, q db.Querier, states ...State) ([]Campaign, error) {
	list, args := db.In(states)
	return campaigns.All(ctx, q, "WHERE state IN "+list, args...)
}

// NeedingUpgrade returns up to 500 campaigns, of any merchant, that have NeedsUpgrade set.
func NeedingUpgrade(ctx context.Context, q db.Querier) ([]Campaign, error) {
	return campaigns.All(ctx, q, "WHERE needs_upgrade LIMIT 500")
}

// DeleteUnlaunched removes a campaign that has no messages, and reports whether there was one.
func DeleteUnlaunched(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID) (bool, error) {
	matched, err := tx.Exec(ctx, "DELETE FROM campaigns WHERE merchant_id = ? AND id = ? AND batch_id = 0 AND due_at = 0 AND state <> ?",
		merchant, id, Scheduled)
	if matched == 0 {
		return false, err
	}
	return true, Changes(merchant).Raise(ctx, tx)
}
