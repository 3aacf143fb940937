package policy_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/contract/optin"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

func at(clock string) time.Time {
	parsed, _ := time.Parse(time.DateTime, "2027-01-04 "+clock+":00")
	return parsed
}

func TestSendWindow(t *testing.T) {
	for window, open := range map[policy.SendWindow]map[string]bool{
		{Start: "08:00", End: "21:00"}: {"07:59": false, "08:00": true, "20:59": true, "21:00": false},
		{Start: "22:00", End: "02:00"}: {"21:59": false, "23:00": true, "01:59": true, "02:00": false},
		{Start: "00:00", End: "24:00"}: {"00:00": true, "23:59": true},
	} {
		for clock, want := range open {
			batch := policy.Batch{Now: at(clock), State: messaging.BatchOpen, Kind: policy.CampaignBatch, Template: sms.Marketing, Settings: policy.Settings{SendWindow: &window}}
			require.Equal(t, want, batch.Check().Passes(), "%v at %s", window, clock)
			require.Equal(t, !want, batch.Check().Waits())
			batch.Template = sms.Notice
			require.True(t, batch.Check().Passes())
		}
	}
}

func TestCapsSlide(t *testing.T) {
	batch := policy.Batch{Kind: policy.CampaignBatch, Template: sms.Marketing, Settings: policy.Settings{
		MarketingCaps: []policy.MarketingCap{{Count: 1, Hours: 1}, {Count: 2, Hours: 24}},
	}}
	passes := func(history policy.History, now time.Time) bool {
		batch.Now = now
		return batch.CheckRecipient(&policy.Recipient{History: history}).Passes()
	}
	one := policy.History{}.Add(at("08:00"))
	two := one.Add(at("10:00"))
	require.False(t, passes(one, at("08:59")))
	require.True(t, passes(one, at("09:01")))
	require.False(t, passes(two, at("07:59").AddDate(0, 0, 1)))
	require.True(t, passes(two, at("08:01").AddDate(0, 0, 1)))
	require.Equal(t, one, two.Remove(at("10:00")))
	require.Len(t, two.Add(at("08:00").AddDate(0, 2, 0)), len(one), "what no cap can count is forgotten")
}

func TestWhichChecksApplyToEachKindOfBatch(t *testing.T) {
	settings := policy.Defaults()
	settings.RequireConsent = true
	recipients := []policy.Recipient{
		{Consent: optin.Given, Blocked: policy.BlockMarketing},
		{Consent: optin.Refused},
		{Consent: optin.Unrecorded},
		{Consent: optin.Given, ReplyUnclear: true},
		{Consent: optin.Given, History: policy.History{}.Add(at("20:00")).Add(at("20:30"))},
	}
	for name, c := range map[string]struct {
		batch policy.Batch
		// The first is the batch's own reason, at night.
		want []messaging.Reason
	}{
		"marketing":   {policy.Batch{Kind: policy.CampaignBatch, Template: sms.Marketing}, []messaging.Reason{"send_window", "blacklist", "no_consent", "no_consent", "reply_unclear", "frequency_cap"}},
		"promotional": {policy.Batch{Kind: policy.CampaignBatch, Template: sms.Notice, Promotional: true}, []messaging.Reason{"send_window", "blacklist", "no_consent", "no_consent", "reply_unclear", ""}},
		"test":        {policy.Batch{Kind: policy.TestBatch, Template: sms.Marketing}, []messaging.Reason{"", "blacklist", "no_consent", "", "reply_unclear", ""}},
		"notice":      {policy.Batch{Kind: policy.CampaignBatch, Template: sms.Notice}, make([]messaging.Reason, 6)},
		"code":        {policy.Batch{Kind: policy.SingleBatch, Template: sms.Code}, make([]messaging.Reason, 6)},
	} {
		c.batch.Now, c.batch.State, c.batch.Settings = at("23:00"), messaging.BatchOpen, settings
		got := []messaging.Reason{c.batch.Check().Reason}
		for _, recipient := range recipients {
			got = append(got, c.batch.CheckRecipient(&recipient).Reason)
		}
		require.Equal(t, c.want, got, name)

		c.batch.Holds = []policy.Hold{policy.ConsentHold}
		require.Equal(t, c.want[1] != "", c.batch.Check().Reason == messaging.OnHold, name)
	}
}

func TestEachKindsLaneAndWhatStopsIt(t *testing.T) {
	for _, c := range []struct {
		kind              policy.BatchKind
		template          sms.Kind
		lane              policy.Lane
		held, blacklisted bool
	}{
		{policy.CampaignBatch, sms.Notice, policy.BulkLane, true, true},
		{policy.SingleBatch, sms.Code, policy.CodeLane, false, true},
		{policy.SingleBatch, sms.Notice, policy.NoticeLane, false, true},
		{policy.SingleBatch, sms.Marketing, policy.BulkLane, false, true},
		{policy.TestBatch, sms.Marketing, policy.NoticeLane, true, true},
		{policy.StaffBatch, "", policy.NoticeLane, false, false},
		{policy.EventBatch, "", policy.NoticeLane, false, false},
		{policy.BulkEventBatch, "", policy.BulkLane, false, false},
	} {
		batch := policy.Batch{Kind: c.kind, Template: c.template, State: messaging.BatchOpen, Holds: []policy.Hold{policy.OperatorHold}}
		require.Equal(t, c.lane, c.kind.Lane(c.template), "%+v", c)
		require.Equal(t, c.held, batch.Check().Waits(), "%+v", c)
		require.Equal(t, !c.blacklisted, batch.CheckRecipient(&policy.Recipient{Blocked: policy.BlockAll}).Passes(), "%+v", c)
	}
}
