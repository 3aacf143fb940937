package backup

import (
	"errors"
	"io/fs"
	"syscall"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

const backupFailed = "backup_failed"

var (
	errDiskFull   = problem.Define(problem.Conflict, backupFailed, "the disk is full", "磁盘已满")
	errUnwritable = problem.Define(problem.Conflict, backupFailed,
		"the folder %s cannot be written; it must be a folder that the server may write to, on a disk that is not read-only",
		"无法写入目录 %s；请确认它是目录、服务有写入权限，且磁盘不是只读的")
	errDenied = problem.Define(problem.Conflict, backupFailed,
		"the server may not read or write %s", "服务没有读写 %s 的权限")
)

// Explain turns a backup's failure into a problem for the operator, if the disk caused it.
func Explain(err error) error {
	var file *fs.PathError
	switch {
	case isFull(err):
		return errDiskFull.New()
	case errors.Is(err, fs.ErrPermission) && errors.As(err, &file):
		return errDenied.New(file.Path)
	}
	return err
}

func isFull(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }
