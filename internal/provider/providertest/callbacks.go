package providertest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

func (s Subject) checkCallbacks(t *testing.T) {
	sender, _ := Open(t, s.Kind, s.Start(t, Accepts).Config)
	reader, readsCallbacks := sender.(provider.CallbackReader)
	require.Equal(t, readsCallbacks, s.Callback.Body != nil)
	if !readsCallbacks {
		return
	}
	require.NotEmpty(t, read(t, reader, s.Callback).Receipts)
	broken := s.Callback
	broken.Body = []byte("\x00<%zz")
	inbound, err := reader.ReadCallback(broken)
	require.Error(t, err)
	require.Empty(t, inbound)
	if s.Forge != nil {
		inbound, err = reader.ReadCallback(s.Forge(s.Callback))
		require.ErrorIs(t, err, provider.ErrBadSignature)
		require.Empty(t, inbound)
		s.requireNoSecrets(t, err)
	}
	to := s.Message.To
	for name, number := range map[string]string{"a whole number": to, "a masked number": to[:len(to)-4] + "****"} {
		t.Run(name, func(t *testing.T) { s.checkInbound(t, reader, number) })
	}
	for scenario, want := range map[Scenario]provider.Result{
		OptedOut: {Outcome: provider.Rejected, Fault: provider.OptedOut}, Suspended: {Outcome: provider.NotTaken},
	} {
		t.Run(string(scenario), func(t *testing.T) {
			sender, _ := Open(t, s.Kind, s.Start(t, scenario).Config)
			got := Send(t, sender, s.Message).Results[0]
			require.Equal(t, want, provider.Result{Outcome: got.Outcome, Fault: got.Fault}, got.Code)
			s.requireNoSecrets(t, got)
		})
	}
}

func (s Subject) checkInbound(t *testing.T, reader provider.CallbackReader, number string) {
	request := s.OptOut(number)
	receipts := read(t, reader, request).Receipts
	require.Len(t, receipts, 1)
	require.Equal(t, provider.OptedOut, receipts[0].Fault)
	require.NotEmpty(t, receipts[0].ID+receipts[0].Reference)
	if receipts[0].To != "" || strings.Contains(string(request.Body), number[len(number)-4:]) {
		require.Equal(t, number, receipts[0].To, "its recipient may have been erased")
	}

	replies := read(t, reader, s.Reply(number, "STOP")).Replies
	require.Len(t, replies, 1)
	require.NotEmpty(t, replies[0].Reference)
	want := provider.Reply{From: number, OrFrom: replies[0].OrFrom, Text: "STOP", Reference: replies[0].Reference, SentAt: replies[0].SentAt}
	require.Equal(t, []provider.Reply{want}, read(t, reader, s.Reply(number, "STOP")).Replies, "a repeat can be told")
}

func read(t *testing.T, reader provider.CallbackReader, request provider.CallbackRequest) provider.Inbound {
	inbound, err := reader.ReadCallback(request)
	require.NoError(t, err)
	return inbound
}
