package apptest

import (
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
)

// Signature is the signature of the templates that Shop.Template adds.
const Signature = "鸿雁商城"

// Counts is the number of a campaign's messages in each state. States with no message are left out.
type Counts = map[string]int

// Unlimited turns off the send window and the caps, so that a test runs at any hour.
func (s *Shop) Unlimited() *Shop {
	s.Call("PATCH /settings", Object{"send_window": nil, "marketing_caps": nil})
	return s
}

// ClosedWindow returns a send window of one hour that opens three hours from now.
func ClosedWindow() Object {
	start := time.Now().In(Shanghai).Add(3 * time.Hour)
	return Object{"start": start.Format("15:04"), "end": start.Add(time.Hour).Format("15:04")}
}

// Channel adds an http channel to a gateway. Besides a channel's own fields, fields may hold batch_size and lookup.
func (s *Shop) Channel(gateway *gatewaytest.Gateway, fields Object) Object {
	s.T.Helper()
	config := Object{"url": gateway.URL + "/send", "batch_size": fields["batch_size"]}
	if fields["lookup"] == true {
		config["lookup_url"] = gateway.URL + "/lookup"
	}
	body := Object{"name": "gateway", "kind": "http", "config": config, "timeout_ms": 60_000}
	maps.Copy(body, fields)
	delete(body, "batch_size")
	delete(body, "lookup")
	return s.Call("POST /channels", body)
}

// ShareChannel has an administrator add a free shared channel and grant it to a merchant. It returns the channel's path.
func (s *Shop) ShareChannel(merchant *Shop, kind string, config Object) string {
	s.T.Helper()
	channel := "/channels/" + s.Create("/admin/channels", Object{"name": "shared", "kind": kind, "config": config, "timeout_ms": 60_000})
	s.Call("PUT /admin"+channel+"/grants/"+merchant.ID.String(), nil)
	return channel
}

// Template adds a template with Signature, and returns its ID.
func (s *Shop) Template(kind, body string) string {
	s.T.Helper()
	return s.Create("/templates", Object{"name": "template", "kind": kind, "signature": Signature, "body": body})
}

// Segment adds a segment, and returns its ID.
func (s *Shop) Segment(rule string) string {
	s.T.Helper()
	return s.Create("/segments", Object{"name": ident.New().String(), "rule": rule})
}

// Draft adds a marketing campaign to everyone, unless fields say otherwise, and returns its path.
func (s *Shop) Draft(fields Object) string {
	s.T.Helper()
	body := Object{"name": "campaign", "template_id": s.Template("marketing", "${name}您好"), "segment_ids": []string{s.Segment("true")}}
	maps.Copy(body, fields)
	return "/campaigns/" + s.Create("/campaigns", body)
}

// Launch adds a campaign as Draft does, launches it, and returns its path.
func (s *Shop) Launch(fields Object) string {
	s.T.Helper()
	campaign := s.Draft(fields)
	s.Call("POST "+campaign+"/launch", nil)
	return campaign
}

// Progress returns a campaign's state and counts, and checks that they add up.
func (s *Shop) Progress(campaign string) (string, Counts) {
	s.T.Helper()
	found := s.Call("GET "+campaign, nil)
	counts, sum := Counts{}, 0
	for state, count := range found["counts"].(Object) {
		if state != "audience" && count != 0.0 {
			counts[state] = int(count.(float64))
			sum += counts[state]
		}
	}
	require.EqualValues(s.T, found["counts"].(Object)["audience"], sum)
	return found["state"].(string), counts
}

// Await waits until a campaign is in a state, and returns its counts.
func (s *Shop) Await(campaign, state string) (counts Counts) {
	s.T.Helper()
	Until(s.T, "the campaign is "+state, func() bool {
		var current string
		current, counts = s.Progress(campaign)
		return current == state
	})
	return counts
}

// AwaitCounts waits until a campaign has these counts.
func (s *Shop) AwaitCounts(campaign string, want Counts) {
	s.T.Helper()
	Until(s.T, fmt.Sprint("the counts are ", want), func() bool {
		_, counts := s.Progress(campaign)
		return maps.Equal(counts, want)
	})
}

// Messages returns a campaign's messages in a state, or all of them if state is "".
func (s *Shop) Messages(campaign, state string) []Object {
	s.T.Helper()
	return s.Items("/messages?limit=1000&campaign_id=" + strings.TrimPrefix(campaign, "/campaigns/") + "&state=" + state)
}

// Preflight starts a campaign's preflight, and returns the result once it is done.
func (s *Shop) Preflight(campaign string) (preflight Object) {
	s.T.Helper()
	s.Call("POST "+campaign+"/statement", nil)
	Until(s.T, "the preflight is done", func() bool {
		preflight = s.Call("GET "+campaign+"/statement", nil)
		return preflight["state"] == "done"
	})
	return preflight
}

// SuppressionReasons runs a marketing campaign to everyone, and returns each message's reason in the order of the phone
// numbers. The reason is "" for a message that was sent.
func (s *Shop) SuppressionReasons() []any {
	s.T.Helper()
	campaign := s.Launch(Object{"template_id": s.Template("marketing", "八折")})
	s.Await(campaign, "finished")
	return Pluck(s.Messages(campaign, ""), "reason")
}

// RepeatJob adds a draft, and returns the request body for a job that repeats the draft at the given timing.
func (s *Shop) RepeatJob(timing Object) Object {
	s.T.Helper()
	draft := strings.TrimPrefix(s.Draft(nil), "/campaigns/")
	return Object{"kind": "campaign.repeat", "name": "Birthdays", "argument": Object{"campaign_id": draft}, "timing": timing}
}
