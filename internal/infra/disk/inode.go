//go:build unix

package disk

import (
	"fmt"
	"syscall"
)

func inodeOf(path string) (string, error) {
	var stat syscall.Stat_t
	err := syscall.Stat(path, &stat)
	return fmt.Sprint("inode ", stat.Ino), err
}
