//go:build unix && !linux

package disk

func identityOf(path string) (string, error) { return inodeOf(path) }
