package sheet

import (
	"errors"
	"os"
)

const (
	// A spill holds this much in memory, and as much again of what it reads back.
	spillBytes = 1 << 20
	pageBytes  = 1 << 10
)

// spill is a run of bytes that is added to and then read. It goes to a scratch file once it outgrows its memory.
// Its zero value is ready.
type spill struct {
	// tail is what comes after the written bytes of file.
	tail    []byte
	file    *os.File
	written int64
	pages   []page
}

// page is a piece of the file. Each piece has one place among the pages.
type page struct {
	start int64
	bytes []byte
}

func (s *spill) size() int64 { return s.written + int64(len(s.tail)) }

func (s *spill) add(data []byte) error {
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

func (s *spill) flush() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "hongyan-sheet-"); err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // Then not even a crash leaves it behind. Windows refuses until it is closed.
		s.pages = make([]page, spillBytes/pageBytes)
	}
	_, err = s.file.Write(s.tail)
	s.written, s.tail = s.size(), s.tail[:0]
	return err
}

// read fills into with the bytes at an offset, all of which must have been added.
func (s *spill) read(into []byte, offset int64) error {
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
func (s *spill) pageAt(offset int64) ([]byte, error) {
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

func (s *spill) Close() error {
	file := s.file
	*s = spill{}
	if file == nil {
		return nil
	}
	err := file.Close()
	if failure := os.Remove(file.Name()); !errors.Is(failure, os.ErrNotExist) {
		err = errors.Join(err, failure)
	}
	return err
}
