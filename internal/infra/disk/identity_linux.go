package disk

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// BornAt returns when a file was made, or the zero time where the system does not say.
func BornAt(path string) time.Time {
	var extended unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_BTIME, &extended) != nil || extended.Mask&unix.STATX_BTIME == 0 || extended.Btime.Sec == 0 {
		return time.Time{}
	}
	return time.Unix(extended.Btime.Sec, int64(extended.Btime.Nsec))
}

// identityOf prefers the time of birth, which no program can set. An inode's number is used again once it is free.
func identityOf(path string) (string, error) {
	if born := BornAt(path); !born.IsZero() {
		return fmt.Sprintf("born %d.%09d", born.Unix(), born.Nanosecond()), nil
	}
	return inodeOf(path)
}
