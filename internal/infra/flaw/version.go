package flaw

import (
	"fmt"
	"slices"
)

// Before reports whether a server's version, such as 8.0.13-log, is older than a release. One that cannot be read is not.
func Before(version string, release ...int) bool {
	numbers := make([]int, 3)
	read, _ := fmt.Sscanf(version, "%d.%d.%d", &numbers[0], &numbers[1], &numbers[2])
	return read >= 2 && slices.Compare(numbers, release) < 0
}
