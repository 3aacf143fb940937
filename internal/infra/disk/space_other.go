//go:build !linux && !darwin && !freebsd && !windows

package disk

// Space returns zeros on this system, which callers take for no limit.
func Space(string) (free, size float64, err error) { return 0, 0, nil }
