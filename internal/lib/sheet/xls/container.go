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
	// maxTableBytes limits what the mscfb library may read while it opens a file, since it does not validate the
	// container's counts and sector chains.
	maxTableBytes = 1 << 20
	// The library finds an offset by following the sector chain from its position, so a checkpoint is kept every
	// strideBytes.
	strideBytes = 64 << 10
	// Some programs do not fill the last sector.
	maxSectorBytes = 4096
	pageBytes      = 4096
)

// container is the compound file around a workbook, as the library gets to read it.
type container struct {
	file io.ReaderAt
	size int64
	// remaining is how many more bytes may be read.
	remaining int64
	// page holds the part of the sector table that was last used, which the library reads four bytes at a time.
	page      []byte
	pageStart int64
	// storageErr keeps a read error, because the library reduces every error to text.
	storageErr error
}

func (c *container) ReadAt(into []byte, offset int64) (int, error) {
	if c.remaining -= int64(len(into)); c.remaining < 0 {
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
	if offset < 0 || offset >= c.size || offset+int64(len(into)) > c.size+maxSectorBytes {
		return 0, ErrDamaged
	}
	read, err := c.file.ReadAt(into, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		c.storageErr = err
		return read, err
	}
	clear(into[read:])
	return len(into), nil
}

// cause returns the storage's error if there was one, and otherwise ErrDamaged.
func (c *container) cause() error {
	if c.storageErr != nil {
		return c.storageErr
	}
	return ErrDamaged
}

// stream is a container's workbook, which can be read from any offset.
type stream struct {
	container *container
	// checkpoints has a copy of the library's reader at the start of each stride that has been reached.
	checkpoints []mscfb.File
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
	c := &container{file: file, size: size, remaining: maxTableBytes}
	directory, err := mscfb.New(c)
	if err != nil {
		return nil, c.cause()
	}
	c.remaining = 1 << 62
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
		entry := entries[name]
		if entry == nil {
			continue
		}
		if entry.Size > size {
			return nil, ErrDamaged
		}
		return io.NewSectionReader(&stream{container: c, checkpoints: []mscfb.File{*entry}}, 0, entry.Size), nil
	}
	return nil, ErrNotAWorkbook
}

func (s *stream) ReadAt(into []byte, offset int64) (int, error) {
	stride := int(offset / strideBytes)
	for len(s.checkpoints) <= stride {
		reader := s.checkpoints[len(s.checkpoints)-1]
		if _, err := reader.Seek(strideBytes, io.SeekCurrent); err != nil {
			return 0, s.container.cause()
		}
		s.checkpoints = append(s.checkpoints, reader)
	}
	reader := s.checkpoints[stride]
	read, err := reader.ReadAt(into, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return read, s.container.cause()
	}
	return read, err
}
