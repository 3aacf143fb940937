package cmpp_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/cmpp"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

const mainland, abroad = "+8613800138000", "+447400123456"

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func inBothVersions(t *testing.T, test func(t *testing.T, version string)) {
	for _, version := range []string{"2.0", "3.0"} {
		t.Run(version, func(t *testing.T) { test(t, version) })
	}
}

func start(t *testing.T, version string) (*gateway, provider.Sender, *providertest.Inbox) {
	g := startGateway(t, version, nil)
	sender, inbox := providertest.Open(t, cmpp.Kind, g.config)
	return g, sender, inbox
}

func send(t *testing.T, sender provider.Sender, to, text string) provider.Result {
	return providertest.Send(t, sender, provider.Message{To: to, Text: text}).Results[0]
}

func TestConformance(t *testing.T) {
	answers := map[providertest.Scenario]func(*gateway) []byte{
		providertest.Rejects:   func(g *gateway) []byte { return g.pack(respLayout, values{"Result": "\x0d"}) },
		providertest.Throttles: func(g *gateway) []byte { return g.pack(respLayout, values{"Result": "\x08"}) },
		providertest.Hangs:     func(*gateway) []byte { return nil },
		providertest.Garbles:   func(*gateway) []byte { return []byte("<html>\xff{") },
	}
	inBothVersions(t, func(t *testing.T, version string) {
		providertest.Run(t, providertest.Subject{
			Kind: cmpp.Kind, Message: provider.Message{ID: "a", To: mainland, Text: "你好"}, Secrets: []string{secret, "wrong-secret"},
			Start: func(t *testing.T, scenario providertest.Scenario) providertest.Fake {
				g := startGateway(t, version, answers[scenario])
				switch scenario {
				case providertest.BadCredentials:
					g.config["password"] = "wrong-secret"
				case providertest.Down:
					g.config["port"] = servertest.ReservePorts(t)
				}
				return providertest.Fake{Config: g.config, Offers: func() int { return int(g.offers.Load()) }}
			},
		})
	})
}

func TestEveryFieldOfASubmit(t *testing.T) {
	inBothVersions(t, func(t *testing.T, version string) {
		g, sender, _ := start(t, version)
		require.Equal(t, provider.Result{Outcome: provider.Accepted, References: []string{"14457962178742910976"}}, send(t, sender, mainland, "a好"))
		filled := <-g.submits
		for name, value := range filled {
			filled[name] = strings.TrimRight(value, "\x00")
		}
		maps.DeleteFunc(filled, func(_, value string) bool { return value == "" })
		require.Equal(t, values{
			"Pk_total": "\x01", "Pk_number": "\x01", "Registered_Delivery": "\x01", "Service_Id": "MSC01", "Fee_UserType": "\x02",
			"Msg_Fmt": "\x08", "Msg_src": account, "FeeType": "01", "FeeCode": "000000", "Src_Id": "10690001", "DestUsr_tl": "\x01",
			"Dest_terminal_Id": "13800138000", "Msg_Length": "\x04", "Msg_Content": "\x00a\x59\x7d",
		}, filled)
	})
}

func TestLongMessages(t *testing.T) {
	inBothVersions(t, func(t *testing.T, version string) {
		g, sender, _ := start(t, version)
		for _, c := range []struct {
			to, dialled, text, format, character string
			counts                               []int
		}{
			{mainland, "13800138000", strings.Repeat("a", 135), "\x08", "\x00a", []int{67, 67, 1}},
			{abroad, "00447400123456", strings.Repeat("]", 153), "\x00", "]", []int{76, 76, 1}},
			{abroad, "00447400123456", strings.Repeat("😎", 36), "\x08", "\xd8\x3d\xde\x0e", []int{33, 3}},
			{abroad, "00447400123456", strings.Repeat("é", 71), "\x08", "\x00\xe9", []int{67, 4}},
		} {
			require.Len(t, send(t, sender, c.to, c.text).References, len(c.counts))
			var reference string
			for i, count := range c.counts {
				part, place := <-g.submits, string([]byte{byte(len(c.counts)), byte(i + 1)})
				if i == 0 {
					reference = part["Msg_Content"][3:4]
				}
				require.Equal(t, "\x05\x00\x03"+reference+place+strings.Repeat(c.character, count), part["Msg_Content"])
				require.Equal(t, place+"\x01"+c.format, part["Pk_total"]+part["Pk_number"]+part["TP_udhi"]+part["Msg_Fmt"])
				require.Equal(t, c.dialled, strings.TrimRight(part["Dest_terminal_Id"], "\x00"))
			}
		}
	})
}

