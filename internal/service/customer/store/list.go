package store

import (
	"bytes"
	"io"
	"strings"
)

const separator = "\x1f"

// List packs several strings into one column, separated by U+001F, which they must not contain. It is cheaper than JSON
// to write and to pick one item from, and those are most of the work of an import and of loading a column.
type List string

// ListOf packs items. It drops trailing empty items, so that equal lists are equal strings.
func ListOf(items []string) List {
	return List(strings.TrimRight(strings.Join(items, separator), separator))
}

// Items returns every item, padded with empty strings to a length of atLeast.
func (l List) Items(atLeast int) []string {
	items := make([]string, 0, atLeast)
	if l != "" {
		for item := range strings.SplitSeq(string(l), separator) {
			items = append(items, item)
		}
	}
	return items[:max(len(items), atLeast)]
}

// At returns one item, which is empty past the end.
func (l List) At(index int) string {
	rest := string(l)
	for ; index > 0 && rest != ""; index-- {
		_, rest, _ = strings.Cut(rest, separator)
	}
	item, _, _ := strings.Cut(rest, separator)
	return item
}

// ListBuilder makes a long list from a few items at a time.
type ListBuilder struct{ packed []byte }

// Add appends items.
func (b *ListBuilder) Add(items []string) {
	for _, item := range items {
		b.packed = append(append(b.packed, item...), separator...)
	}
}

// Bytes is the size so far.
func (b *ListBuilder) Bytes() int { return len(b.packed) }

// Flush writes the list and resets the builder.
func (b *ListBuilder) Flush(out io.Writer) (int, error) {
	list := bytes.TrimRight(b.packed, separator)
	b.packed = b.packed[:0]
	return out.Write(list)
}
