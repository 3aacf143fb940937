package mail

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"net"
	"net/http/httptest"
	"net/textproto"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
)

const (
	password = "mail-password"
	// endOfData stands for the final dot in a script, and silence is the reply that never comes.
	endOfData, silence = ".", "silence"
)

// script replaces a server's reply to some commands.
type script map[string]string

// server is just enough of SMTP to answer as a script says.
type server struct {
	script   script
	security string
	tls      *tls.Config
	port     int

	mutex   sync.Mutex
	letters []string
}

// certificate is one for 127.0.0.1, which only roots trusts.
func certificate() (config *tls.Config, roots *x509.CertPool) {
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	roots = x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	return &tls.Config{Certificates: lender.TLS.Certificates}, roots
}

func configFor(port int, security string) map[string]any {
	return map[string]any{
		"host": "127.0.0.1", "port": port, "security": security,
		"username": "hongyan", "password": password, "from": "财务部 <billing@shop.example>",
	}
}

func openTrusting(t *testing.T, config map[string]any) *sender {
	opened, _ := providertest.Open(t, Kind, config)
	_, opened.(*sender).tls.RootCAs = certificate()
	return opened.(*sender)
}

func serve(t *testing.T, security string, replies script) *server {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	s := &server{script: replies, security: security, port: listener.Addr().(*net.TCPAddr).Port}
	s.tls, _ = certificate()
	var running sync.WaitGroup
	t.Cleanup(func() {
		listener.Close()
		running.Wait()
	})
	running.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			running.Go(func() { s.use(conn) })
		}
	})
	return s
}

func (s *server) send(t *testing.T, m provider.Message) provider.Result {
	return providertest.Send(t, openTrusting(t, configFor(s.port, s.security)), m).Results[0]
}

func (s *server) read() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.letters)
}

func (s *server) use(conn net.Conn) {
	defer conn.Close()
	text := textproto.NewConn(conn)
	if s.security == implicitTLS {
		text = textproto.NewConn(tls.Server(conn, s.tls))
	}
	say := func(command, usual string) (asUsual bool) {
		reply, scripted := s.script[command]
		if !scripted {
			reply = usual
		}
		return reply != silence && text.PrintfLine("%s", reply) == nil && !scripted
	}
	say("greeting", "220 ready")
	for line, err := text.ReadLine(); err == nil; line, err = text.ReadLine() {
		switch command, _, _ := strings.Cut(line, " "); command {
		case "EHLO":
			say(command, "250-hello\r\n250-STARTTLS\r\n250 AUTH LOGIN PLAIN")
		case "STARTTLS":
			say(command, "220 go on")
			text = textproto.NewConn(tls.Server(conn, s.tls))
		case "AUTH":
			say(command, logIn(text, line))
		case "DATA":
			if !say(command, "354 go on") {
				continue
			}
			whole, err := text.ReadDotBytes()
			if err != nil {
				return
			}
			s.mutex.Lock()
			s.letters = append(s.letters, string(whole))
			s.mutex.Unlock()
			say(endOfData, "250 queued")
		default:
			say(command, "250 ok")
		}
	}
}

func logIn(text *textproto.Conn, line string) (reply string) {
	encode := func(plain string) string { return base64.StdEncoding.EncodeToString([]byte(plain)) }
	answers := func(question, want string) bool {
		_ = text.PrintfLine("334 %s", encode(question)) // If it fails, so does the read.
		answer, _ := text.ReadLine()
		return answer == encode(want)
	}
	if line == "AUTH PLAIN "+encode("\x00hongyan\x00"+password) ||
		line == "AUTH LOGIN" && answers("Username:", "hongyan") && answers("Password:", password) {
		return "235 welcome"
	}
	return "535 5.7.8 who?"
}
