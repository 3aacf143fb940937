package segment

import (
	"context"
	"iter"
	"math/bits"
	"slices"
	"strconv"

	"github.com/hongyan-sms/hongyan/internal/phone"
	"github.com/hongyan-sms/hongyan/internal/rule"
)

// selection is some rows of a table. It stays true while the table moves on, since no row is ever rewritten.
type selection struct {
	rows   []uint64
	phones []phoneKey
	loaded int
}

// choose returns the customers that match any of include and none of exclude.
func (t *table) choose(ctx context.Context, include, exclude []*rule.Rule) (selection, error) {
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

// ascending merges the rows of the load, which are in order, with the few added since.
func (s selection) ascending(yield func(phone.Number) bool) {
	later := slices.Sorted(s.between(s.loaded, len(s.phones)))
	for key := range s.between(0, s.loaded) {
		for ; len(later) > 0 && later[0] < key; later = later[1:] {
			if !yield(later[0].number()) {
				return
			}
		}
		if !yield(key.number()) {
			return
		}
	}
	for _, key := range later {
		if !yield(key.number()) {
			return
		}
	}
}

func (s selection) between(first, end int) iter.Seq[phoneKey] {
	return func(yield func(phoneKey) bool) {
		for row := first; row < end; row++ {
			if s.rows[row/rule.BlockSize]&(1<<(row%rule.BlockSize)) != 0 && !yield(s.phones[row]) {
				return
			}
		}
	}
}

// phoneKey is a number in eight bytes that sort as its text does: its digits, padded with zeros, and then how many they are.
type phoneKey uint64

const (
	keyDigits  = 17 // E.164 allows 15.
	lengthBits = 5
)

func keyOf(number phone.Number) (key phoneKey) {
	digits := number[1:]
	for i := range keyDigits {
		if key *= 10; i < len(digits) {
			key += phoneKey(digits[i] - '0')
		}
	}
	return key<<lengthBits | phoneKey(len(digits))
}

func (k phoneKey) number() phone.Number {
	spelled := strconv.AppendUint(append(make([]byte, 0, 1+keyDigits), '+'), uint64(k>>lengthBits), 10)
	return phone.Number(spelled[:1+k%(1<<lengthBits)])
}
