package store

import (
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// Pull records that a channel pulls receipts or replies from a source at its provider, and how that is going.
type Pull struct {
	Channel ident.ID
	Topic   provider.Topic
	// Source is nil once another channel has taken it over.
	Source []byte
	// Worked is set once a pull has succeeded.
	Worked bool
	// EmptiedAt is a recent time at which a pull left the source empty. It is kept only for replies that the provider
	// hands out once.
	EmptiedAt time.Time
	Health
}

// PulledElsewhere is the code of a pull whose source another channel has.
const PulledElsewhere = "pulled_elsewhere"

var (
	pullColumns = []string{"channel_id", "topic", "source", "worked", "emptied_at", "failing_since", "failure_code"}
	selectPull  = "SELECT " + joined(pullColumns) + " FROM pulls "
)

func pullFields(p *Pull) []any {
	return []any{&p.Channel, &p.Topic, &p.Source, &p.Worked, db.Time(&p.EmptiedAt), db.Time(&p.FailingSince), &p.FailureCode}
}

// AddPull stores a pull from a source that no other channel has.
func AddPull(ctx context.Context, tx *db.Tx, p Pull) error {
	return tx.QueueInsert(ctx, db.Insert{Table: "pulls", Columns: pullColumns}, pullFields(&p)...)
}

// DeletePull deletes a channel's pull of one topic.
func DeletePull(ctx context.Context, tx *db.Tx, channel ident.ID, topic provider.Topic) error {
	return tx.Queue(ctx, "DELETE FROM pulls WHERE channel_id = ? AND topic = ?", channel, topic)
}

// FreeSource takes a source from a channel whose pulls fail. They go on failing, with PulledElsewhere.
func FreeSource(ctx context.Context, tx *db.Tx, source []byte) error {
	return tx.Queue(ctx, "UPDATE pulls SET source = NULL, failure_code = ? WHERE source = ?", PulledElsewhere, source)
}

// PullFrom returns the pull from a source, whichever channel has it, or db.ErrNoRows.
func PullFrom(ctx context.Context, q db.Querier, source []byte) (Pull, error) {
	return db.One(ctx, q, pullFields, selectPull+"WHERE source = ?", source)
}

// Pulls returns the pulls of some channels.
func Pulls(ctx context.Context, q db.Querier, channels ...ident.ID) ([]Pull, error) {
	return allIn(ctx, q, pullFields, selectPull+"WHERE channel_id IN ", channels)
}

// FailingPulls returns the failing pulls of all channels.
func FailingPulls(ctx context.Context, q db.Querier) ([]Pull, error) {
	return db.All(ctx, q, pullFields, selectPull+"WHERE failing_since > 0")
}

// SavePull stores how a pull went, unless another channel has taken over its source since.
func SavePull(ctx context.Context, database *db.DB, p Pull) error {
	_, err := database.Exec(ctx, "UPDATE pulls SET worked = (worked OR ?), emptied_at = ?, failing_since = ?, failure_code = ? WHERE source = ? AND channel_id = ?",
		p.Worked, db.Millis(p.EmptiedAt), db.Millis(p.FailingSince), p.FailureCode, p.Source, p.Channel)
	return err
}

// EndPullsOfDeleted deletes the pulls of the deleted channels that have sent no marketing since an hour.
func EndPullsOfDeleted(ctx context.Context, tx *db.Tx, hour time.Time) error {
	deleted, err := db.All(ctx, tx, db.Column[ident.ID], "SELECT id FROM channels WHERE deleted AND id IN (SELECT channel_id FROM pulls)")
	if err != nil {
		return err
	}
	sent, err := MarketingSince(ctx, tx, hour, deleted)
	if err != nil {
		return err
	}
	for _, id := range deleted {
		if slices.ContainsFunc(sent, func(c HourlyCount) bool { return c.Channel == id }) {
			continue
		}
		if err := tx.Queue(ctx, "DELETE FROM pulls WHERE channel_id = ?", id); err != nil {
			return err
		}
	}
	return nil
}
