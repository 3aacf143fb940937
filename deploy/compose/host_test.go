//go:build cluster

package compose

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// host stands in for a Docker engine. Each container is a process with a loopback address of its own, so even its ports
// are as written, and the back ends are those that `make test-cluster` has started.
type host struct {
	t       *testing.T
	binary  string
	project project
	// network is the first three numbers of the containers' addresses.
	network   string
	addresses map[string]string
}

// backEnds names the variable that has the URL of each.
var backEnds = map[string]string{
	"mysql:3306": "HONGYAN_TEST_MYSQL", "redis:6379": "HONGYAN_TEST_REDIS", "rabbitmq:5672": "HONGYAN_TEST_AMQP",
	"opensearch:9200": "HONGYAN_TEST_SEARCH", "minio:9000": "HONGYAN_TEST_S3",
}

func backEnd(t *testing.T, address string) *url.URL {
	server, err := url.Parse(os.Getenv(backEnds[address]))
	require.NoError(t, err)
	require.NotEmpty(t, server.Host, "no server stands for %s; run `make test-cluster`", address)
	return server
}

func newHost(t *testing.T, binary string) *host {
	return &host{t: t, binary: binary, network: fmt.Sprintf("127.%d.%d", 1+rand.IntN(250), rand.IntN(250)), addresses: map[string]string{}}
}

func (h *host) address(container string) string {
	if h.addresses[container] == "" {
		h.addresses[container] = fmt.Sprint(h.network, ".", 2+len(h.addresses))
	}
	return h.addresses[container]
}

// environment is a container's, with the image's under it, and with only the hosts replaced.
func (h *host) environment(container string) (env []string) {
	s := h.project.Services[container]
	if s.isHongyan() {
		env = instructions(h.t, "ENV")
	}
	for name, value := range s.Environment {
		if at, err := url.Parse(value); err == nil && at.Host != "" && !strings.HasPrefix(at.Host, "127.") {
			at.Host = backEnd(h.t, at.Host).Host
			value = at.String()
		}
		if name == "NODES" {
			nodes := strings.Fields(value)
			for i, node := range nodes {
				other, port, _ := strings.Cut(node, ":")
				nodes[i] = h.address(other) + ":" + port
			}
			value = strings.Join(nodes, " ")
		}
		env = append(env, name+"="+value)
	}
	for i := range env {
		env[i] = strings.Replace(env[i], "=0.0.0.0:", "="+h.address(container)+":", 1)
	}
	return env
}

// words reads the JSON list that ends an instruction of the Dockerfile.
func (h *host) words(keyword string) (words []string) {
	_, list, _ := strings.Cut(instructions(h.t, keyword)[0], "[")
	require.NoError(h.t, json.Unmarshal([]byte("["+list), &words))
	return words
}

// command runs a program of Hongyan's image in a container.
func (h *host) command(container string, words ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(filepath.Dir(h.binary), words[0]), words[1:]...)
	command.Env, command.Dir = h.environment(container), h.t.TempDir()
	return command
}

// entry is what `docker compose run` or `up` would run.
func (h *host) entry(container string, args ...string) *exec.Cmd {
	if args == nil {
		args = h.project.Services[container].Command
	}
	if args == nil {
		args = h.words("CMD")
	}
	return h.command(container, append(h.words("ENTRYPOINT"), args...)...)
}

func (h *host) run(container string, args ...string) string {
	printed, err := h.entry(container, args...).CombinedOutput()
	require.NoError(h.t, err, "%s", printed)
	return string(printed)
}

type process struct {
	*exec.Cmd
	logFile string
	ended   chan struct{}
}

func (h *host) start(command *exec.Cmd) process {
	log, err := os.CreateTemp(h.t.TempDir(), "log")
	require.NoError(h.t, err)
	defer log.Close()
	command.Stdout, command.Stderr = log, log
	require.NoError(h.t, command.Start())
	p := process{command, log.Name(), make(chan struct{})}
	go func() {
		_ = command.Wait()
		close(p.ended)
	}()
	h.t.Cleanup(func() {
		_ = command.Process.Signal(syscall.SIGKILL)
		<-p.ended
	})
	return p
}

func (p process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

func (h *host) await(p process, what string, happened func() bool) {
	apptest.Until(h.t, what, func() bool {
		require.False(h.t, p.hasEnded(), "%s ended:\n%s", p, readFile(h.t, p.logFile))
		return happened()
	})
}

// awaitHealthy waits for the log first, since each try of the image's check costs a process.
func (h *host) awaitHealthy(container string, p process) {
	h.await(p, container+" is healthy", func() bool {
		return strings.Contains(readFile(h.t, p.logFile), `"msg":"serving"`) && h.command(container, h.words("HEALTHCHECK")...).Run() == nil
	})
}
