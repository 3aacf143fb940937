package importing

import (
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// jobMemory is what every job reserves: enough for an open table, two sorters and one batch of rows.
const jobMemory = sheet.MaxMemory + 32<<20

var (
	errExceedsBudget = problem.Define(problem.TooLarge, "file_needs_memory",
		"the file has more rows than the server has memory to compare; split it, or ask the operator for more memory",
		"文件行数过多，服务器内存不足以比对；请拆分后导入，或请运维人员调高内存上限")
	errMemoryBusy = errors.New("other work holds the memory that the job needs")
)

// LaneOf returns the memory lane for importing a file of the given size.
func LaneOf(size int64) memory.Lane {
	if size <= smallFileBytes {
		return memory.ShortJob
	}
	return memory.LongJob
}

// reservation is the memory that a job holds. The context of the job's task carries it.
type reservation struct {
	grant *memory.Grant
	// extra is the bytes beyond jobMemory.
	extra int64
}

type reservationKey struct{}

// ReserveExtra grows the reservation of a task that keeps something in memory for every row. It takes the total bytes
// kept so far, and is cheap enough to call for each row. If other work holds the memory for too long, it returns an
// error that has the job released and retried later.
func ReserveExtra(ctx context.Context, bytes int64) error {
	const step, pause = 4 << 20, 100 * time.Millisecond
	r, _ := ctx.Value(reservationKey{}).(*reservation)
	if r == nil || bytes < r.extra+step { // jobMemory has one step to spare.
		return nil
	}
	r.extra = bytes
	if jobMemory+bytes > r.grant.MaxSize() {
		return errExceedsBudget.New().WithHint("the setting is segment_memory_mb")
	}
	deadline := time.Now().Add(memory.ReserveTimeout)
	for !r.grant.Resize(jobMemory + bytes) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return errMemoryBusy
		}
		time.Sleep(pause)
	}
	return nil
}
