//go:build !unix

package egress

import (
	"errors"
	"net"
	"os"
	"time"
)

// isQuiet reports whether the server has neither closed an idle connection nor written to it. Here a read cannot be
// made without waiting, so it waits as briefly as it can.
func isQuiet(socket net.Conn) bool {
	if socket.SetReadDeadline(time.Now().Add(time.Millisecond)) != nil {
		return false
	}
	_, err := socket.Read(make([]byte, 1))
	return errors.Is(err, os.ErrDeadlineExceeded) && socket.SetReadDeadline(time.Time{}) == nil
}
