//go:build unix

package servertest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// Server is one of a test's own. It is killed when the test ends.
type Server struct {
	URL  string
	Port int

	t       testing.TB
	kind    Kind
	dir     string
	peers   []string
	process *exec.Cmd
}

// Start returns a server that works.
func Start(t testing.TB, kind Kind) *Server {
	s := New(t, kind)
	require.NoError(t, s.Start())
	return s
}

// New returns a server that has yet to start.
func New(t testing.TB, kind Kind) *Server {
	dir, err := os.MkdirTemp("", "hongyan-"+string(kind)) // OpenSearch's user could not reach into t.TempDir.
	require.NoError(t, err)
	s := &Server{Port: ReservePorts(t), t: t, kind: kind, dir: dir}
	t.Cleanup(s.Wipe)
	return s
}

// Join makes RabbitMQ brokers one cluster. They must then start at the same time.
func Join(brokers ...*Server) {
	for _, broker := range brokers {
		for _, peer := range brokers {
			broker.peers = append(broker.peers, fmt.Sprint(peer.Port))
		}
	}
}

// Watch returns a Sentinel that knows a Redis server as the master "main". It takes two to fail over.
func Watch(t testing.TB, master *Server) *Server {
	s := New(t, "sentinel")
	s.peers = []string{fmt.Sprint(master.Port)}
	require.NoError(t, s.Start())
	return s
}

// Start returns once the server works, with whatever data it had.
func (s *Server) Start() error {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return err
	}
	script := filepath.Join(filepath.Dir(strings.TrimSpace(string(module))), "scripts", "server")
	s.process = exec.Command(script, append([]string{string(s.kind), s.dir, fmt.Sprint(s.Port)}, s.peers...)...)
	var complaints bytes.Buffer
	s.process.Stderr, s.process.SysProcAttr = &complaints, &syscall.SysProcAttr{Setpgid: true}
	output, err := s.process.StdoutPipe()
	if err = errors.Join(err, s.process.Start()); err != nil {
		s.process = nil
		return err
	}
	if _, err := fmt.Fscanln(bufio.NewReader(output), &s.URL); err != nil {
		s.Kill()
		return fmt.Errorf("%s did not start: %s", s.kind, complaints.String())
	}
	return nil
}

// Kill ends the server at once, and keeps its data.
func (s *Server) Kill() {
	if s.process != nil {
		_ = syscall.Kill(-s.process.Process.Pid, syscall.SIGKILL)
		_ = s.process.Wait()
		s.process = nil
	}
}

// Signal can freeze the server, and let it go on.
func (s *Server) Signal(signal syscall.Signal) {
	require.NoError(s.t, s.process.Process.Signal(signal))
}

// Wipe is Kill that loses the data too.
func (s *Server) Wipe() {
	s.Kill()
	require.NoError(s.t, os.RemoveAll(s.dir))
}
