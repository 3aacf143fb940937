package tencent_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi/smsapitest"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent/tencenttest"
	"github.com/hongyan-sms/hongyan/internal/sms"
)

func TestALookupConfirmsOnlyWhatItCanTell(t *testing.T) {
	sentAt := time.Now().Add(-time.Hour)
	status := func(serial, context, report string, after time.Duration) tencenttest.Message {
		return tencenttest.Message{To: first, Serial: serial, Context: context, Report: report, At: sentAt.Add(after)}
	}
	type statuses = []tencenttest.Message
	bare := status("s", "", "DELIVRD", time.Second)
	for name, c := range map[string]struct {
		listed     statuses
		references []string
		byTime     bool
		want       string
	}{
		"by reference":             {listed: statuses{bare, status("r", "", "UNDELIV", time.Minute)}, references: []string{"r"}, want: "UNDELIV"},
		"by label":                 {listed: statuses{bare, status("r", "label", "UNDELIV", time.Minute)}, want: "UNDELIV"},
		"one of two arrived":       {listed: statuses{status("r", "label", "DELIVRD", 0), status("s", "label", "UNDELIV", 0)}, want: "DELIVRD"},
		"nothing listed":           {byTime: true},
		"by time, unasked":         {listed: statuses{bare}},
		"by time":                  {listed: statuses{bare}, byTime: true, want: "DELIVRD"},
		"two at that time":         {listed: statuses{bare, bare}, byTime: true},
		"at other times":           {listed: statuses{status("r", "", "DELIVRD", -time.Minute), status("s", "", "DELIVRD", 10*time.Minute)}, byTime: true},
		"another's label":          {listed: statuses{status("s", "other", "DELIVRD", 0)}, byTime: true},
		"its reference is missing": {listed: statuses{bare}, references: []string{"r"}, byTime: true},
	} {
		server, sender := start(t, object{"match_by_time": c.byTime})
		server.Change(func(state *tencenttest.State) { state.Taken = c.listed })
		found, err := sender.Find(t.Context(), []provider.Question{{ID: "m", To: first, Label: "label", References: c.references, SentAt: sentAt}})
		require.NoError(t, err)
		want := map[string]provider.Finding{}
		if c.want != "" {
			want["m"] = provider.Finding{Outcome: provider.Accepted, Receipt: &provider.Receipt{Delivered: c.want == "DELIVRD", Code: c.want}}
		}
		require.Equal(t, want, found, name)
	}
}

func TestLookupsThatTheRateHasNoRoomForAreLeftOut(t *testing.T) {
	server, sender := start(t, object{"lookups_per_second": 1})
	ctx, cancel := context.WithTimeout(t.Context(), 900*time.Millisecond)
	defer cancel()
	found, _ := sender.Find(ctx, slices.Repeat([]provider.Question{{ID: "m", To: first, SentAt: time.Now()}}, 30))
	require.Empty(t, found)
	require.LessOrEqual(t, len(server.Calls()), 1)
}

func TestTheCatalogueHasEveryPageOfBothLists(t *testing.T) {
	server, sender := start(t, nil)
	want := smsapitest.LongCatalogue(200, "${1}，您的余额为$${10}")
	everywhere, abroad := want.Templates[199], want.Templates[0]
	everywhere.Abroad, abroad.Abroad, abroad.Code = true, true, "2400000"
	want.Templates = append(want.Templates, everywhere, abroad)
	want.Signatures[1].OnlyFor = provider.ForMainland
	want.Signatures = append(want.Signatures, provider.FiledSignature{Name: want.Signatures[1].Name, OnlyFor: provider.ForAbroad, State: provider.Passed})
	server.SetCatalogue(want)
	got, err := sender.Catalogue(t.Context())
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestValuesAreHeldToTencentsLimits(t *testing.T) {
	_, sender := start(t, object{"longest_value": 6})
	for value, want := range map[string]string{"": "", "一二三四五六": "", "一二三四五六七": "value_too_long", "t.cn/a": "value_has_link"} {
		require.Equal(t, want, sender.CheckValue(sms.Notice, value), value)
	}
	for value, want := range map[string]string{"012345": "", "0123456": "value_not_a_code", "12ab": "value_not_a_code"} {
		require.Equal(t, want, sender.CheckValue(sms.Code, value), value)
	}
}
