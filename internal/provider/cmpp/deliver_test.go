package cmpp_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

func (g *gateway) report(about uint64, state string) []byte {
	content := g.pack(reportLayout, values{"Msg_Id": id(about), "Stat": state, "Submit_time": "2612011200", "Dest_terminal_Id": "13800138000"})
	return g.pack(deliverLayout, values{"Msg_Id": id(5), "Src_terminal_Id": "13800138000", "Registered_Delivery": "\x01", "Msg_Content": string(content)})
}

func (g *gateway) reply(from, hasHeader, format, content string) []byte {
	return g.pack(deliverLayout, values{"Msg_Id": id(5), "Src_terminal_Id": from, "TP_udhi": hasHeader, "Msg_Fmt": format, "Msg_Content": content})
}

func (g *gateway) deliver(want byte, bodies ...[]byte) {
	for _, body := range bodies {
		g.push(5, body)
	}
	for range bodies {
		outer, result := g.acknowledged()
		require.Equal(g.t, id(5), outer)
		require.Equal(g.t, want, result)
	}
}

func TestReportsMatchOnTheInnerID(t *testing.T) {
	inBothVersions(t, func(t *testing.T, version string) {
		g, sender, inbox := start(t, version)
		reference := send(t, sender, mainland, "hi").References[0]
		g.deliver(0, g.report(firstID, "ACCEPTD"), g.report(firstID, "DELIVRD"), g.report(2, "MK:0001"), g.report(3, "MI:0024"))
		inbound, _ := inbox.Seen()
		require.Equal(t, []provider.Receipt{
			{Reference: reference, Delivered: true, Code: "DELIVRD"},
			{Reference: "2", Code: "MK:0001", Fault: provider.Dead},
			{Reference: "3", Code: "MI:0024"},
		}, inbound.Receipts)
	})
}

func TestWhatArrivesDuringAStoreSharesTheNext(t *testing.T) {
	g, sender, inbox := start(t, "3.0")
	release := inbox.Hold()
	defer release()
	for i := range uint64(40) {
		g.push(5, g.report(i+1, "DELIVRD"))
		g.push(5, g.reply("13800138000", "", "\x00", "TD"))
	}
	require.Eventually(t, func() bool { return inbox.Stores() > 0 }, time.Minute, time.Millisecond)

	// The answer to an active test shows that all before it has been read, and that none of it is acknowledged.
	g.push(8, nil)
	require.Equal(t, uint32(0x80000008), (<-g.received).command)
	require.Equal(t, provider.Accepted, send(t, sender, mainland, "hi").Outcome)
	release()
	for range 80 {
		_, result := g.acknowledged()
		require.Zero(t, result)
	}
	require.LessOrEqual(t, inbox.Stores(), 2)
	inbound, _ := inbox.Seen()
	require.Len(t, inbound.Receipts, 40)
	require.Len(t, inbound.Replies, 40)
}

func TestReplies(t *testing.T) {
	inBothVersions(t, func(t *testing.T, version string) {
		g, _, inbox := start(t, version)
		g.deliver(0,
			g.reply("13800138000", "", "\x00", "TD"), g.reply("13800138000", "", "\x00", "TD"),
			g.reply("8613800138000", "", "\x0f", "\xbe\xdc\xca\xd5"),
			g.reply("13800138000", "\x01", "\x08", "\x05\x00\x03\x01\x02\x02\x8b\xa2"),
			g.reply("13800138000", "\x01", "\x08", "\x05\x00\x03\x01\x02\x01\x90\x00"))
		inbound, _ := inbox.Seen()
		require.Len(t, inbound.Replies, 4)
		for i, text := range []string{"TD", "TD", "拒收", "退订"} {
			require.Equal(t, []string{mainland, text}, []string{inbound.Replies[i].From, inbound.Replies[i].Text})
		}
		require.Equal(t, inbound.Replies[0].Reference, inbound.Replies[1].Reference, "a repeat is known by its reference")
		require.NotEqual(t, inbound.Replies[0].Reference, inbound.Replies[2].Reference, "though the gateway used its ID again")
	})
}

func TestAReplyFromChicagoOrTheMainlandHasBothReadings(t *testing.T) {
	g, _, inbox := start(t, "3.0")
	g.deliver(0, g.reply("13125550123", "", "\x00", "TD"))
	inbound, _ := inbox.Seen()
	require.Equal(t, []string{"+8613125550123", "+13125550123"}, []string{inbound.Replies[0].From, inbound.Replies[0].OrFrom})
}

func TestMalformedRequestsHarmNothingElse(t *testing.T) {
	inBothVersions(t, func(t *testing.T, version string) {
		g, sender, inbox := start(t, version)
		g.push(0x99, nil)
		g.deliver(1, g.report(1, "DELIVRD")[:90], g.report(1, "\xff"), g.reply("", "", "\x08", ""), g.reply("13800138000", "\x01", "\x08", "\x09"))
		require.Eventually(t, func() bool { _, malformed := inbox.Seen(); return malformed == 5 }, time.Minute, time.Millisecond)
		require.Equal(t, provider.Accepted, send(t, sender, mainland, "hi").Outcome)
		require.Empty(t, g.binds)
		inbound, _ := inbox.Seen()
		require.Empty(t, inbound)
	})
}
