// Package ident generates, formats and parses IDs. An ID is the microsecond of its creation followed by a tag that is
// random for each process, so IDs sort by age and none is issued again after a database is restored.
package ident

import (
	"math/rand/v2"
	"strconv"
	"sync/atomic"
	"time"
)

const (
	tagBits = 11
	base    = 36
)

// ID identifies a stored object. Zero means no ID.
type ID int64

// Merchant is a merchant's ID. It is a distinct type so that no other ID can be passed to a query in its place.
type Merchant int64

// Nothing is an ID that no object has. Invalid text parses to Nothing, so a malformed ID gets the usual "not found".
const Nothing = -1

var (
	processTag = rand.Int64N(1 << tagBits) //nolint:gosec // IDs are not secrets.
	lastTick   atomic.Int64
)

// New returns an ID greater than every one this process made before.
func New() ID {
	for {
		last := lastTick.Load()
		tick := max(last+1, time.Now().UnixMicro())
		if lastTick.CompareAndSwap(last, tick) {
			return ID(tick<<tagBits | processTag)
		}
	}
}

// FirstAt returns the lowest ID that could be made at a time.
func FirstAt(at time.Time) ID { return ID(at.UnixMicro() << tagBits) }

// Parse is the inverse of String. It returns Nothing for invalid text.
func Parse(text string) ID {
	number, err := strconv.ParseInt(text, base, 64)
	if err != nil || number <= 0 {
		return Nothing
	}
	return ID(number)
}

func (id ID) String() string { return strconv.FormatInt(int64(id), base) }

// Time is when the ID was made.
func (id ID) Time() time.Time { return time.UnixMicro(int64(id) >> tagBits) }

// MarshalText makes an ID a string in JSON.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText never fails: see Nothing.
func (id *ID) UnmarshalText(text []byte) error {
	*id = Parse(string(text))
	return nil
}

func (m Merchant) String() string { return ID(m).String() }

// MarshalText makes a merchant's ID a string in JSON.
func (m Merchant) MarshalText() ([]byte, error) { return ID(m).MarshalText() }

// UnmarshalText never fails: see Nothing.
func (m *Merchant) UnmarshalText(text []byte) error { return (*ID)(m).UnmarshalText(text) }
