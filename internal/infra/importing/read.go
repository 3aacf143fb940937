package importing

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// ScratchFile returns a temporary file, which the caller must pass to Discard.
func ScratchFile() (*os.File, error) {
	file, err := os.CreateTemp("", "hongyan-import-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // An unlinked file cannot outlive a crash. Windows refuses this, and Discard removes it there.
	return file, nil
}

// Discard closes and removes a scratch file.
func Discard(scratch *os.File) {
	_ = scratch.Close()
	_ = os.Remove(scratch.Name())
}

// Spool copies an upload into a scratch file, because a table cannot be read from a stream: a workbook's directory is at
// its end, and the bytes that show an encoding may come late. It stops one byte past the size limit, so that sheet.Open
// refuses a file that is too large. The caller must pass the file to Discard.
func Spool(content io.Reader) (file *os.File, size int64, err error) {
	file, err = ScratchFile()
	if err != nil {
		return nil, 0, err
	}
	size, err = io.Copy(file, io.LimitReader(content, sheet.MaxFileBytes+1))
	if err != nil {
		Discard(file)
		return nil, 0, err
	}
	return file, size, nil
}

// EachRow calls visit for each remaining row of a table, and stops at the first error.
func EachRow(table *sheet.Table, visit func(sheet.Row) error) error {
	for {
		row, err := table.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := visit(row); err != nil {
			return err
		}
	}
}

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
