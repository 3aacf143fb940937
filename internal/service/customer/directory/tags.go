package directory

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

var (
	errNoTag       = problem.Define(problem.NotFound, "tag_not_found", "there is no such tag", "标签不存在")
	errNoTagsGiven = problem.Define(problem.Invalid, "no_tags_given", "give tags to add or to remove", "请提供要添加或移除的标签")
)

// Tagging changes the tags of many customers.
type Tagging struct {
	CustomerIDs []ident.ID `json:"customer_ids" minItems:"1" maxItems:"5000" nullable:"false"`
	Add         []string   `json:"add,omitempty"`
	Remove      []string   `json:"remove,omitempty" doc:"A tag that is also added stays."`
}

// Tags returns a page of tags, by name.
func (d *Directory) Tags(ctx context.Context, merchant ident.Merchant, request page.Request) (page.Of[Tag], error) {
	return page.Read(request, "", func(t Tag) string { return t.Name }, func(after string, limit int) ([]Tag, error) {
		return store.TagsAfter(ctx, d.db, merchant, after, limit)
	})
}

// Retag changes the tags of some customers atomically, and returns how many customers changed.
func (d *Directory) Retag(ctx context.Context, merchant ident.Merchant, t Tagging) (changed int, err error) {
	if len(t.Add)+len(t.Remove) == 0 {
		return 0, errNoTagsGiven.New().At("add")
	}
	if invalid := checkTags(t.Add); invalid != nil {
		return 0, invalid.At("add")
	}
	if invalid := checkTags(t.Remove); invalid != nil {
		return 0, invalid.At("remove")
	}
	err = d.edit(ctx, merchant, func(e *editor) error {
		found := make(map[ident.ID]phone.Number, len(t.CustomerIDs))
		err := store.CustomersByID(ctx, e.tx, merchant, t.CustomerIDs, store.WithID, func(c *store.Customer) { found[c.ID] = c.Phone })
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(t.CustomerIDs, func(id ident.ID) bool { return found[id] == "" }); i >= 0 {
			return problem.In(fmt.Sprintf("customer_ids[%d]", i), errNoCustomer.New())
		}
		err = e.retagEach(ctx, slices.Sorted(maps.Values(found)), t.Add, t.Remove)
		changed = len(e.touched)
		return err
	})
	return changed, err
}

// Members returns up to limit of a tag's members, by phone. An unknown tag has none.
func (d *Directory) Members(ctx context.Context, merchant ident.Merchant, tag string, after phone.Number, limit int) ([]phone.Number, error) {
	return members(ctx, d.db, merchant, tag, after, limit)
}

func members(ctx context.Context, q db.Querier, merchant ident.Merchant, name string, after phone.Number, limit int) ([]phone.Number, error) {
	tag, err := store.TagByName(ctx, q, merchant, name)
	if err != nil {
		return nil, db.OrElse(err, nil)
	}
	return store.MembersAfter(ctx, q, merchant, tag.ID, after, limit)
}

// Untag removes a tag from up to a few thousand sorted numbers, in the caller's transaction. It returns how many had
// the tag.
func (d *Directory) Untag(ctx context.Context, tx *db.Tx, merchant ident.Merchant, tag string, numbers []phone.Number) (removed int, err error) {
	err = d.editIn(ctx, tx, merchant, func(e *editor) error {
		err := e.retagEach(ctx, numbers, nil, []string{tag})
		removed = len(e.touched)
		return err
	})
	return removed, err
}

// retagEach changes the tags of the sorted numbers, skipping those that are not customers.
func (e *editor) retagEach(ctx context.Context, numbers []phone.Number, add, remove []string) error {
	return store.CustomersInChunks(ctx, e.tx, e.merchant, numbers, func(_ int, chunk []store.Customer) (err error) {
		for _, before := range existingOnly(chunk) {
			after := before
			if after.Tags, err = e.withTags(ctx, withoutTags(before.Tags, remove), add); err != nil {
				return problem.In("add", err)
			}
			if err := e.put(ctx, before, &after); err != nil {
				return err
			}
		}
		return e.flush(ctx)
	})
}

// DeleteTag removes a tag from its members a page at a time, deletes it, and returns it as it was. If it is interrupted
// the tag has fewer members, and the call can be repeated. A tag that a rule uses is not deleted.
func (d *Directory) DeleteTag(ctx context.Context, merchant ident.Merchant, id ident.ID) (Tag, error) {
	tag, err := store.GetTag(ctx, d.db, merchant, id)
	if err != nil {
		return tag, db.OrElse(err, errNoTag.New())
	}
	if err := d.refuseIfUsed(ctx, merchant, tag.Name, usesTag); err != nil {
		return tag, err
	}
	for gone := false; !gone; {
		err := d.edit(ctx, merchant, func(e *editor) error {
			numbers, err := store.MembersAfter(ctx, e.tx, merchant, id, "", pageSize)
			if err != nil {
				return err
			}
			gone = len(numbers) == 0
			if gone {
				return store.DeleteTag(ctx, e.tx, merchant, id)
			}
			return e.retagEach(ctx, numbers, nil, []string{tag.Name})
		})
		if err != nil {
			return tag, db.OrElse(err, errNoTag.New())
		}
	}
	return tag, nil
}
