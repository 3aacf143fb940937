package mail

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/wneessen/go-mail/smtp"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
)

// maxReadBytes is far more than a server sends in one session.
const maxReadBytes = 1 << 20

// withSession opens a session, sends MAIL FROM, and leaves the rest to use.
func (s *sender) withSession(ctx context.Context, use func(*smtp.Client) (step, error)) (step, error) {
	socket, err := s.dial(ctx)
	if err != nil {
		return stepSetup, err
	}
	defer socket.Close()
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()

	conn := limitConn(ctx, socket)
	if s.Security == implicitTLS { // TLS goes on top, since the library sends a password only over what it sees is TLS.
		conn = tls.Client(conn, s.tls)
	}
	session, err := smtp.NewClient(conn, s.Host)
	if err != nil {
		return stepSetup, err
	}
	if err := s.handshake(session); err != nil {
		return stepSetup, err
	}
	reached, err := use(session)
	if err == nil || reached == stepRecipient {
		_ = session.Text.PrintfLine("QUIT") // The outcome is known, so the answer is not waited for.
	}
	return reached, err
}

func (s *sender) dial(ctx context.Context) (net.Conn, error) {
	if s.Security == noTLS {
		return s.client.Dial(ctx, s.Host, s.Port, false)
	}
	return s.client.DialForTLS(ctx, s.Host, s.Port)
}

func (s *sender) handshake(session *smtp.Client) error {
	session.SkipSMTPUTF8(true) // All is ASCII, and the flag would stop a relay to a server without it.
	if err := session.Hello(domainOf(s.from)); err != nil {
		return err
	}
	if s.Security == startTLS {
		if offered, _ := session.Extension("STARTTLS"); !offered {
			return &egress.Failure{Code: "no_starttls"}
		}
		if err := session.StartTLS(s.tls); err != nil {
			return err
		}
	}
	if s.Username != "" {
		if err := s.logIn(session); err != nil {
			return err
		}
	}
	return session.Mail("<" + s.from.Address + ">")
}

func (s *sender) logIn(session *smtp.Client) error {
	_, offered := session.Extension("AUTH")
	switch mechanisms := strings.Fields(strings.ToUpper(offered)); {
	case slices.Contains(mechanisms, "PLAIN"):
		return session.Auth(smtp.PlainAuth("", s.Username, s.Password, s.Host, false))
	case slices.Contains(mechanisms, "LOGIN"):
		return session.Auth(smtp.LoginAuth(s.Username, s.Password, s.Host, false))
	}
	return &egress.Failure{Code: "no_auth_mechanism"}
}

// limitedConn writes nothing after a deadline, and reads at most maxReadBytes.
type limitedConn struct {
	net.Conn
	deadline time.Time
	budget   io.Reader
}

func limitConn(ctx context.Context, socket net.Conn) net.Conn {
	deadline, _ := ctx.Deadline()
	return &limitedConn{Conn: socket, deadline: deadline, budget: io.LimitReader(socket, maxReadBytes)}
}

func (c *limitedConn) Read(p []byte) (int, error) { return c.budget.Read(p) }

// Write reads the wall clock itself, because a process that wakes from a stall may run on before its timers fire.
func (c *limitedConn) Write(p []byte) (int, error) {
	if !c.deadline.IsZero() && !time.Now().Round(0).Before(c.deadline) {
		_ = c.Close() // The library may go on to wait for an answer.
		return 0, context.DeadlineExceeded
	}
	return c.Conn.Write(p)
}
