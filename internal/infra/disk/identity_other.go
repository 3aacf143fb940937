//go:build unix && !linux

package disk

import "time"

// CreatedAt returns the zero time, since on this system a copy may keep its original's creation time.
func CreatedAt(string) time.Time { return time.Time{} }

func identityOf(path string) (string, error) { return inodeOf(path) }
