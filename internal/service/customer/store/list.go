package store

import (
	"bytes"
	"io"
	"strings"
)

const separator = "\x1f"

// List is several texts in one column. They must hold no control character U+001F. It is cheaper than JSON to write and
// to pick one item from, which is most of the work of an import and of loading a column.
type List string

// ListOf drops the empty items at the end, so that equal lists are equal strings.
func ListOf(items []string) List {
	return List(strings.TrimRight(strings.Join(items, separator), separator))
}

// Items returns every item, and then empty ones if there are fewer than atLeast.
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

// MoveTo writes the list, and begins another.
func (b *ListBuilder) MoveTo(out io.Writer) (int, error) {
	list := bytes.TrimRight(b.packed, separator)
	b.packed = b.packed[:0]
	return out.Write(list)
}
