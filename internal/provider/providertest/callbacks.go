package providertest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

func (s Subject) checkCallbacks(t *testing.T) {
	sender, _ := Open(t, s.Kind, s.Play(t, Accepts).Config)
	listener, listens := sender.(provider.Listener)
	require.Equal(t, listens, s.Callback.Body != nil)
	if !listens {
		return
	}
	require.NotEmpty(t, read(t, listener, s.Callback).Receipts)
	broken := s.Callback
	broken.Body = []byte("\x00<%zz")
	inbound, err := listener.ReadCallback(broken)
	require.Error(t, err)
	require.Empty(t, inbound)
	if s.Forge != nil {
		inbound, err = listener.ReadCallback(s.Forge(s.Callback))
		require.ErrorIs(t, err, provider.ErrForged)
		require.Empty(t, inbound)
		s.hidesSecrets(t, err)
	}
	to := s.Message.To
	for name, number := range map[string]string{"a whole number": to, "a masked number": to[:len(to)-4] + "****"} {
		t.Run(name, func(t *testing.T) { s.checkNews(t, listener, number) })
	}
	for scene, want := range map[Scene]provider.Result{
		OptedOut: {Outcome: provider.Rejected, Fault: provider.OptedOut}, Suspended: {Outcome: provider.NotTaken},
	} {
		t.Run(string(scene), func(t *testing.T) {
			sender, _ := Open(t, s.Kind, s.Play(t, scene).Config)
			got := Send(t, sender, s.Message).Results[0]
			require.Equal(t, want, provider.Result{Outcome: got.Outcome, Fault: got.Fault}, got.Code)
			s.hidesSecrets(t, got)
		})
	}
}

func (s Subject) checkNews(t *testing.T, listener provider.Listener, number string) {
	posted := s.OptOut(number)
	receipts := read(t, listener, posted).Receipts
	require.Len(t, receipts, 1)
	require.Equal(t, provider.OptedOut, receipts[0].Fault)
	require.NotEmpty(t, receipts[0].ID+receipts[0].Reference)
	if receipts[0].To != "" || strings.Contains(string(posted.Body), number[len(number)-4:]) {
		require.Equal(t, number, receipts[0].To, "its recipient may have been erased")
	}

	replies := read(t, listener, s.Reply(number, "STOP")).Replies
	require.Len(t, replies, 1)
	require.NotEmpty(t, replies[0].Reference)
	want := provider.Reply{From: number, OrFrom: replies[0].OrFrom, Text: "STOP", Reference: replies[0].Reference, SentAt: replies[0].SentAt}
	require.Equal(t, []provider.Reply{want}, read(t, listener, s.Reply(number, "STOP")).Replies, "a repeat can be told")
}

func read(t *testing.T, listener provider.Listener, posted provider.Posted) provider.Inbound {
	inbound, err := listener.ReadCallback(posted)
	require.NoError(t, err)
	return inbound
}
