package sheet

import (
	"errors"
	"os"
)

const (
	// spillBytes is how much a spillBuffer holds in memory. It caches as much again of what it reads back.
	spillBytes = 1 << 20
	pageBytes  = 1 << 10
)

// spillBuffer is a byte buffer that is appended to and then read. It moves to a temporary file once it outgrows spillBytes.
// Its zero value is ready to use.
type spillBuffer struct {
	// tail is what comes after the written bytes of file.
	tail    []byte
	file    *os.File
	written int64
	pages   []page
}

// page is a cached piece of the file. The cache is direct-mapped: each piece can be in only one slot.
type page struct {
	start int64
	bytes []byte
}

func (s *spillBuffer) size() int64 { return s.written + int64(len(s.tail)) }

func (s *spillBuffer) add(data []byte) error {
	for len(s.tail)+len(data) > spillBytes {
		room := spillBytes - len(s.tail)
		s.tail, data = append(s.tail, data[:room]...), data[room:]
		if err := s.flush(); err != nil {
			return storageError{err}
		}
	}
	s.tail = append(s.tail, data...)
	return nil
}

func (s *spillBuffer) flush() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "hongyan-sheet-"); err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // Then not even a crash leaves it behind. Windows refuses until it is closed.
		s.pages = make([]page, spillBytes/pageBytes)
	}
	_, err = s.file.Write(s.tail)
	s.written = s.size()
	s.tail = s.tail[:0]
	return err
}

// read fills into with the bytes at an offset, all of which must have been added.
func (s *spillBuffer) read(into []byte, offset int64) error {
	for len(into) > 0 && offset < s.written {
		piece, err := s.pageAt(offset)
		if err != nil {
			return storageError{err}
		}
		copied := copy(into, piece)
		into, offset = into[copied:], offset+int64(copied)
	}
	if len(into) > 0 {
		copy(into, s.tail[offset-s.written:])
	}
	return nil
}

// pageAt returns the bytes from an offset to the end of its page.
func (s *spillBuffer) pageAt(offset int64) ([]byte, error) {
	number := offset / pageBytes
	p, start := &s.pages[number%int64(len(s.pages))], number*pageBytes
	if p.bytes == nil {
		p.start, p.bytes = -1, make([]byte, pageBytes)
	}
	if p.start != start {
		p.start = -1
		if _, err := s.file.ReadAt(p.bytes, start); err != nil {
			return nil, err
		}
		p.start = start
	}
	return p.bytes[offset-start:], nil
}

func (s *spillBuffer) Close() error {
	file := s.file
	*s = spillBuffer{}
	if file == nil {
		return nil
	}
	err := file.Close()
	if cause := os.Remove(file.Name()); !errors.Is(cause, os.ErrNotExist) {
		err = errors.Join(err, cause)
	}
	return err
}
