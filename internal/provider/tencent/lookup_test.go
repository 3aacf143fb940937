package tencent_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi/smsapitest"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent/tencenttest"
)

func TestARecordIsTakenForAMessageOnlyIfThatIsSure(t *testing.T) {
	const text, masked = "【鸿雁】张三，您的取件码是123456。", "【鸿雁】张*，您的取件码是****。"
	const limit, optOut = "LimitExceeded.PhoneNumberThirtySecondLimit", "FailedOperation.PhoneNumberInBlacklist"
	type (
		listed = []tencenttest.Message
		others = []provider.Attempt
	)
	sentAt := time.Now().Add(-time.Hour)
	sent := func(serial, content, report string, after time.Duration) tencenttest.Message {
		return tencenttest.Message{To: first, Serial: serial, Content: content, Report: report, At: sentAt.Add(after)}
	}
	refused := func(code string) tencenttest.Message {
		return tencenttest.Message{To: first, Content: masked, Refusal: code, At: sentAt}
	}
	call := func(text string, outcome provider.Outcome, code string, references ...string) provider.Attempt {
		return provider.Attempt{At: sentAt.Add(-time.Minute), Text: text, Result: provider.Result{Outcome: outcome, Code: code, References: references}}
	}
	found := func(receipt *provider.Receipt, references ...string) *provider.LookupResult {
		return &provider.LookupResult{Outcome: provider.Accepted, Receipt: receipt, References: references}
	}
	own, twin := sent("own", masked, "DELIVRD", time.Second), sent("twin", masked, "UNDELIV", -time.Minute)
	arrived := found(&provider.Receipt{Delivered: true, Code: "DELIVRD"}, "own")
	server, sender := start(t, object{"lookups_per_second": 20})
	for name, c := range map[string]struct {
		listed     listed
		references []string
		others     others
		want       *provider.LookupResult
	}{
		"nothing listed":           {},
		"by reference":             {listed: listed{own, twin}, references: []string{"own"}, want: arrived},
		"its reference is missing": {listed: listed{twin}, references: []string{"own"}},
		"past the first page":      {listed: append(listed{own}, slices.Repeat(listed{sent("s", "另一条", "", time.Minute)}, 60)...), want: arrived},
		"with no signature":        {listed: listed{sent("own", "张三，您的取件码是12**56。", "DELIVRD", 0)}, want: arrived},
		"in flight":                {listed: listed{sent("own", masked, "", 0)}, want: found(nil, "own")},
		"a dead number":            {listed: listed{sent("own", masked, "MK:0001", 0)}, want: found(&provider.Receipt{Code: "MK:0001", Fault: provider.Dead}, "own")},
		"at other times":           {listed: listed{sent("a", masked, "", -6*time.Minute), sent("b", masked, "", 8*time.Minute)}},
		"other texts": {listed: listed{
			sent("a", "【鸿雁】李*，您的取件码是****。", "", 0), sent("b", "【别家】张*，您的取件码是****。", "", 0), sent("c", "【鸿雁】****。", "", 0), sent("d", "", "", 0),
		}},
		"two that fit":                 {listed: listed{own, twin}},
		"the other is ours":            {listed: listed{own, twin}, others: others{call(text, provider.Accepted, "", "twin")}, want: arrived},
		"only the other is listed":     {listed: listed{twin}, others: others{call(text, provider.Accepted, "", "twin")}},
		"another in doubt fits too":    {listed: listed{own}, others: others{call("【鸿雁】张三，您的取件码是654321。", provider.Unknown, "")}},
		"another in doubt differs":     {listed: listed{own}, others: others{call("【鸿雁】八折", provider.Unknown, "")}, want: arrived},
		"refused":                      {listed: listed{refused(optOut)}, want: found(&provider.Receipt{Code: optOut, Fault: provider.OptedOut})},
		"Tencent timed out":            {listed: listed{refused("InternalError.Timeout")}},
		"only a refusal we recorded":   {listed: listed{refused(limit)}, others: others{call(text, provider.Retry, limit)}},
		"beside a refusal we recorded": {listed: listed{refused(limit), own}, others: others{call(text, provider.Retry, limit)}, want: arrived},
	} {
		server.Change(func(state *tencenttest.State) { state.Taken = c.listed })
		got, err := sender.Find(t.Context(), []provider.Lookup{
			{ID: "m", To: first, SentAt: sentAt, References: c.references, Text: text, Values: []string{"张三", "123456"}, OtherAttempts: c.others},
		})
		require.NoError(t, err)
		want := map[string]provider.LookupResult{}
		if c.want != nil {
			want["m"] = *c.want
		}
		require.Equal(t, want, got, name)
	}
}

func TestALookupKeepsWithinTheTimesThatTencentLists(t *testing.T) {
	server, sender := start(t, object{"match_by_time": true}) // A retired key, which stored channels hold.
	for _, age := range []time.Duration{0, 8 * time.Minute, 71 * time.Hour, 72 * time.Hour} {
		_, err := sender.Find(t.Context(), []provider.Lookup{{To: first, SentAt: time.Now().Add(-age)}})
		require.NoError(t, err, age)
	}
	require.Len(t, server.Calls(), 3)
}

func TestLookupsThatTheRateHasNoRoomForAreLeftOut(t *testing.T) {
	server, sender := start(t, object{"lookups_per_second": 1})
	ctx, cancel := context.WithTimeout(t.Context(), 900*time.Millisecond)
	defer cancel()
	found, _ := sender.Find(ctx, slices.Repeat([]provider.Lookup{{ID: "m", To: first, SentAt: time.Now()}}, 30))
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
