package diagnostic

import (
	"fmt"
	"slices"
)

// VersionBefore reports whether a server's version, such as 8.0.13-log, is older than release. It reports false for a
// version that cannot be parsed.
func VersionBefore(version string, release ...int) bool {
	numbers := make([]int, 3)
	read, _ := fmt.Sscanf(version, "%d.%d.%d", &numbers[0], &numbers[1], &numbers[2])
	return read >= 2 && slices.Compare(numbers, release) < 0
}
