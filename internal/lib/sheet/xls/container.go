package xls

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/richardlehane/mscfb"
)

const (
	containerMagic = "\xd0\xcf\x11\xe0"
	// The library takes the container's counts and chains on trust, so it may only read this much of their tables.
	maxTableBytes = 1 << 20
	// The library finds an offset by following the chain of sectors, so its place is kept once in each stride.
	strideBytes = 64 << 10
	// Some programs do not fill the last sector.
	largestSector = 4096
	pageBytes     = 4096
)

// container is the compound file around a workbook, as the library gets to read it.
type container struct {
	file io.ReaderAt
	size int64
	// left is how much more may be read.
	left int64
	// page holds the part of the sector table that was last used, which the library reads four bytes at a time.
	page      []byte
	pageStart int64
	// failure is kept because the library turns every error into words.
	failure error
}

func (c *container) ReadAt(into []byte, offset int64) (int, error) {
	if c.left -= int64(len(into)); c.left < 0 {
		return 0, ErrDamaged
	}
	if len(into) != 4 || offset%4 != 0 {
		return c.readPadded(into, offset)
	}
	if start := offset - offset%pageBytes; c.page == nil || start != c.pageStart {
		c.page, c.pageStart = append(c.page[:0], make([]byte, pageBytes)...), start
		if _, err := c.readPadded(c.page, start); err != nil {
			c.page = nil
			return 0, err
		}
	}
	return copy(into, c.page[offset-c.pageStart:]), nil
}

func (c *container) readPadded(into []byte, offset int64) (int, error) {
	if offset < 0 || offset >= c.size || offset+int64(len(into)) > c.size+largestSector {
		return 0, ErrDamaged
	}
	read, err := c.file.ReadAt(into, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		c.failure = err
		return read, err
	}
	clear(into[read:])
	return len(into), nil
}

// blame returns the storage's own error, or else blames the file.
func (c *container) blame() error {
	if c.failure != nil {
		return c.failure
	}
	return ErrDamaged
}

// stream is a container's workbook, which can be read from any offset.
type stream struct {
	container *container
	// places has a copy of the library's reader at the start of each stride that has been reached.
	places []mscfb.File
}

// openStream returns a file's records, which the oldest formats keep with no container.
func openStream(file io.ReaderAt, size int64) (*io.SectionReader, error) {
	magic := make([]byte, len(containerMagic))
	if _, err := file.ReadAt(magic, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if !bytes.Equal(magic, []byte(containerMagic)) {
		return io.NewSectionReader(file, 0, size), nil
	}
	c := &container{file: file, size: size, left: maxTableBytes}
	directory, err := mscfb.New(c)
	if err != nil {
		return nil, c.blame()
	}
	c.left = 1 << 62
	entries := map[string]*mscfb.File{}
	for _, entry := range directory.File {
		if len(entry.Path) == 0 { // A workbook further down is an attachment.
			entries[strings.ToLower(entry.Name)] = entry
		}
	}
	if entries["encryptedpackage"] != nil {
		return nil, ErrEncrypted
	}
	for _, name := range []string{"workbook", "book"} { // A file for both Excel 97 and Excel 95 has the two.
		if entry := entries[name]; entry != nil && entry.Size > size {
			return nil, ErrDamaged
		} else if entry != nil {
			return io.NewSectionReader(&stream{container: c, places: []mscfb.File{*entry}}, 0, entry.Size), nil
		}
	}
	return nil, ErrNotAWorkbook
}

func (s *stream) ReadAt(into []byte, offset int64) (int, error) {
	stride := int(offset / strideBytes)
	for len(s.places) <= stride {
		place := s.places[len(s.places)-1]
		if _, err := place.Seek(strideBytes, io.SeekCurrent); err != nil {
			return 0, s.container.blame()
		}
		s.places = append(s.places, place)
	}
	place := s.places[stride]
	read, err := place.ReadAt(into, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return read, s.container.blame()
	}
	return read, err
}
