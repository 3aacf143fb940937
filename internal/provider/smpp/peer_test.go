//go:build peers

package smpp_test

import (
	"bufio"
	"context"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
	"github.com/hongyan-sms/hongyan/internal/provider/smpp"
)

// perl is testdata/smsc.pl.
type perl struct {
	config map[string]any
	events *bufio.Scanner
}

func startPerl(t *testing.T) perl {
	ctx, kill := context.WithTimeout(context.Background(), time.Minute) // It outlives the senders, which unbind.
	command := exec.CommandContext(ctx, "perl", "testdata/smsc.pl")
	command.Stderr = t.Output()
	output, err := command.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	t.Cleanup(func() {
		kill()
		_ = command.Wait()
	})
	events := bufio.NewScanner(output)
	require.True(t, events.Scan(), "this needs Net::SMPP, which Debian has as libnet-smpp-perl")
	port, err := strconv.Atoi(events.Text())
	require.NoError(t, err)
	return perl{events: events, config: map[string]any{
		"host": "127.0.0.1", "port": port, "system_id": "hongyan", "password": "secret", "source": "Shop",
		"submit_id_base": "hex", "receipt_id_base": "decimal",
	}}
}

// expect passes over other events.
func (p perl) expect(t *testing.T, events ...string) {
	t.Helper()
	for _, event := range events {
		var passed []string
		for p.events.Scan() && p.events.Text() != event {
			passed = append(passed, p.events.Text())
		}
		require.Equal(t, event, p.events.Text(), "it saw %q", passed)
	}
}

func TestPeerRefusesAWrongPassword(t *testing.T) {
	peer := startPerl(t)
	sender, _ := providertest.Open(t, smpp.Kind, with(peer.config, "password", "wrong"))
	require.Equal(t, provider.Result{Outcome: provider.NotTaken, Code: "bad_credentials"}, send(t, sender, abroad, "hi"))
	peer.expect(t, "bind hongyan 34 14")
}

func TestPeerReadsMessagesAndReportsEachPart(t *testing.T) {
	peer := startPerl(t)
	sender, inbox := providertest.Open(t, smpp.Kind, peer.config)
	const gsm = "@£$¥èéùìòÇØøÅåΔ_ΦΓΛΩΠΨΣΘΞÆæßÉ !\"#¤%&'()*+,-./09:;<=>?¡AZÄÖÑÜ§¿azäöñüà^{}\\[~]|€"
	var want []provider.Receipt
	for _, c := range []struct {
		to    string
		parts []string
	}{
		{abroad, []string{gsm}},
		{mainland, []string{"【鸿雁】你好"}},
		{abroad, []string{strings.Repeat("]", 76), strings.Repeat("]", 76), "]"}},
		{abroad, []string{strings.Repeat("😎", 33), strings.Repeat("😎", 3)}},
	} {
		result := send(t, sender, c.to, strings.Join(c.parts, ""))
		require.Equal(t, provider.Accepted, result.Outcome)
		for i, part := range c.parts {
			peer.expect(t, "submit 5:Shop 1:"+c.to[1:]+" "+strconv.Itoa(i+1)+"/"+strconv.Itoa(len(c.parts))+" "+part)
			want = append(want, provider.Receipt{Reference: result.References[i], Delivered: true, Code: "DELIVRD"})
		}
	}
	want = append(want, provider.Receipt{Reference: send(t, sender, abroad, "fail").References[0], Code: "UNDELIV"})
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		inbound, _ := inbox.Seen()
		assert.Equal(t, want, inbound.Receipts)
	}, 30*time.Second, time.Millisecond)
}

func TestPeerReplies(t *testing.T) {
	peer := startPerl(t)
	sender, inbox := providertest.Open(t, smpp.Kind, peer.config)
	send(t, sender, mainland, "reply")
	const stored = "deliver_sm_resp 0"
	peer.expect(t, stored, stored, stored, stored)
	inbound, malformed := inbox.Seen()
	require.Equal(t, []provider.Reply{{From: mainland, Text: "退订"}, {From: mainland, Text: "5€ @ home"}}, inbound.Replies)
	require.Zero(t, malformed)
}

func TestPeerKeepsAliveReconnectsAndUnbinds(t *testing.T) {
	peer := startPerl(t)
	t.Run("while it runs", func(t *testing.T) {
		sender, _ := providertest.Open(t, smpp.Kind, with(peer.config, "keep_alive_seconds", 1))
		send(t, sender, abroad, "enquire")
		peer.expect(t, "bind hongyan 34 0", "enquire_link_resp 0", "enquire_link 0")
		require.Equal(t, provider.Result{Outcome: provider.Unknown, Code: "connection_lost"}, send(t, sender, abroad, "hang up"))
		peer.expect(t, "bind hongyan 34 0")
		require.Equal(t, provider.Accepted, send(t, sender, abroad, "again").Outcome)
	})
	peer.expect(t, "unbind 0")
}
