package smpp_test

import (
	"crypto/tls"
	"encoding/json"
	"net"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
	"github.com/hongyan-sms/hongyan/internal/provider/smpp"
	"github.com/hongyan-sms/hongyan/internal/provider/smpp/smpptest"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

const mainland, abroad = "+8613800138000", "+447400123456"

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func with(config map[string]any, more ...any) map[string]any {
	for i := 0; i < len(more); i += 2 {
		config[more[i].(string)] = more[i+1]
	}
	return config
}

func start(t *testing.T, settings ...any) (*smpptest.SMSC, provider.Sender, *providertest.Inbox) {
	smsc := smpptest.Start(t)
	sender, inbox := providertest.Open(t, smpp.Kind, with(smsc.Config(), settings...))
	return smsc, sender, inbox
}

func send(t *testing.T, sender provider.Sender, to, text string) provider.Result {
	return providertest.Send(t, sender, provider.Message{To: to, Text: text}).Results[0]
}

func openIdle(config map[string]any) (provider.Sender, error) {
	raw, _ := json.Marshal(config)
	return smpp.Kind(egress.New(egress.Anywhere)).Open(provider.Setup{Config: raw})
}

func TestConformance(t *testing.T) {
	providertest.Run(t, providertest.Subject{
		Kind: smpp.Kind, Message: provider.Message{ID: "a", To: mainland, Text: "你好"}, Secrets: []string{smpptest.Password, "wrong-pw"},
		Start: func(t *testing.T, scenario providertest.Scenario) providertest.Fake {
			smsc := smpptest.Start(t)
			config := smsc.Config()
			switch scenario {
			case providertest.Rejects:
				smsc.Script(smpptest.Refuse(0x0b))
			case providertest.Throttles:
				smsc.Script(smpptest.Refuse(0x58))
			case providertest.BadCredentials:
				config["password"] = "wrong-pw"
			case providertest.Hangs:
				smsc.Script(func(smpptest.Part) *smpptest.PDU { return nil })
			case providertest.Garbles:
				smsc.Script(func(smpptest.Part) *smpptest.PDU { return &smpptest.PDU{Body: []byte("<html>\xff{")} })
			case providertest.Down:
				config["port"] = servertest.ReservePorts(t)
			}
			return providertest.Fake{Config: config, Offers: smsc.Offers}
		},
	})
}

func TestLongMessagesGoAsTheyAreBilled(t *testing.T) {
	for _, c := range []struct {
		to, text string
		parts    int
		coding   byte
	}{
		{abroad, strings.Repeat("@", 160), 1, 0},
		{abroad, strings.Repeat("]", 153), 3, 0},
		{abroad, strings.Repeat("😎", 36), 2, 8},
		{mainland, strings.Repeat("a", 70), 1, 8},
		{mainland, strings.Repeat("好", 500), 8, 8},
	} {
		smsc, sender, _ := start(t, "window", 1, "source", "Shop")
		result := send(t, sender, c.to, c.text)
		require.Equal(t, provider.Accepted, result.Outcome)
		require.Len(t, result.References, c.parts)
		parts, whole := smsc.Taken(), ""
		require.Len(t, parts, c.parts)
		for i, part := range parts {
			want := smpptest.Part{ID: part.ID, From: "Shop", To: c.to, Text: part.Text, Coding: c.coding}
			if c.parts > 1 {
				want.Header = []byte{5, 0, 3, parts[0].Header[3], byte(c.parts), byte(i + 1)}
			}
			require.Equal(t, want, part)
			whole += part.Text
		}
		require.Equal(t, c.text, whole)
	}
}

func TestAThrottledPartGoesAgainUnderTheSameReference(t *testing.T) {
	smsc, sender, _ := start(t)
	require.True(t, sender.Describe().CountsParts)
	var offers int
	smsc.Script(func(part smpptest.Part) *smpptest.PDU {
		if offers++; offers == 2 {
			return &smpptest.PDU{Status: 0x58}
		}
		return smpptest.Accept(part)
	})
	result, parts := send(t, sender, mainland, strings.Repeat("好", 71)), smsc.Taken()
	require.Equal(t, provider.Result{Outcome: provider.Accepted, References: []string{"a1", "a3"}}, result)
	require.Len(t, parts, 2)
	require.Equal(t, []byte{5, 0, 3, parts[0].Header[3], 2, 2}, parts[1].Header)
}

func TestConcurrentMessagesGetTheirOwnAnswers(t *testing.T) {
	smsc, sender, _ := start(t, "window", 4)
	require.Equal(t, 4, sender.Describe().InFlightLimit)
	results := make([]provider.Result, 26)
	var sending sync.WaitGroup
	for i := range results {
		sending.Go(func() { results[i] = send(t, sender, abroad, strings.Repeat(string(rune('a'+i)), 400)) })
	}
	sending.Wait()
	require.Len(t, smsc.Taken(), 3*len(results))
	joined := map[byte]bool{}
	for _, part := range smsc.Taken() {
		require.Equal(t, strings.ToLower(strings.TrimLeft(part.ID, "0")), results[part.Text[0]-'a'].References[part.Header[5]-1])
		joined[part.Header[3]] = true
	}
	require.Len(t, joined, len(results))
}

func TestRefusals(t *testing.T) {
	smsc, sender, _ := start(t)
	for status, want := range map[uint32]provider.Result{
		0x0b: {Outcome: provider.Rejected, Code: "smpp_0x0B"}, 0x0a: {Outcome: provider.NotTaken, Code: "smpp_0x0A"},
		0x14: {Outcome: provider.NotTaken, Code: "throttled"}, 0x45: {Outcome: provider.Retry, Code: "smpp_0x45"},
		0x08: {Outcome: provider.Unknown, Code: "smpp_0x08"}, 0x401: {Outcome: provider.Refused, Code: "smpp_0x401"},
	} {
		smsc.Script(smpptest.Refuse(status))
		require.Equal(t, want, send(t, sender, abroad, "hi"))
	}
}

func TestAChannelSaysWhichStatusesMeanNotTaken(t *testing.T) {
	smsc, sender, _ := start(t, "not_taken_statuses", "smpp_0x08，1025")
	for status, want := range map[uint32]provider.Result{
		0x08: {Outcome: provider.NotTaken, Code: "smpp_0x08"}, 0x401: {Outcome: provider.NotTaken, Code: "smpp_0x401"},
		0xff: {Outcome: provider.Unknown, Code: "smpp_0xFF"},
	} {
		smsc.Script(smpptest.Refuse(status))
		require.Equal(t, want, send(t, sender, abroad, "hi"))
	}
}

func TestCheckBindsOnlyIfNoConnectionRuns(t *testing.T) {
	smsc, running, _ := start(t)
	send(t, running, abroad, "hi")
	require.Equal(t, provider.Accepted, running.(provider.Checker).Check(t.Context()).Outcome)
	for password, want := range map[string]provider.Result{
		smpptest.Password: {Outcome: provider.Accepted}, "wrong": {Outcome: provider.NotTaken, Code: "bad_credentials"},
	} {
		idle, err := openIdle(with(smsc.Config(), "password", password))
		require.NoError(t, err)
		require.Equal(t, want, idle.(provider.Checker).Check(t.Context()))
	}
	binds, unbinds := smsc.Binds()
	require.Equal(t, []int{2, 1}, []int{binds, unbinds})
}

func TestAnUntrustedCertificateGetsNoPassword(t *testing.T) {
	certified := httptest.NewTLSServer(nil)
	certified.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	smsc := smpptest.Serve(t, tls.NewListener(listener, certified.TLS))
	sender, _ := providertest.Open(t, smpp.Kind, with(smsc.Config(), "tls", true))
	require.Equal(t, provider.Result{Outcome: provider.NotTaken, Code: "bad_certificate"}, send(t, sender, abroad, "hi"))
	binds, _ := smsc.Binds()
	require.Zero(t, binds)
}

func TestBadSettings(t *testing.T) {
	for field, value := range map[string]any{
		"host": "127.0.0.1:2775", "source": "商店", "service_type": "longer", "receipt_id_base": "hex", "window": 0, "not_taken_statuses": "8, 0",
	} {
		_, err := openIdle(with(map[string]any{"host": "127.0.0.1", "system_id": "a", "password": "b"}, field, value))
		require.Error(t, err, field)
		require.Equal(t, "config."+field, problem.From(err).Field)
	}
}