func TestAThrottledPartGoesAgainAsItWas(t *testing.T) {
	g := startGateway(t, "2.0", func(g *gateway) []byte {
		if g.offers.Load() == 2 {
			return g.pack(respLayout, values{"Result": "\x08"})
		}
		return g.pack(respLayout, values{"Msg_Id": id(uint64(g.offers.Load()))})
	})
	sender, _ := providertest.Open(t, cmpp.Kind, g.config)
	require.Equal(t, provider.Result{Outcome: provider.Accepted, References: []string{"1", "3"}}, send(t, sender, mainland, strings.Repeat("好", 71)))
	<-g.submits
	refused, repeated := <-g.submits, <-g.submits
	require.Equal(t, refused, repeated)
}

func TestAChannelSaysWhichResultsMeanNotTaken(t *testing.T) {
	g := startGateway(t, "2.0", func(g *gateway) []byte { return g.pack(respLayout, values{"Result": "\x67"}) })
	g.config["not_taken_statuses"] = "103"
	sender, _ := providertest.Open(t, cmpp.Kind, g.config)
	require.Equal(t, provider.Result{Outcome: provider.NotTaken, Code: "cmpp_103"}, send(t, sender, mainland, "hi"))
}

func TestTheGatewayAddsTheSignature(t *testing.T) {
	g := startGateway(t, "2.0", nil)
	g.config["gateway_signature"] = "鸿雁商城"
	sender, _ := providertest.Open(t, cmpp.Kind, g.config)
	require.Len(t, send(t, sender, mainland, "【鸿雁商城】"+strings.Repeat("a", 65)).References, 2)
	require.Equal(t, strings.Repeat("\x00a", 61), (<-g.submits)["Msg_Content"][6:])
	require.Equal(t, strings.Repeat("\x00a", 4), (<-g.submits)["Msg_Content"][6:])
}

func TestRefusedLoginsSayWhy(t *testing.T) {
	for code, change := range map[string]map[string]any{"wrong_version": {"version": "3.0"}, "bad_credentials": {"account": "9"}} {
		g := startGateway(t, "2.0", nil)
		maps.Copy(g.config, change)
		sender, _ := providertest.Open(t, cmpp.Kind, g.config)
		require.Equal(t, provider.Result{Outcome: provider.NotTaken, Code: code}, send(t, sender, mainland, "hi"))
	}
}

func TestAShortAccountLogsInHoweverTheGatewayHashesIt(t *testing.T) {
	for _, hashed := range []string{"shop", "shop\x00\x00"} {
		g := startGateway(t, "2.0", nil)
		g.hashed.Store(hashed)
		g.config["account"] = "shop"
		sender, _ := providertest.Open(t, cmpp.Kind, g.config)
		require.Equal(t, provider.Accepted, send(t, sender, mainland, "hi").Outcome, "%q", hashed)
	}
}

func TestActiveTestAndTerminate(t *testing.T) {
	g := startGateway(t, "3.0", nil)
	t.Run("while it runs", func(t *testing.T) {
		sender, _ := providertest.Open(t, cmpp.Kind, g.config)
		g.push(8, nil)
		require.Equal(t, packet{0x80000008, 77, []byte{0}}, <-g.received)
		g.push(2, nil)
		require.Equal(t, packet{0x80000002, 77, []byte{}}, <-g.received)
		<-g.binds
		require.Equal(t, provider.Accepted, send(t, sender, mainland, "hi").Outcome)
	})
	require.Equal(t, packet{command: 2}, <-g.received)
}
