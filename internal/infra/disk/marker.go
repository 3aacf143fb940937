// Package disk asks the operating system how much room a folder has, and whether it is a copy.
package disk

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const markerPrefix = "identity-"

// Marker is the name of an empty file together with its identity in the file system. A copy of the file has another
// identity. The device is no part of the identity, since a reboot or a new container may number it differently.
type Marker string

// NewMarker creates a marker file in a folder.
func NewMarker(folder string) (Marker, error) {
	name := markerPrefix + strings.ToLower(rand.Text())
	if err := os.WriteFile(filepath.Join(folder, name), nil, 0o600); err != nil {
		return "", err
	}
	Sync(folder)
	identity, err := identityOf(filepath.Join(folder, name))
	return Marker(name + " " + identity), err
}

// In reports whether a folder has the original file, and not a copy. The empty marker is in every folder.
func (m Marker) In(folder string) (bool, error) {
	if m == "" {
		return true, nil
	}
	name, recorded, _ := strings.Cut(string(m), " ")
	identity, err := identityOf(filepath.Join(folder, name))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return identity == recorded, err
}

// RemoveOthers deletes a folder's other markers.
func (m Marker) RemoveOthers(folder string) error {
	own, _, _ := strings.Cut(string(m), " ")
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if name := entry.Name(); name != own && strings.HasPrefix(name, markerPrefix) {
			err = errors.Join(err, os.Remove(filepath.Join(folder, name)))
		}
	}
	return err
}

// Sync makes a folder's new entries survive a power cut, on the systems that can.
func Sync(folder string) {
	if dir, err := os.Open(folder); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}
