package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// LookupFault is a run of lookups on one channel that all failed.
type LookupFault struct {
	Channel       ident.ID
	Since, LastAt time.Time
	Code          string
}

// lookupFaultTTL is how long a fault counts after the last failed lookup.
const lookupFaultTTL = 24 * time.Hour

// LookupFaults returns the current faults of all channels.
func LookupFaults(ctx context.Context, q db.Querier, now time.Time) ([]LookupFault, error) {
	return db.All(ctx, q, func(f *LookupFault) []any { return []any{&f.Channel, db.Time(&f.Since), db.Time(&f.LastAt), &f.Code} },
		"SELECT channel_id, since, last_at, code FROM lookup_faults WHERE last_at > ?", db.Millis(now.Add(-lookupFaultTTL)))
}

// SaveLookupFault stores a channel's fault, or ends it if it has no code.
func SaveLookupFault(ctx context.Context, database *db.DB, f LookupFault) (err error) {
	if f.Code == "" {
		_, err = database.Exec(ctx, "DELETE FROM lookup_faults WHERE channel_id = ?", f.Channel)
	} else {
		_, err = database.Exec(ctx, "REPLACE INTO lookup_faults (channel_id, since, last_at, code) VALUES (?, ?, ?, ?)",
			f.Channel, db.Millis(f.Since), db.Millis(f.LastAt), f.Code)
	}
	return err
}
