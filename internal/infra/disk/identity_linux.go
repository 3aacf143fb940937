package disk

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// identityOf prefers the time of birth, which no program can set. An inode's number is used again once it is free.
func identityOf(path string) (string, error) {
	var extended unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_BTIME, &extended) == nil && extended.Mask&unix.STATX_BTIME != 0 && extended.Btime.Sec != 0 {
		return fmt.Sprintf("born %d.%09d", extended.Btime.Sec, extended.Btime.Nsec), nil
	}
	return inodeOf(path)
}
