//go:build linux || darwin || freebsd

package disk

import "syscall"

// Space returns the free and total bytes of a folder's disk. What only root may use is not free.
func Space(folder string) (free, size float64, err error) {
	var disk syscall.Statfs_t
	err = syscall.Statfs(folder, &disk)
	return float64(disk.Bavail) * float64(disk.Bsize), float64(disk.Blocks) * float64(disk.Bsize), err
}
