// Package e2e tests the built binary, as a process that can be killed.
package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	_ "github.com/hongyan-sms/hongyan/internal/cli" // So that a change to any source runs these tests again.
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

type (
	object = apptest.Object
	counts = apptest.Counts
)

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "hongyan-e2e-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "hongyan")
	if err := build(binary); err != nil {
		panic(err)
	}
	m.Run()
}

func build(program string, flags ...string) error {
	command := exec.Command("go", slices.Concat([]string{"build", "-trimpath", "-tags", "failpoints", "-o", program}, flags, []string{"../cmd/hongyan"})...)
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

// server is one `hongyan serve` process at a time, on the same data and address.
type server struct {
	t                  *testing.T
	program, url, data string
	logFile            string
	configuration      []string
	process            *exec.Cmd
	exited             chan error
}

func newServer(t *testing.T) *server {
	t.Parallel()
	s := serverOn(t, apptest.EmptyConfig(t))
	s.run("settings", "set", "launch_lease", "2s")
	return s
}

func serverOn(t *testing.T, config app.Config) *server {
	address := servertest.ReserveAddress(t)
	s := &server{
		t: t, program: binary, url: "http://" + address, data: config.Data, logFile: filepath.Join(t.TempDir(), "log"),
		configuration: []string{
			"HONGYAN_DATA=" + config.Data, "HONGYAN_LISTEN=" + address, "HONGYAN_DATABASE=" + config.Database,
			"HONGYAN_SECRET_KEY=" + config.SecretKey, "HONGYAN_ALLOW_PRIVATE_TARGETS=true",
			"HONGYAN_REDIS=" + config.Redis, "HONGYAN_AMQP=" + config.AMQP, "HONGYAN_SEARCH=" + config.Search, "HONGYAN_S3=" + config.S3,
		},
	}
	t.Cleanup(s.kill)
	return s
}

func (s *server) command(args ...string) *exec.Cmd {
	command := exec.Command(s.program, args...)
	command.Env = s.configuration
	return command
}

func (s *server) run(args ...string) []byte {
	output, err := s.command(args...).CombinedOutput()
	require.NoError(s.t, err, "%s", output)
	return output
}

// start serves until the process reaches a failpoint, if one is named.
func (s *server) start(failpoint string) {
	s.spawn(failpoint)
	apptest.Until(s.t, "the server is ready", func() bool {
		require.Empty(s.t, s.exited, "the server exited:\n%s", s.log())
		response, err := http.Get(s.url + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
}

func (s *server) spawn(failpoint string) {
	log, err := os.OpenFile(s.logFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	require.NoError(s.t, err)
	defer log.Close()
	process, exited := s.command("serve"), make(chan error, 1)
	process.Env, process.Stderr = append(process.Env, "HONGYAN_FAILPOINT="+failpoint), log
	require.NoError(s.t, process.Start())
	go func() {
		exited <- process.Wait()
		close(exited)
	}()
	s.process, s.exited = process, exited
}

func (s *server) kill() {
	if s.process != nil {
		_ = s.process.Process.Kill()
		<-s.exited
	}
}

// wasKilled reports whether the process has ended, which only a failpoint may cause.
func (s *server) wasKilled() bool {
	select {
	case err := <-s.exited:
		require.EqualError(s.t, err, "signal: killed", s.log())
		return true
	default:
		return false
	}
}

func (s *server) crash() {
	s.kill()
	s.start("")
}

func (s *server) log() string {
	text, err := os.ReadFile(s.logFile)
	require.NoError(s.t, err)
	return string(text)
}

func (s *server) shop() *apptest.Shop {
	var made struct {
		ID  ident.Merchant `json:"id"`
		Key string         `json:"api_key"`
	}
	require.NoError(s.t, json.Unmarshal(s.run("merchant", "add", "--name", "shop"), &made))
	return (&apptest.Shop{T: s.t, URL: s.url, ID: made.ID, Key: made.Key}).Unlimited()
}

func (s *server) admin() *apptest.Shop {
	link, err := s.command("user", "invite", "--admin").Output()
	require.NoError(s.t, err)
	return (&apptest.Shop{T: s.t, URL: s.url}).Join(strings.TrimSpace(string(link)), "admin")
}
