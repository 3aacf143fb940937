package aliyun_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

func TestEachCarriersFilingIsRead(t *testing.T) {
	server, sender := start(t)
	for _, want := range []sms.Filing{
		{{Carrier: "mobile", State: sms.FilingFailed, Reason: "资质不符"}, {Carrier: "unicom", State: sms.FilingGood}, {Carrier: "telecom", State: sms.FilingLapsed}},
		{{Carrier: "mobile", State: sms.FilingMissing}, {Carrier: "unicom", State: sms.FilingPending}, {Carrier: "telecom", State: sms.FilingUnproven}},
		sms.UnknownFiling(""), // A missing status is not 0, which means failed.
	} {
		server.SetCatalogue(provider.Catalogue{Signatures: []provider.FiledSignature{{Name: "鸿雁", Carriers: want}}})
		got, err := sender.(provider.FilingReader).Filing(t.Context(), "鸿雁")
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestAFilingThatTheKeyMayNotSeeIsUnknownAndAThrottleIsAnError(t *testing.T) {
	server, sender := start(t)
	server.Refuse("GetSmsSign", "isp.RAM_PERMISSION_DENY")
	got, err := sender.(provider.FilingReader).Filing(t.Context(), "鸿雁")
	require.NoError(t, err)
	require.Equal(t, sms.UnknownFiling("isp.RAM_PERMISSION_DENY"), got)

	server.Refuse("GetSmsSign", "Throttling.User")
	_, err = sender.(provider.FilingReader).Filing(t.Context(), "鸿雁")
	require.ErrorContains(t, err, "Throttling.User")
}
