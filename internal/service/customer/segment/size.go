package segment

import (
	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

const (
	// A table is measured each time that it may have grown by this much.
	measureAfterBytes = 1 << 20

	bytesPerRow    = 16
	bytesPerText   = 8
	bytesPerShared = 64
	// A tag also has a name and a place in the map.
	bytesPerTag = 256
)

// maxRowBytes returns an upper bound on the bytes that a customer adds to a table with some columns.
func maxRowBytes(c *store.Customer, columns int) int {
	const minTagBytes = 2
	texts := len(c.Phone) + 2*len(c.Name) + len(c.Attributes)
	return bytesPerRow + texts + columns*(8+bytesPerText+bytesPerShared) + len(c.Tags)/minTagBytes*bytesPerShared
}

// hasGrown reports whether it is time to measure the table again.
func (t *table) hasGrown() bool {
	if t.unmeasured < measureAfterBytes {
		return false
	}
	t.unmeasured = 0
	return true
}

func (t *table) bytes() int64 { return t.bytesWithRoomFor(0) }

// bytesWithRoomFor is the size that makeRoomFor would give the table.
func (t *table) bytesWithRoomFor(rows int) int64 {
	total := bytesPerRow*max(cap(t.ids), rows) + 8*cap(t.alive)
	for _, c := range t.columns {
		cell, blocks := 8, cap(c.numbers)
		if c.kind == field.Text {
			cell, blocks = 4, cap(c.codes)
		}
		total += cell*max(blocks*rule.BlockSize, rows) + c.texts.bytes() + bytesPerShared*len(c.shared)
	}
	for _, members := range t.tags {
		total += bytesPerTag + int(members.GetSizeInBytes()) //nolint:gosec // It is in memory.
	}
	return int64(total)
}

// bytesWhenFilled estimates the table's size at a number of rows, assuming that new texts keep arriving at the rate so
// far.
func (t *table) bytesWhenFilled(rows int) int64 {
	var texts int64
	for _, c := range t.columns {
		texts += int64(c.texts.bytes())
	}
	return t.bytesWithRoomFor(rows) + texts*int64(rows-len(t.ids))/int64(len(t.ids))
}

func (t *table) makeRoomFor(rows int) {
	t.ids, t.phones = withRoom(t.ids, rows), withRoom(t.phones, rows)
	for _, c := range t.columns {
		if blocks := rows/rule.BlockSize + 1; c.kind == field.Text {
			c.codes = withRoom(c.codes, blocks)
		} else {
			c.numbers = withRoom(c.numbers, blocks)
		}
	}
}

// withRoom is slices.Grow with an exact capacity.
func withRoom[T any](items []T, size int) []T {
	if cap(items) >= size {
		return items
	}
	return append(make([]T, 0, size), items...)
}
