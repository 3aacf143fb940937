package mail

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"mime"
	"mime/quotedprintable"
	"net"
	netmail "net/mail"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

var digest = provider.Message{
	ID: "m1", To: "zhang.san@staff.test", Subject: "逾期提醒：" + strings.Repeat("华东贸易有限公司、", 8) + "共 3 笔",
	Text: "<b>华东贸易</b> 600.00\n.\n" + strings.Repeat("请尽快跟进。", 80) + "\n",
}

func TestConformance(t *testing.T) {
	scripts := map[providertest.Scenario]script{
		providertest.Rejects: {"RCPT": "550 5.1.1 no " + digest.To}, providertest.Throttles: {"MAIL": "450 4.7.1 too fast"},
		providertest.BadCredentials: {"AUTH": "535 5.7.8 not " + password},
		providertest.Hangs:          {endOfData: silence}, providertest.Garbles: {endOfData: "<html>\xff{"},
	}
	providertest.Run(t, providertest.Subject{
		Kind: Kind, Message: digest, Secrets: []string{password},
		Start: func(t *testing.T, scenario providertest.Scenario) providertest.Fake {
			if scenario == providertest.Down {
				return providertest.Fake{Config: configFor(servertest.ReservePorts(t), noTLS), Offers: func() int { return 0 }}
			}
			s := serve(t, noTLS, scripts[scenario])
			return providertest.Fake{Config: configFor(s.port, noTLS), Offers: func() int { return len(s.read()) }}
		},
	})
}

func TestARefusalIsBlamedOnWhatItConcerns(t *testing.T) {
	for _, c := range []struct {
		command, reply string
		outcome        provider.Outcome
		code           string
	}{
		{"greeting", "554 go away", provider.NotTaken, "smtp_554"},
		{"greeting", "HTTP/1.1 400", provider.NotTaken, provider.Unreadable},
		{"EHLO", "250 no extensions", provider.NotTaken, "no_starttls"},
		{"EHLO", "250-hello\r\n250-STARTTLS\r\n250 AUTH GSSAPI", provider.NotTaken, "no_auth_mechanism"},
		{"EHLO", "250-hello\r\n250-STARTTLS\r\n250 AUTH LOGIN", provider.Accepted, ""},
		{"MAIL", "553 not your address", provider.NotTaken, "smtp_553"},
		{"RCPT", "450 mailbox busy", provider.Retry, "smtp_450"},
		{"RCPT", "451 4.7.1 greylisted", provider.Retry, "smtp_451_4.7.1"},
		{"RCPT", "452 4.2.2 mailbox full", provider.Retry, "smtp_452_4.2.2"},
		{"RCPT", "452 4.3.1 disk full", provider.NotTaken, "smtp_452_4.3.1"},
		{"RCPT", "421 closing", provider.NotTaken, "smtp_421"},
		{"RCPT", "530 5.7.0 log in", provider.NotTaken, "smtp_530_5.7.0"},
		{"RCPT", "550 5.1.8 bad sender", provider.NotTaken, "smtp_550_5.1.8"},
		{"RCPT", "554 5.7.1 no relay", provider.Retry, "smtp_554_5.7.1"},
		{"RCPT", "550 no such user", provider.Rejected, "smtp_550"},
		{"DATA", "nonsense", provider.NotTaken, provider.Unreadable},
		{endOfData, "451 local error", provider.NotTaken, "smtp_451"},
		{endOfData, "554 5.7.1 spam", provider.Rejected, "smtp_554_5.7.1"},
		{endOfData, "354 more?", provider.Unknown, provider.Unreadable},
		{"QUIT", silence, provider.Accepted, ""},
	} {
		result := serve(t, startTLS, script{c.command: c.reply}).send(t, digest)
		require.Equal(t, provider.Result{Outcome: c.outcome, Code: c.code}, result, c.reply)
	}
}

func TestACertificateIsVerified(t *testing.T) {
	for _, security := range []string{startTLS, implicitTLS} {
		s := serve(t, security, nil)
		wary, _ := providertest.Open(t, Kind, configFor(s.port, security))
		require.Equal(t, provider.Result{Outcome: provider.NotTaken, Code: "bad_certificate"}, providertest.Send(t, wary, digest).Results[0])
		require.Equal(t, provider.Accepted, s.send(t, digest).Outcome)
	}
}

func TestNothingBecomesAHeaderOrASecondRecipient(t *testing.T) {
	s, m := serve(t, noTLS, nil), digest
	for _, m.To = range []string{"", "zhangsan", "a@x.example, b@x.example", "A <a@x.example>", "a@x.example\r\nBcc: b@x.example", `"a> b"@x.example`, "张@x.example"} {
		require.Equal(t, provider.Result{Outcome: provider.Rejected, Code: "invalid_address"}, s.send(t, m), m.To)
	}
	m.To, m.Subject = digest.To, "逾期\r\nBcc: b@x.example"
	require.Equal(t, provider.Accepted, s.send(t, m).Outcome)
	require.Len(t, s.read(), 1)

	read, err := netmail.ReadMessage(strings.NewReader(s.read()[0]))
	require.NoError(t, err)
	subject, err := new(mime.WordDecoder).DecodeHeader(read.Header.Get("Subject"))
	require.NoError(t, err)
	require.Equal(t, "逾期 Bcc: b@x.example", subject)
	require.Empty(t, read.Header.Get("Bcc"))
	require.Equal(t, "<m1@shop.example>", read.Header.Get("Message-ID"))
	require.Equal(t, "text/plain; charset=UTF-8", read.Header.Get("Content-Type"))
	body, err := io.ReadAll(quotedprintable.NewReader(read.Body))
	require.NoError(t, err)
	require.Equal(t, digest.Text, string(body))
}

func TestAnOpenConnectionWritesNothingAfterTheDeadline(t *testing.T) {
	ours, theirs := net.Pipe()
	late, cancel := context.WithDeadline(t.Context(), time.Now().Add(-time.Second))
	defer cancel()
	received := make(chan []byte)
	go func() {
		all, _ := io.ReadAll(theirs)
		received <- all
	}()
	_, err := limitConn(late, ours).Write([]byte(".\r\n"))
	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.Empty(t, <-received)
}

func TestConfig(t *testing.T) {
	openWith := func(changes map[string]any) (provider.Sender, error) {
		config := map[string]any{"host": "smtp.shop.example", "username": "u", "password": "p", "from": "a@shop.example"}
		maps.Copy(config, changes)
		raw, err := json.Marshal(config)
		require.NoError(t, err)
		return Kind(egress.New(egress.Policy{})).Open(provider.Setup{Config: raw})
	}
	for field, value := range map[string]string{"host": "smtp.shop.example:25", "from": "billing", "password": "", "security": noTLS} {
		_, err := openWith(map[string]any{field: value})
		require.Error(t, err, field)
		require.Equal(t, "config."+field, problem.From(err).Field)
	}
	for security, host := range map[string]string{"": "smtp.shop.example:587", implicitTLS: "smtp.shop.example:465"} {
		opened, err := openWith(map[string]any{"security": security})
		require.NoError(t, err)
		require.Equal(t, host, opened.Describe().Host)
	}
}
