//go:build failpoints

package failpoint

import "os"

// Reach kills the process, as kill -9 does, at the step that HONGYAN_FAILPOINT names.
func Reach(step string) {
	if os.Getenv("HONGYAN_FAILPOINT") != step {
		return
	}
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Kill() == nil {
		select {}
	}
}
