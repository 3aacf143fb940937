package store

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Tag is a label on some of a merchant's customers.
type Tag struct {
	ID    ident.ID `json:"id"`
	Name  string   `json:"name" doc:"As first spelled. It is matched in any letter case."`
	Count int      `json:"count" doc:"How many customers have it."`
}

const selectTag = "SELECT id, name, members FROM tags WHERE merchant_id = ? AND "

func tagFields(t *Tag) []any { return []any{&t.ID, &t.Name, &t.Count} }

// TagsAfter returns a page of tags, by name.
func TagsAfter(ctx context.Context, q db.Querier, merchant ident.Merchant, after string, limit int) ([]Tag, error) {
	return db.All(ctx, q, tagFields, selectTag+"name_key > ? ORDER BY name_key LIMIT ?", merchant, field.Key(after), limit)
}

// GetTag returns one tag.
func GetTag(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (Tag, error) {
	return db.One(ctx, q, tagFields, selectTag+"id = ?", merchant, id)
}

// TagByName returns the tag with a name, in any letter case.
func TagByName(ctx context.Context, q db.Querier, merchant ident.Merchant, name string) (Tag, error) {
	return db.One(ctx, q, tagFields, selectTag+"name_key = ?", merchant, field.Key(name))
}

// CountTags returns how many tags a merchant has.
func CountTags(ctx context.Context, q db.Querier, merchant ident.Merchant) (int, error) {
	return db.Get[int](ctx, q, "SELECT COUNT(*) FROM tags WHERE merchant_id = ?", merchant)
}

// UpdateTagMembers adds and removes a tag's members and adjusts its count, creating the tag if it is new. The numbers
// in joined must not be members yet, and those in left must be.
func UpdateTagMembers(ctx context.Context, tx *db.Tx, merchant ident.Merchant, tag Tag, joined, left []phone.Number) error {
	for chunk := range slices.Chunk(left, keysPerQuery) {
		list, args := db.In(chunk, merchant, tag.ID)
		if _, err := tx.Exec(ctx, "DELETE FROM tag_members WHERE merchant_id = ? AND tag_id = ? AND phone IN "+list, args...); err != nil {
			return err
		}
	}
	values := make([]any, 0, 3*len(joined))
	owner, id := any(int64(merchant)), any(int64(tag.ID))
	for _, number := range joined {
		values = append(values, owner, id, string(number))
	}
	if err := tx.Insert(ctx, db.Insert{Table: "tag_members", Columns: []string{"merchant_id", "tag_id", "phone"}}, values...); err != nil {
		return err
	}
	return tx.Insert(ctx, db.Insert{
		Table: "tags", Columns: []string{"merchant_id", "name_key", "id", "name", "members"}, Add: []string{"members"},
	}, merchant, field.Key(tag.Name), tag.ID, tag.Name, len(joined)-len(left))
}

// MembersAfter returns a page of a tag's members, by phone.
func MembersAfter(ctx context.Context, q db.Querier, merchant ident.Merchant, tag ident.ID, after phone.Number, limit int) ([]phone.Number, error) {
	return db.All(ctx, q, db.Column[phone.Number],
		"SELECT phone FROM tag_members WHERE merchant_id = ? AND tag_id = ? AND phone > ? ORDER BY phone LIMIT ?", merchant, tag, after, limit)
}

// DeleteTag removes a tag that has no members.
func DeleteTag(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID) error {
	_, err := tx.Exec(ctx, "DELETE FROM tags WHERE merchant_id = ? AND id = ?", merchant, id)
	return err
}
