//go:build unix

package schedule_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/schedule"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

const (
	nodeVariable = "HONGYAN_TEST_SCHEDULING_NODE"
	nodeWorkers  = 8
	firings      = 1000
)

// TestMain makes the test binary a scheduling node, if it is started as one.
func TestMain(m *testing.M) {
	if name := os.Getenv(nodeVariable); name == "" {
		m.Run()
	} else if err := serveAsNode(name, db.Source{Dir: os.Args[1], URL: os.Args[2]}); err != nil {
		panic(err)
	}
}

// serveAsNode runs jobs of two pages, of which the first gives the node's name as its cursor. Each page's start is a line
// of its output. Unless it is the healthy one, after 100 pages its workers wait for SIGCONT, and then report success.
func serveAsNode(name string, source db.Source) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	woken, forget := signal.NotifyContext(context.Background(), syscall.SIGCONT)
	defer forget()
	database, err := db.Open(ctx, source, schedule.Schema)
	if err != nil {
		return err
	}
	var pages atomic.Int64
	kind := job.Kind{Name: work, Workers: nodeWorkers, Run: func(_ context.Context, firing job.Firing) (job.Step, error) {
		if name != "healthy" && pages.Add(1) > 100 && woken.Err() == nil {
			fmt.Println("stuck", firing.Key, firing.Run, firing.Cursor)
			<-woken.Done()
		} else {
			fmt.Println("page", firing.Key, firing.Run, firing.Cursor)
		}
		if firing.Cursor == "" {
			return job.Step{Cursor: name}, nil
		}
		return job.Step{}, nil
	}}
	config := schedule.DefaultConfig
	config.LeaseTTL, config.PollInterval, config.GracePeriod = 5*time.Second, 100*time.Millisecond, time.Hour
	if name == "healthy" { // It would leave the others no work.
		fmt.Println("ready")
		<-woken.Done()
	}
	schedule.New(schedule.Deps{DB: database, Log: slog.Default(), Kinds: []job.Kind{kind}, Node: name, Config: config}).Run(ctx)
	return database.Close()
}

type process struct {
	*exec.Cmd
	output string
}

func startNode(t *testing.T, name string, source db.Source) process {
	p := process{exec.CommandContext(t.Context(), os.Args[0], source.Dir, source.URL), filepath.Join(t.TempDir(), name)}
	output, err := os.Create(p.output)
	require.NoError(t, err)
	defer output.Close()
	p.Env, p.Stdout, p.Stderr = append(os.Environ(), nodeVariable+"="+name), output, os.Stderr
	require.NoError(t, p.Start())
	t.Cleanup(func() { _ = p.Wait() })
	return p
}

// linesAfter returns the remaining words of each output line that starts with the given word.
func (p process) linesAfter(t *testing.T, word string) (lines [][]string) {
	text, err := os.ReadFile(p.output)
	require.NoError(t, err)
	for line := range strings.Lines(string(text)) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), " "); fields[0] == word && strings.HasSuffix(line, "\n") {
			lines = append(lines, fields[1:])
		}
	}
	return lines
}

func TestEachFiringCommitsOnceWhileOneNodeIsKilledAndOneFrozen(t *testing.T) {
	source := dbtest.Migrated(t, schedule.Schema)
	database, err := db.Open(t.Context(), source, schedule.Schema)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, database.Close()) })
	f := &fixture{T: t, db: database}
	f.idle = f.node("idle")
	jobs := make([]store.Job, firings)
	for i := range jobs {
		jobs[i] = f.put(spec(ident.Merchant(1+i%50), strconv.Itoa(i), now()))
	}
	healthy, killed, frozen := startNode(t, "healthy", source), startNode(t, "killed", source), startNode(t, "frozen", source)
	f.until("two nodes are in the middle of runs", func() bool {
		return len(healthy.linesAfter(t, "ready")) == 1 && len(killed.linesAfter(t, "stuck")) == nodeWorkers && len(frozen.linesAfter(t, "stuck")) == nodeWorkers
	})
	require.NoError(t, healthy.Process.Signal(syscall.SIGCONT))
	require.NoError(t, killed.Process.Kill())
	// SQLite has one writer, and all would wait for a node that froze as that. So this test is the writer meanwhile.
	require.NoError(t, database.Write(t.Context(), func(*db.Tx) error {
		require.NoError(t, frozen.Process.Signal(syscall.SIGSTOP))
		_, err := syscall.Wait4(frozen.Process.Pid, nil, syscall.WUNTRACED, nil)
		return err
	}))

	// A run that is taken over waits behind all that were due before, so waiting for one job would time the whole backlog.
	for done := 0; done < firings; {
		last := done
		f.until("another run succeeds", func() bool {
			done, err = db.Get[int](t.Context(), database, "SELECT COUNT(*) FROM job_runs WHERE state = ?", store.Succeeded)
			require.NoError(t, err)
			return done > last
		})
	}
	before := make([]store.Run, firings)
	for i, j := range jobs {
		runs := f.await(j, store.Succeeded)
		require.Len(t, runs, 1)
		before[i] = runs[0]
	}
	require.NoError(t, frozen.Process.Signal(syscall.SIGCONT))
	require.NoError(t, healthy.Process.Signal(syscall.SIGTERM))
	require.NoError(t, healthy.Wait())
	f.await(f.put(spec(shop, "after waking", now())), store.Succeeded)
	require.NoError(t, frozen.Process.Signal(syscall.SIGTERM))
	require.NoError(t, frozen.Wait())

	// A page that was cut off runs once more, and every other runs once.
	pages := map[string]int{}
	for _, p := range []process{healthy, killed, frozen} {
		for _, page := range p.linesAfter(t, "page") {
			pages[page[0]+" "+page[1]]++
		}
	}
	for i, j := range jobs {
		require.Equal(t, before[i:i+1], f.runs(j), "the woken node has committed")
		require.Equal(t, 2, pages[j.Key+" "+before[i].ID.String()], "job %s", j.Key)
	}
	for _, page := range append(killed.linesAfter(t, "stuck"), frozen.linesAfter(t, "stuck")...) {
		i, err := strconv.Atoi(page[0])
		require.NoError(t, err)
		require.Equal(t, "healthy", before[i].Node)
		require.Equal(t, 1, before[i].Takeovers)
		require.Contains(t, healthy.linesAfter(t, "page"), page, "it goes on from the last committed cursor")
	}
}
