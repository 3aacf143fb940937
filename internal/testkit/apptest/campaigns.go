package apptest

import (
	"fmt"
	"maps"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
)

// Counts is a campaign's counts that are not zero, without the audience.
type Counts = map[string]int

// Unlimited turns off the send window and the caps, so that a test runs at any hour.
func (s *Shop) Unlimited() *Shop {
	s.Call("PATCH /settings", Object{"send_window": nil, "marketing_caps": nil})
	return s
}

// AddCustomers imports customers named N0, N1… with an attribute n, and returns their numbers in order.
func (s *Shop) AddCustomers(count int) []string {
	s.T.Helper()
	numbers := make([]string, count)
	var file strings.Builder
	file.WriteString("phone,name,n\n")
	for i := range numbers {
		numbers[i] = fmt.Sprintf("+86139%08d", i)
		fmt.Fprintf(&file, "%s,N%d,%d\n", numbers[i], i, i)
	}
	s.Call("POST /imports?kind=customers&wait=true", []byte(file.String()))
	return numbers
}

// Channel adds an http channel to a gateway. Beside a channel's own fields it takes batch_size and lookup.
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

// Template adds a template signed 鸿雁商城.
func (s *Shop) Template(kind, body string) string {
	s.T.Helper()
	return s.Create("/templates", Object{"name": "template", "kind": kind, "signature": "鸿雁商城", "body": body})
}

// Segment adds a segment.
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

// Launch is Draft, launched.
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
		var now string
		now, counts = s.Progress(campaign)
		return now == state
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

// Messages returns a campaign's messages in a state, or in any for "".
func (s *Shop) Messages(campaign, state string) []Object {
	s.T.Helper()
	return s.Items("/messages?limit=1000&campaign_id=" + strings.TrimPrefix(campaign, "/campaigns/") + "&state=" + state)
}
