package store

import (
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Segment is a named rule.
type Segment struct {
	ID                   ident.ID
	Name, Rule           string
	CreatedAt, UpdatedAt time.Time
	// Members is the number of matching customers at CountedAt. CountedAt is zero if the number is unknown.
	Members   int
	CountedAt time.Time
}

const selectSegment = "SELECT id, name, rule_text, created_at, updated_at, members, counted_at FROM segments WHERE merchant_id = ? AND "

func segmentFields(s *Segment) []any {
	return []any{&s.ID, &s.Name, &s.Rule, db.Time(&s.CreatedAt), db.Time(&s.UpdatedAt), &s.Members, db.Time(&s.CountedAt)}
}

// AddSegment stores a new segment.
func AddSegment(ctx context.Context, database *db.DB, merchant ident.Merchant, s Segment) error {
	_, err := database.Exec(ctx, "INSERT INTO segments (merchant_id, id, name, rule_text, created_at, updated_at) VALUES (?, ?, ?, ?, ?, ?)",
		merchant, s.ID, s.Name, s.Rule, db.Millis(s.CreatedAt), db.Millis(s.UpdatedAt))
	return err
}

// GetSegment returns one segment.
func GetSegment(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (Segment, error) {
	return db.One(ctx, q, segmentFields, selectSegment+"id = ?", merchant, id)
}

// SegmentsByID returns those of some segments that exist, in no particular order.
func SegmentsByID(ctx context.Context, q db.Querier, merchant ident.Merchant, ids []ident.ID) (found []Segment, err error) {
	for chunk := range slices.Chunk(ids, maxIDsPerRead) {
		list, args := db.In(chunk, merchant)
		more, err := db.All(ctx, q, segmentFields, selectSegment+"id IN "+list, args...)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return found, nil
}

// SegmentsBefore returns a page of segments, newest first.
func SegmentsBefore(ctx context.Context, q db.Querier, merchant ident.Merchant, before ident.ID, limit int) ([]Segment, error) {
	return db.All(ctx, q, segmentFields, selectSegment+"id < ? ORDER BY id DESC LIMIT ?", merchant, before, limit)
}

// ChangeSegment updates a segment's name and rule. A nil argument leaves that field unchanged.
func ChangeSegment(ctx context.Context, database *db.DB, merchant ident.Merchant, id ident.ID, name, rule *string, by ident.ID, now time.Time) error {
	if rule == nil {
		_, err := database.Exec(ctx, "UPDATE segments SET name = COALESCE(?, name), updated_at = ? WHERE merchant_id = ? AND id = ?",
			name, db.Millis(now), merchant, id)
		return err
	}
	_, err := database.Exec(ctx, "UPDATE segments SET name = COALESCE(?, name), rule_text = ?, revised_by = ?, revised_at = ?, updated_at = ?, counted_at = 0 "+
		"WHERE merchant_id = ? AND id = ?", name, *rule, by, db.Millis(now), db.Millis(now), merchant, id)
	return err
}

// RuleEditor returns the user who last changed a segment's rule, or db.ErrNoRows if it has not changed since a time.
func RuleEditor(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID, since time.Time) (ident.ID, error) {
	return db.One(ctx, q, func(person *ident.ID) []any { return []any{person} },
		"SELECT revised_by FROM segments WHERE merchant_id = ? AND id = ? AND revised_at >= ?", merchant, id, db.Millis(since))
}

// DeleteSegment removes a segment.
func DeleteSegment(ctx context.Context, database *db.DB, merchant ident.Merchant, id ident.ID) error {
	_, err := database.Exec(ctx, "DELETE FROM segments WHERE merchant_id = ? AND id = ?", merchant, id)
	return err
}

// SegmentKey identifies a segment across all merchants.
type SegmentKey struct {
	Merchant ident.Merchant
	ID       ident.ID
}

// SegmentsAfter returns a page of every merchant's segments, merchant by merchant.
func SegmentsAfter(ctx context.Context, q db.Querier, after SegmentKey, limit int) ([]SegmentKey, error) {
	return db.All(ctx, q, func(k *SegmentKey) []any { return []any{&k.Merchant, &k.ID} },
		"SELECT merchant_id, id FROM segments WHERE merchant_id >= ? AND (merchant_id > ? OR id > ?) ORDER BY merchant_id, id LIMIT ?",
		after.Merchant, after.Merchant, after.ID, limit)
}

// SaveSegmentCount stores a segment's Members and CountedAt, unless its rule has changed.
func SaveSegmentCount(ctx context.Context, database *db.DB, merchant ident.Merchant, s Segment) error {
	_, err := database.Exec(ctx, "UPDATE segments SET members = ?, counted_at = ? WHERE merchant_id = ? AND id = ? AND rule_text = ?",
		s.Members, db.Millis(s.CountedAt), merchant, s.ID, s.Rule)
	return err
}
