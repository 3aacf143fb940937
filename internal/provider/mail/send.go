package mail

import (
	"context"
	"crypto/tls"
	"net"
	netmail "net/mail"
	"strconv"

	"github.com/wneessen/go-mail/smtp"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

type sender struct {
	config
	client *egress.Client
	tls    *tls.Config
	from   *netmail.Address
}

func (s *sender) Describe() provider.Description {
	host := net.JoinHostPort(s.Host, strconv.Itoa(s.Port))
	return provider.Description{Host: host, BatchSize: 1, Destination: host + " " + s.Username}
}

func (s *sender) Send(ctx context.Context, messages []provider.Message) provider.Answer {
	m := messages[0]
	if !isAddress(m.To) {
		return provider.All(messages, provider.Rejected, "invalid_address")
	}
	reached, err := s.withSession(ctx, func(session *smtp.Client) (step, error) { return s.submit(session, m) })
	return provider.Answer{Results: []provider.Result{resultOf(ctx, reached, err)}}
}

// Check goes as far as naming the sender, which many servers refuse unless it is the user's own address.
func (s *sender) Check(ctx context.Context) provider.Result {
	reached, err := s.withSession(ctx, func(*smtp.Client) (step, error) { return stepSetup, nil })
	return resultOf(ctx, reached, err)
}

// submit drives each command itself, since the outcome depends on which one failed.
func (s *sender) submit(session *smtp.Client, m provider.Message) (step, error) {
	if err := session.Rcpt("<" + m.To + ">"); err != nil {
		return stepRecipient, err
	}
	data, err := session.Data()
	if err != nil {
		return stepData, err
	}
	if _, err := compose(s.from, m).WriteTo(data); err != nil {
		return stepData, err
	}
	return stepCommit, data.Close()
}

// step is how far an SMTP session has got.
type step int

const (
	// stepSetup covers all that is the same for every message: connection, encryption, login and sender.
	stepSetup step = iota
	stepRecipient
	stepData
	// stepCommit begins with the final dot, after which the server may have taken the message.
	stepCommit
)
