package aliyun_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun/aliyuntest"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi/smsapitest"
)

func TestALookupFindsALostResponseAndNeverReportsAbsent(t *testing.T) {
	server, sender := start(t)
	server.LoseAnswers(true)
	require.Equal(t, provider.Unknown, providertest.Send(t, sender, message(first, "a")).Results[0].Outcome)
	found, err := sender.Find(t.Context(), []provider.Lookup{
		{ID: "other number", To: second, Label: "label", SentAt: time.Now()},
		{ID: "other label", To: first, Label: "other", SentAt: time.Now()},
		{ID: "taken", To: first, Label: "label", SentAt: time.Now()},
	})
	require.NoError(t, err)
	require.Equal(t, map[string]provider.LookupResult{"taken": {Outcome: provider.Accepted}}, found)
}

func TestALookupReadsPastMidnightAndTheFirstPage(t *testing.T) {
	server, sender := start(t)
	midnight := time.Now().Truncate(24 * time.Hour).Add(-32 * time.Hour)
	filed := func(outID, report string) aliyuntest.Message {
		return aliyuntest.Message{Number: first[3:], OutID: outID, Report: report, At: midnight.Add(time.Second)}
	}
	server.Change(func(state *aliyuntest.State) {
		state.Taken = append(slices.Repeat([]aliyuntest.Message{filed("", "DELIVERED")}, 120),
			filed("dead", "INVALID_NUMBER"), filed("resent", "DELIVERED"), filed("resent", "EXPIRED"),
			filed("on its way", ""), filed("on its way", "EXPIRED"))
	})
	var lookups []provider.Lookup
	for _, label := range []string{"", "dead", "resent", "on its way"} {
		lookups = append(lookups, provider.Lookup{ID: label, To: first, Label: label, SentAt: midnight.Add(-time.Second)})
	}
	found, err := sender.Find(t.Context(), lookups)
	require.NoError(t, err)
	require.Equal(t, map[string]provider.LookupResult{
		"dead":       {Outcome: provider.Accepted, Receipt: &provider.Receipt{Code: "INVALID_NUMBER", Fault: provider.Dead}},
		"resent":     {Outcome: provider.Accepted, Receipt: &provider.Receipt{Code: "DELIVERED", Delivered: true}},
		"on its way": {Outcome: provider.Accepted},
	}, found)
}

func TestARowWithAliyunsOwnCodeSettlesUnlessARecordedRefusalExplainsIt(t *testing.T) {
	const limit, optOut = "isv.BUSINESS_LIMIT_CONTROL", "isv.CUSTOMER_REFUSED"
	now := time.Now()
	type attempts = []provider.Attempt
	refused := provider.Attempt{At: now, Result: provider.Result{Outcome: provider.Retry, Code: limit}}
	limited := &provider.Receipt{Code: limit, MayEcho: true}
	optedOut := &provider.Receipt{Code: optOut, Fault: provider.OptedOut, MayEcho: true}
	server, sender := start(t)
	for name, c := range map[string]struct {
		rows    []string
		earlier attempts
		want    *provider.Receipt
	}{
		"none recorded":            {[]string{limit}, nil, limited},
		"recorded":                 {[]string{limit}, attempts{refused}, nil},
		"listed with no prefix":    {[]string{"BUSINESS_LIMIT_CONTROL"}, attempts{refused}, nil},
		"one row more":             {[]string{limit, limit}, attempts{refused}, limited},
		"as many rows":             {[]string{limit, limit}, attempts{refused, refused}, nil},
		"recorded two days before": {[]string{limit}, attempts{{At: now.Add(-48 * time.Hour), Result: refused.Result}}, limited},
		"another code":             {[]string{limit, optOut}, attempts{refused}, optedOut},
		"an opt-out among others":  {[]string{optOut, limit}, nil, optedOut},
	} {
		server.Change(func(state *aliyuntest.State) {
			state.Taken = nil
			for _, code := range c.rows {
				state.Taken = append(state.Taken, aliyuntest.Message{Number: first[3:], OutID: "label", Report: code, At: now})
			}
		})
		found, err := sender.Find(t.Context(), []provider.Lookup{{ID: "m", To: first, Label: "label", SentAt: now, OtherAttempts: c.earlier}})
		require.NoError(t, err)
		want := map[string]provider.LookupResult{}
		if c.want != nil {
			want["m"] = provider.LookupResult{Outcome: provider.Accepted, Receipt: c.want}
		}
		require.Equal(t, want, found, name)
	}
}

func TestTheCatalogueHasEveryPage(t *testing.T) {
	server, sender := start(t)
	want := smsapitest.LongCatalogue(101, "${name}，您好")
	want.Templates[0].Kind, want.Templates[1].Kind, want.Templates[2].Kind, want.Templates[3].Abroad = sms.Code, sms.Notice, sms.Marketing, true
	want.Signatures[1].OnlyFor = provider.ForCodes
	server.SetCatalogue(want)
	got, err := sender.Catalogue(t.Context())
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestValuesAreHeldToAliyunsLimits(t *testing.T) {
	_, sender := start(t)
	for value, want := range map[string]string{"": "", strings.Repeat("长", 35): "", strings.Repeat("长", 36): "value_too_long", "t.cn/a": "value_has_link"} {
		require.Equal(t, want, sender.CheckValue(sms.Notice, value), value)
	}
}
