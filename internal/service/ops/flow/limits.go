package flow

import "time"

// Limit is one of the things that are counted.
type Limit int

// The limits.
const (
	AddressRequests Limit = iota
	KeyRequests
	MerchantRequests
	Exports
	AudienceQueries
	NewCampaigns
	CodesPerMinute
	CodesPerHour
	CodesPerDay
	AllCodesPerMinute
	AllCodesPerHour
	AllCodesPerDay
	NoticesPerMinute
	NoticesPerHour
	NoticesPerDay
	// Count is how many limits there are.
	Count
)

// Limits is how much each limit allows.
type Limits [Count]int

// MaxLimit is the highest value of a limit, and is as good as no limit. The lowest is 1.
const MaxLimit = 10_000_000

// Profile names a set of limits.
type Profile string

// The profiles.
const (
	Normal    Profile = "normal"
	Promotion Profile = "promotion"
)

// Settings is both profiles, and which of them is in force.
type Settings struct {
	Profile           Profile
	Normal, Promotion Limits
}

// Of returns a profile's limits.
func (s *Settings) Of(profile Profile) *Limits {
	if profile == Promotion {
		return &s.Promotion
	}
	return &s.Normal
}

// Defaults returns the settings that apply until somebody changes them.
func Defaults() Settings {
	s := Settings{Profile: Normal}
	for l, r := range rules {
		s.Normal[l], s.Promotion[l] = r.normal, r.promotion
	}
	return s
}

// Name is how the API and the settings call the limit.
func (l Limit) Name() string { return rules[l].name }

// Meaning says what the limit counts.
func (l Limit) Meaning() string { return rules[l].counts.English + " " + spans[rules[l].span].English }

const day = 24 * time.Hour

// rules defines each limit. A promotion brings more calls and more logins, so it raises those limits and lowers the
// limits of the heavy work that competes with them. It is no reason to write to one person more often, except with
// notices about their orders.
var rules = [Count]struct {
	name              string
	counts            *phrase
	span              time.Duration
	normal, promotion int
}{
	AddressRequests:   {"address_requests_per_minute", fromAddress, time.Minute, 36_000, 120_000},
	KeyRequests:       {"key_requests_per_minute", fromKey, time.Minute, 18_000, 60_000},
	MerchantRequests:  {"merchant_requests_per_minute", fromMerchant, time.Minute, 30_000, 100_000},
	Exports:           {"exports_per_minute", exports, time.Minute, 30, 10},
	AudienceQueries:   {"audience_queries_per_minute", audienceQueries, time.Minute, 600, 300},
	NewCampaigns:      {"new_campaigns_per_minute", newCampaigns, time.Minute, 60, 120},
	CodesPerMinute:    {"codes_per_minute", codes, time.Minute, 3, 3},
	CodesPerHour:      {"codes_per_hour", codes, time.Hour, 10, 10},
	CodesPerDay:       {"codes_per_day", codes, day, 20, 20},
	AllCodesPerMinute: {"all_codes_per_minute", allCodes, time.Minute, 10, 10},
	AllCodesPerHour:   {"all_codes_per_hour", allCodes, time.Hour, 30, 30},
	AllCodesPerDay:    {"all_codes_per_day", allCodes, day, 60, 60},
	NoticesPerMinute:  {"notices_per_minute", notices, time.Minute, 20, 40},
	NoticesPerHour:    {"notices_per_hour", notices, time.Hour, 60, 120},
	NoticesPerDay:     {"notices_per_day", notices, day, 200, 400},
}
