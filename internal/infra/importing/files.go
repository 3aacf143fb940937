package importing

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

const (
	// RejectsTTL is short, because rejected rows hold personal data, also of people who never became customers.
	RejectsTTL = 7 * 24 * time.Hour
	// OrphanedUploadTTL is when an upload that has no running job must have been left by a crash.
	OrphanedUploadTTL = time.Hour
	// MostRunning is how many jobs a merchant may have in one queue, since each that waits holds its file.
	MostRunning = 20
)

// What may be wrong with a call about a job.
var (
	ErrNotFound = problem.Define(problem.NotFound, "import_not_found", "there is no such import", "导入任务不存在")
	ErrTooMany  = problem.Define(problem.Conflict, "too_many_imports",
		"%d imports are still running; send this one when one has ended", "已有 %d 个导入任务在进行，请稍后再试")
	ErrEnded = problem.Define(problem.Conflict, "import_ended", "the import has already ended; it is %s", "导入已结束，当前状态为 %s")
)

// Files is the folder in which one service's jobs keep their uploads and their rejected rows.
type Files struct {
	blob.Store
	Folder string
}

// UploadKey says where an upload is.
func (f Files) UploadKey(merchant ident.Merchant, upload ident.ID) string {
	return path.Join(f.Folder, merchant.String(), "uploads", upload.String())
}

// RejectsKey says where a job's rejected rows are.
func (f Files) RejectsKey(merchant ident.Merchant, job ident.ID) string {
	return path.Join(f.Folder, merchant.String(), "rejects", job.String())
}

// Receive stores an upload, unless it is too large.
func (f Files) Receive(ctx context.Context, merchant ident.Merchant, content io.Reader) (upload ident.ID, size int64, err error) {
	upload = ident.New()
	key := f.UploadKey(merchant, upload)
	if size, err = f.Put(ctx, key, io.LimitReader(content, sheet.MaxFileBytes+1)); err == nil && size > sheet.MaxFileBytes {
		err = errors.Join(sheet.ErrFileTooLarge.New(sheet.MaxFileBytes>>20), f.Delete(ctx, key))
	}
	return upload, size, err
}

// Sweep deletes the files that have expired, and the uploads that no job needs.
func (f Files) Sweep(ctx context.Context, now time.Time, needed []ident.ID) error {
	files, err := f.List(ctx, f.Folder)
	for _, file := range files {
		id := file.ID()
		expired := now.Sub(id.Time()) > RejectsTTL // Not by the file's age, since an erasure writes it anew.
		if path.Base(path.Dir(file.Key)) == "uploads" {
			expired = now.Sub(file.Modified) > OrphanedUploadTTL
		}
		if expired && !slices.Contains(needed, id) {
			err = errors.Join(err, f.Delete(ctx, file.Key))
		}
	}
	return err
}

// ScratchFile returns a temporary file, for Discard to remove.
func ScratchFile() (*os.File, error) {
	file, err := os.CreateTemp("", "hongyan-import-")
	if err == nil {
		_ = os.Remove(file.Name()) // With no name it cannot outlive a crash. Windows refuses, and leaves it to Discard.
	}
	return file, err
}

// Discard removes a scratch file.
func Discard(scratch *os.File) { _, _ = scratch.Close(), os.Remove(scratch.Name()) }

// Interruptible returns a file whose reads fail once ctx has ended.
func Interruptible(ctx context.Context, file io.ReaderAt) io.ReaderAt {
	return interruptible{ctx, file}
}

type interruptible struct {
	ctx  context.Context
	file io.ReaderAt
}

func (i interruptible) ReadAt(into []byte, offset int64) (int, error) {
	if err := i.ctx.Err(); err != nil {
		return 0, err
	}
	return i.file.ReadAt(into, offset)
}
