package cli_test

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/cli"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type (
	object = apptest.Object
	counts = apptest.Counts
)

// TestMain keeps a developer's own HONGYAN_ variables from pointing a command at their data.
func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "HONGYAN_") && !strings.HasPrefix(name, "HONGYAN_TEST_") {
			_ = os.Unsetenv(name)
		}
	}
	os.Exit(m.Run())
}

// command is one run of the command line.
type command struct {
	t *testing.T
	// interrupt is Ctrl-C.
	interrupt func()
	ended     chan struct{}
	err       error

	mutex  sync.Mutex
	output bytes.Buffer
}

func start(t *testing.T, input io.Reader, args ...string) *command {
	ctx, cancel := context.WithCancel(context.Background())
	c := &command{t: t, interrupt: cancel, ended: make(chan struct{})}
	root := cli.Root()
	root.SetArgs(args)
	root.SetIn(input)
	root.SetOut(c)
	root.SetErr(c)
	go func() {
		defer close(c.ended)
		c.err = root.ExecuteContext(ctx)
	}()
	t.Cleanup(func() {
		cancel()
		<-c.ended
	})
	return c
}

func (c *command) Write(text []byte) (int, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.output.Write(text)
}

func (c *command) printed() string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.output.String()
}

// awaitOutput is patient, since under the race detector the demo is slow to make its history.
func (c *command) awaitOutput(text string) {
	c.t.Helper()
	apptest.Within(c.t, 5*time.Minute, "it prints "+text, func() bool {
		select {
		case <-c.ended:
			require.Contains(c.t, c.printed(), text, "it ended with %v", c.err)
		default:
		}
		return strings.Contains(c.printed(), text)
	})
}

// succeeds and fails wait for the end, and return what was printed.
func (c *command) succeeds() string {
	c.t.Helper()
	<-c.ended
	require.NoError(c.t, c.err, c.printed())
	return c.printed()
}

func (c *command) fails(why string) string {
	c.t.Helper()
	<-c.ended
	require.ErrorContains(c.t, c.err, why, c.printed())
	return c.printed()
}

func run(t *testing.T, args ...string) *command { return start(t, strings.NewReader(""), args...) }

// runOn runs a command with a node's configuration.
func runOn(t *testing.T, config app.Config, args ...string) *command {
	return run(t, slices.Concat(args, []string{"--data", config.Data, "--database", config.Database, "--secret-key", config.SecretKey})...)
}

func writeFile(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
