// Package policy decides whether a message may go out now. It does no I/O: the dispatcher gives it what was read in the
// transaction that marks the message as sending.
package policy

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// The limits of a MarketingCap, which are also how much a History keeps.
const (
	maxCapCount = 1000
	maxCapHours = 744
)

var errWindow = problem.Define(problem.Invalid, "invalid_window",
	"the start and the end must differ", "开始和结束时间不能相同")

// Settings is a merchant's rules for marketing.
type Settings struct {
	SendWindow     *SendWindow    `json:"send_window" doc:"Null when marketing may go out at any hour."`
	MarketingCaps  []MarketingCap `json:"marketing_caps" nullable:"false"`
	RequireConsent bool           `json:"require_consent" doc:"Whether marketing leaves out those whose consent is unrecorded."`
}

// SendWindow is the part of the day, in the merchant's zone, in which marketing goes out. It may span midnight.
type SendWindow struct {
	Start string   `json:"start" pattern:"^([01]\\d|2[0-3]):[0-5]\\d$" patternDescription:"HH:MM" example:"08:00"`
	End   string   `json:"end" pattern:"^(([01]\\d|2[0-3]):[0-5]\\d|24:00)$" patternDescription:"HH:MM" example:"21:00"`
	_     struct{} `nullable:"true"`
}

// MarketingCap is the most marketing messages that one number gets in any sliding window of Hours.
type MarketingCap struct {
	Count int `json:"count" minimum:"1" maximum:"1000"`
	Hours int `json:"hours" minimum:"1" maximum:"744"`
}

// Defaults returns the settings of a new merchant.
func Defaults() Settings {
	return Settings{SendWindow: &SendWindow{Start: "08:00", End: "21:00"}, MarketingCaps: []MarketingCap{{Count: 2, Hours: 24}}}
}

// Validate refuses settings under which nothing could be sent.
func (s Settings) Validate() error {
	if s.SendWindow != nil && s.SendWindow.Start == s.SendWindow.End {
		return errWindow.New().At("send_window").WithHint("null turns the window off")
	}
	return nil
}

func (w *SendWindow) contains(local time.Time) bool {
	clock := local.Format("15:04")
	if w.Start < w.End {
		return w.Start <= clock && clock < w.End
	}
	return w.Start <= clock || clock < w.End
}

// History is the times at which a number was sent marketing, in their stored form: seconds since 1970, in four bytes
// each.
type History []byte

const slotSize = 4

func slot(at time.Time) uint32 { return uint32(at.Unix()) } //nolint:gosec // It fits until 2106.

// Add returns the history with one more message, and without those that no cap could count.
func (h History) Add(at time.Time) History {
	oldest := slot(at.Add(-maxCapHours * time.Hour))
	for len(h) >= maxCapCount*slotSize || len(h) > 0 && binary.BigEndian.Uint32(h) < oldest {
		h = h[slotSize:]
	}
	return binary.BigEndian.AppendUint32(slices.Clip(h), slot(at))
}

// Remove returns the history without a message that was not taken after all.
func (h History) Remove(at time.Time) History {
	for i := 0; i < len(h); i += slotSize {
		if binary.BigEndian.Uint32(h[i:]) == slot(at) {
			return append(h[:i:i], h[i+slotSize:]...)
		}
	}
	return h
}

// reaches reports whether a cap allows no more messages now.
func (h History) reaches(limit MarketingCap, now time.Time) bool {
	start := slot(now.Add(-time.Duration(limit.Hours) * time.Hour))
	count := 0
	for i := 0; i < len(h); i += slotSize {
		if binary.BigEndian.Uint32(h[i:]) >= start {
			count++
		}
	}
	return count >= limit.Count
}
