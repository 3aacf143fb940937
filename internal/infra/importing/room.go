package importing

import (
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// A job has a table, two sorters and one batch.
const jobMemory = sheet.MaxMemory + 32<<20

var (
	errNeedsMore = problem.Define(problem.TooLarge, "file_needs_memory",
		"the file has more rows than the server has memory to compare; split it, or ask the operator for more memory",
		"文件行数过多，服务器内存不足以比对；请拆分后导入，或请运维人员调高内存上限")
	errNoRoomNow = errors.New("other work holds the memory that the job needs")
)

// ReserveTable waits a short while for the memory to read the start of one file.
func ReserveTable(ctx context.Context, budget *memory.Budget, merchant ident.Merchant) (*memory.Grant, error) {
	return budget.Reserve(ctx, memory.Need{Merchant: merchant, Bytes: sheet.MaxMemory})
}

// LaneOf says for how long a file of a size may take to import.
func LaneOf(size int64) memory.Lane {
	if size <= smallFileBytes {
		return memory.ShortJob
	}
	return memory.LongJob
}

// room is the memory of the job that a context belongs to.
type room struct {
	grant *memory.Grant
	extra int64
}

type roomKey struct{}

// ReserveExtra is for a job that remembers something of every row, and takes how many bytes that is by now. It is cheap
// to call for each row. If other work keeps the memory, the job gives way, and is taken up again later.
func ReserveExtra(ctx context.Context, bytes int64) error {
	const step, pause = 4 << 20, 100 * time.Millisecond
	r, _ := ctx.Value(roomKey{}).(*room)
	if r == nil || bytes < r.extra+step { // One step is within jobMemory.
		return nil
	}
	if r.extra = bytes; jobMemory+bytes > r.grant.Most() {
		return errNeedsMore.New().WithHint("the setting is segment_memory_mb")
	}
	for deadline := time.Now().Add(memory.Patience); !r.grant.Resize(jobMemory + bytes); time.Sleep(pause) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return errNoRoomNow
		}
	}
	return nil
}
