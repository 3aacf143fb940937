package disk

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// CreatedAt returns when a file was created, or the zero time if the file system does not record that.
func CreatedAt(path string) time.Time {
	var extended unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_BTIME, &extended) != nil || extended.Mask&unix.STATX_BTIME == 0 || extended.Btime.Sec == 0 {
		return time.Time{}
	}
	return time.Unix(extended.Btime.Sec, int64(extended.Btime.Nsec))
}

// identityOf prefers the creation time, which no program can set. An inode's number is used again once it is free.
func identityOf(path string) (string, error) {
	if created := CreatedAt(path); !created.IsZero() {
		return fmt.Sprintf("born %d.%09d", created.Unix(), created.Nanosecond()), nil
	}
	return inodeOf(path)
}
