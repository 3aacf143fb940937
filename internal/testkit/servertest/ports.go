package servertest

import (
	"fmt"
	"math/rand/v2"
	"net"
	"testing"

	"github.com/stretchr/testify/require"
)

// The slots lie below the ports that the system hands out, which could go to another test whenever they are closed.
const firstPort, portsOfASlot, slots = 24000, 5, 1700

// ReservePorts returns the first of four loopback ports on which nothing listens. No other test gets them until this one
// ends, even in another process, since it listens on the fifth.
func ReservePorts(t testing.TB) int {
	for range slots {
		first := firstPort + portsOfASlot*rand.IntN(slots) //nolint:gosec // Nothing here is secret.
		last := first + portsOfASlot - 1
		claim, err := net.Listen("tcp", loopback(last))
		if err != nil {
			continue
		}
		if allFree(first, last) {
			t.Cleanup(func() { require.NoError(t, claim.Close()) })
			return first
		}
		require.NoError(t, claim.Close())
	}
	require.FailNow(t, "no port is free")
	return 0
}

// ReserveAddress returns one on loopback where nothing listens, unless the test does.
func ReserveAddress(t testing.TB) string { return loopback(ReservePorts(t)) }

func loopback(port int) string { return fmt.Sprint("127.0.0.1:", port) }

func allFree(from, before int) bool {
	for port := from; port < before; port++ {
		if probe, err := net.Listen("tcp", loopback(port)); err != nil || probe.Close() != nil {
			return false
		}
	}
	return true
}
