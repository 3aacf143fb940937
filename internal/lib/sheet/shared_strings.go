package sheet

import (
	"encoding/binary"
	"errors"
)

const (
	maxSharedBytes = 256 << 20
	endBytes       = 4
)

// sharedStrings holds a workbook's shared string table in bounded memory: the texts end to end, and the offset at which
// each ends. Its zero value is ready to use.
type sharedStrings struct{ text, ends spillBuffer }

// add appends the next text, in UTF-8.
func (s *sharedStrings) add(text []byte) error {
	end := s.text.size() + int64(len(text))
	if end+s.ends.size() > maxSharedBytes {
		return errWorkbookTooLarge.New()
	}
	var packed [endBytes]byte
	binary.LittleEndian.PutUint32(packed[:], uint32(end)) //nolint:gosec // Bounded just above.
	return errors.Join(s.text.add(text), s.ends.add(packed[:]))
}

func (s *sharedStrings) at(index int) (string, error) {
	if index < 0 || int64(index) >= s.ends.size()/endBytes {
		return "", errDamagedWorkbook.New()
	}
	var bounds [2 * endBytes]byte
	into, offset := bounds[:], int64(index-1)*endBytes
	if index == 0 { // It starts at 0, and no text ends before it.
		into, offset = bounds[endBytes:], 0
	}
	if err := s.ends.read(into, offset); err != nil {
		return "", err
	}
	start, end := binary.LittleEndian.Uint32(bounds[:]), binary.LittleEndian.Uint32(bounds[endBytes:])
	text := make([]byte, end-start)
	err := s.text.read(text, int64(start))
	return string(text), err
}

func (s *sharedStrings) Close() error { return errors.Join(s.text.Close(), s.ends.Close()) }
