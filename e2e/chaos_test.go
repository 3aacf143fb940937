//go:build chaos

package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

var (
	seed  = flag.Uint64("seed", 1, "what decides the faults and their moments")
	kills = flag.Int("kills", 100, "how often the server is killed")
)

// The sleeps here are the faults' moments and lengths. Nothing is expected to have happened by the end of one.
const longestLife, diskFault = 2500 * time.Millisecond, time.Second

func TestChaos(t *testing.T) { require.Empty(t, chaos(t, binary, *kills)) }

// An audit that cannot fail proves nothing. This build retries what a crash left in doubt, as most senders do.
func TestTheAuditCatchesABuildWithoutItsSafeguard(t *testing.T) {
	source, err := filepath.Abs("../internal/service/delivery/dispatch/recover.go")
	require.NoError(t, err)
	code, err := os.ReadFile(source)
	require.NoError(t, err)
	const onlyNotesAreRetried = "if batch.Traits().Notification {"
	require.Equal(t, 1, bytes.Count(code, []byte(onlyNotesAreRetried)))

	dir := t.TempDir()
	careless, overlay := filepath.Join(dir, "recover.go"), filepath.Join(dir, "overlay.json")
	require.NoError(t, os.WriteFile(careless, bytes.Replace(code, []byte(onlyNotesAreRetried), []byte("if true {"), 1), 0o600))
	require.NoError(t, os.WriteFile(overlay, fmt.Appendf(nil, `{"Replace": {%q: %q}}`, source, careless), 0o600))
	require.NoError(t, build(filepath.Join(dir, "hongyan"), "-overlay", overlay))

	faults := chaos(t, filepath.Join(dir, "hongyan"), 15)
	t.Log("the audit found:", faults)
	require.Contains(t, faults, sentTwice)
}

// chaos kills a busy server again and again, lets it finish, and returns what the audit finds.
func chaos(t *testing.T, program string, kills int) faults {
	config, random := apptest.EmptyConfig(t), rand.New(rand.NewPCG(*seed, 0))
	disk := newDisk(t, &config)
	s := serverOn(t, config)
	s.program = program
	s.run("settings", "set", "launch_lease", "2s")
	s.start("")
	load := startLoad(t, s, math.MaxInt)

	struck := map[string]int{}
	for kill := range kills {
		load.gateway.change(random)
		time.Sleep(time.Duration(random.Int64N(int64(longestLife))))
		free := func() {}
		if kill%8 == 3 {
			load.diskFull.Store(true)
			free = disk.fill(s)
			struck["a full disk"]++
			time.Sleep(diskFault)
			if random.IntN(2) == 0 { // The server must also get over it without a restart.
				free()
				time.Sleep(diskFault)
			}
		}
		if kill%2 == 0 { // Chance alone would seldom hit what takes a few milliseconds.
			load.awaitBriefly([]string{"an import", "a launch", "sending", "receipts", "a scan", "a burst"}[random.IntN(6)])
			time.Sleep(time.Duration(random.Int64N(int64(3 * time.Millisecond))))
		}
		require.Empty(t, s.exited, "the server ended by itself:\n%s", s.log())
		for _, activity := range load.activities() {
			struck[activity]++
		}
		s.kill()
		free()
		load.diskFull.Store(false)
		if kill%4 == 1 { // The load's callers go on, so the next process soon commits a group, and dies there.
			step := groupSteps[kill/4%len(groupSteps)]
			s.spawn(step)
			apptest.Until(t, "the server reaches "+step, s.wasKilled)
			struck[step]++
		}
		s.start("")
	}
	load.finish()
	t.Logf("seed %d: of %d kills, these came during: %v", *seed, kills, struck)
	return load.audit()
}
