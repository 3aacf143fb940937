//go:build chaos

package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

var soakFor = flag.Duration("soak", 15*time.Minute, "how long the soak lasts")

const soakSamples = 300

// The first third warms up. A leak shows as a last third that stands above the second. A slow or silent gateway holds calls
// open, so each third gets the same weather, and is taken at its lower quartile.
func TestSoak(t *testing.T) {
	s, metrics, dice := serverOn(t, apptest.EmptyConfig(t)), servertest.ReserveAddress(t), new(rand.PCG)
	s.configuration = append(s.configuration, "HONGYAN_METRICS_LISTEN="+metrics)
	s.start("")
	load, samples := startLoad(t, s, 10), map[string][]float64{}
	for i := range soakSamples {
		if i%(soakSamples/3) == 0 {
			dice.Seed(*seed, 0)
		}
		load.gateway.change(rand.New(dice))
		time.Sleep(*soakFor / soakSamples)
		for line := range strings.Lines(string(apptest.Exchange(t, http.MethodGet, "http://"+metrics+"/metrics", nil).Raw)) {
			var (
				name  string
				value float64
			)
			if _, err := fmt.Sscan(line, &name, &value); err == nil {
				samples[name] = append(samples[name], value)
			}
		}
	}
	load.finish()
	t.Logf("the gateway took %d messages, and %d scans made %d digests", len(load.gateway.taken), len(load.scanned), len(load.digests.Events()))

	for name, leeway := range map[string]float64{"process_resident_memory_bytes": 8 << 20, "go_goroutines": 8, "process_open_fds": 8} {
		require.Len(t, samples[name], soakSamples)
		var levels []float64
		for third := range slices.Chunk(samples[name], soakSamples/3) {
			levels = append(levels, slices.Sorted(slices.Values(third))[len(third)/4])
		}
		t.Logf("%s, in each third: %.0f", name, levels)
		assert.LessOrEqual(t, levels[2], levels[1]+leeway, name)
	}
}
