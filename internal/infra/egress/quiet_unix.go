//go:build unix

package egress

import (
	"errors"
	"net"
	"syscall"
)

// isQuiet reports, without waiting, whether the server has neither closed an idle connection nor written to it.
func isQuiet(socket net.Conn) (quiet bool) {
	raw, err := socket.(syscall.Conn).SyscallConn()
	if err != nil {
		return false
	}
	err = raw.Read(func(fd uintptr) bool {
		var one [1]byte
		_, err := syscall.Read(int(fd), one[:])
		quiet = errors.Is(err, syscall.EAGAIN)
		return true
	})
	return err == nil && quiet
}
