//go:build !failpoints

package failpoint

// Reach marks a step.
func Reach(string) {}
