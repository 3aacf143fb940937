package segment

import (
	"context"
	"iter"
	"math/bits"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
)

// selection is some rows of a table.
type selection struct {
	rows   []uint64
	phones []phoneKey
	loaded int
}

// selectRows returns the customers that match any of include and none of exclude.
func (t *table) selectRows(ctx context.Context, include, exclude []*rule.Rule) (selection, error) {
	const blocksBetweenChecks = 1024
	rows := make([]uint64, len(t.alive))
	for i, parsed := range slices.Concat(include, exclude) {
		matches := parsed.Matcher(t)
		for block, alive := range t.alive {
			if block%blocksBetweenChecks == 0 && ctx.Err() != nil {
				return selection{}, ctx.Err()
			}
			if i < len(include) {
				rows[block] |= matches(block) & alive
			} else {
				rows[block] &^= matches(block)
			}
		}
	}
	return selection{rows: rows, phones: t.phones, loaded: t.loaded}, nil
}

func (s selection) size() (size int) {
	for _, block := range s.rows {
		size += bits.OnesCount64(block)
	}
	return size
}

// after returns up to limit selected numbers that are greater than last.
func (s selection) after(last phone.Number, limit int) (numbers []phone.Number) {
	s.above(keyOf(last), func(key phoneKey) bool {
		numbers = append(numbers, key.number())
		return len(numbers) < limit
	})
	return numbers
}

// above yields the selected keys greater than last, in order. It merges the loaded rows, which are sorted, with the few
// appended since.
func (s selection) above(last phoneKey, yield func(phoneKey) bool) {
	later := slices.Sorted(s.between(s.loaded, len(s.phones)))
	passed, _ := slices.BinarySearch(later, last+1)
	later = later[passed:]
	passed, _ = slices.BinarySearch(s.phones[:s.loaded], last+1)
	for key := range s.between(passed, s.loaded) {
		for ; len(later) > 0 && later[0] < key; later = later[1:] {
			if !yield(later[0]) {
				return
			}
		}
		if !yield(key) {
			return
		}
	}
	for _, key := range later {
		if !yield(key) {
			return
		}
	}
}

func (s selection) between(first, end int) iter.Seq[phoneKey] {
	return func(yield func(phoneKey) bool) {
		for row := first; row < end; row++ {
			if hasRow(s.rows, row) && !yield(s.phones[row]) {
				return
			}
		}
	}
}

func hasRow(blocks []uint64, row int) bool {
	return blocks[row/rule.BlockSize]&(1<<(row%rule.BlockSize)) != 0
}
