package backup_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/ops/backup"
)

func TestAFailureOnTheDiskIsExplained(t *testing.T) {
	taken := backup.Folder{Path: filepath.Join(t.TempDir(), "backups")}
	require.NoError(t, os.WriteFile(taken.Path, nil, 0o600))
	failed := func(cause error) error {
		return backup.Explain(fmt.Errorf("back up: %w", &fs.PathError{Op: "write", Path: "/data/x", Err: cause}))
	}
	for want, err := range map[string]error{
		"cannot be written": taken.Prepare(), "the disk is full": failed(syscall.ENOSPC), "may not read or write /data/x": failed(syscall.EACCES),
	} {
		require.ErrorContains(t, err, want)
		require.Equal(t, "backup_failed", problem.From(err).Code)
	}
}
