package segment

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// foldedName is the column of names in lower case, which a search reads several times faster than it could fold them.
// No attribute has this key, since keys are trimmed.
const foldedName = " " + field.Name

// table is one merchant's customers in columns, with only the fields that rules have used. Rows are only appended: a
// change marks the customer's row as deleted and adds another. The zero table is not loaded.
type table struct {
	version int64
	ids     []ident.ID
	phones  []phoneKey
	// alive has a bit for each row, in blocks.
	alive   []uint64
	columns map[string]*column
	// tags is nil until a rule reads tags.
	tags map[string]*roaring.Bitmap

	// loaded is how many rows came from the initial load. Those rows are sorted by phone.
	loaded  int
	changes int
	// unmeasured is an upper bound on the bytes added since hasGrown last returned true.
	unmeasured int
}

func (t *table) has(scope scope, fields []string) bool {
	for key, column := range t.columns {
		if column.source != scope.sourceOf(key) {
			return false
		}
	}
	return t.columns != nil && !slices.ContainsFunc(fields, func(key string) bool {
		return t.columns[key] == nil && (key != field.Tags || t.tags == nil)
	})
}

func emptyTable(scope scope, fields []string, share bool) table {
	t := table{columns: map[string]*column{}}
	for _, key := range fields {
		if key == field.Tags {
			t.tags = map[string]*roaring.Bitmap{}
		} else if from := scope.sourceOf(key); from.kind != "" {
			t.columns[key] = newColumn(from, scope.Now.Location(), share)
		}
	}
	return t
}

// appender returns what to read of a customer, and the function that makes a row of it.
func (t *table) appender(scope scope) (store.Parts, func(*store.Customer)) {
	var (
		keys, values []string
		columns      []*column
	)
	for key, column := range t.columns {
		keys = append(keys, key)
		columns = append(columns, column)
	}
	printer := store.NewPrinter(scope.attributes, keys)
	parts := printer.Parts | store.WithID
	if t.tags != nil {
		parts |= store.WithTags
	}
	return parts, func(c *store.Customer) {
		row := len(t.ids)
		if row%rule.BlockSize == 0 {
			t.alive = append(t.alive, 0)
		}
		t.alive[row/rule.BlockSize] |= 1 << (row % rule.BlockSize)
		t.ids = append(t.ids, c.ID)
		t.phones = append(t.phones, keyOf(c.Phone))
		values = printer.Print(values[:0], c)
		for i, column := range columns {
			if keys[i] == foldedName {
				values[i] = field.Key(values[i])
			}
			column.add(row, values[i])
		}
		t.unmeasured += maxRowBytes(c, len(columns))
		if t.tags == nil {
			return
		}
		for _, name := range c.Tags.Items(0) {
			key := field.Key(name)
			if t.tags[key] == nil {
				t.tags[key] = roaring.New()
			}
			t.tags[key].AddInt(row)
		}
	}
}

// markDeleted marks the rows of the sorted IDs as deleted. A scan takes about a millisecond for a million rows, and
// needs no index.
func (t *table) markDeleted(ids []ident.ID) {
	first, span := ids[0], uint64(ids[len(ids)-1]-ids[0]) //nolint:gosec // They ascend.
	for row, id := range t.ids {
		if uint64(id-first) > span { //nolint:gosec // It wraps below first, which makes two tests one predictable one.
			continue
		}
		if _, found := slices.BinarySearch(ids, id); found {
			t.alive[row/rule.BlockSize] &^= 1 << (row % rule.BlockSize)
		}
	}
}

// Numbers implements rule.Table.
func (t *table) Numbers(key string) []rule.Numbers { return t.columns[key].numbers }

// Texts implements rule.Table.
func (t *table) Texts(key string) ([]rule.Codes, rule.Dictionary) {
	return t.columns[key].codes, &t.columns[key].texts
}

// Tags implements rule.Table.
func (t *table) Tags() map[string]*roaring.Bitmap { return t.tags }
