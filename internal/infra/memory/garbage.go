package memory

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// headroom is for all that the budget does not count, and for garbage.
	headroom      = 96 << 20
	checkInterval = time.Second
)

// LimitGarbage makes Go collect sooner as the process nears the budget, until ctx ends. Left alone, the heap grows to
// twice what is in use. It does nothing if the operator has set GOMEMLIMIT.
func (b *Budget) LimitGarbage(ctx context.Context) {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	before := debug.SetMemoryLimit(-1)
	defer debug.SetMemoryLimit(before)
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for {
		metrics.Read(live)
		inUse := int64(live[0].Value.Uint64()) //nolint:gosec // It is in memory.
		// A limit below what is in use would have the collector run without pause.
		debug.SetMemoryLimit(max(b.Size(), inUse) + headroom)
		select {
		case <-ctx.Done():
			return
		case <-time.After(checkInterval):
		}
	}
}
