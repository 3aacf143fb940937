package segment

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
)

const (
	keyBytes = 8
	// spoolMemory is how many bytes a spool buffers before it spills to a file.
	spoolMemory = 512 << 10
)

// collector receives the matching customers, as selections in ascending order of phone. It must not retain a selection.
type collector interface{ collect(selection) error }

// tally counts the matches, and notes the first few after a number.
type tally struct {
	after phone.Number
	limit int

	count int
	first []phone.Number
}

func (t *tally) collect(chosen selection) error {
	t.count += chosen.size()
	if len(t.first) < t.limit {
		t.first = append(t.first, chosen.after(t.after, t.limit-len(t.first))...)
	}
	return nil
}

// spool holds any number of matches. It must be closed.
type spool struct {
	// file has the earlier keys, if there are many, and keys the rest.
	file *os.File
	keys []byte
}

func (s *spool) collect(chosen selection) (err error) {
	chosen.above(0, func(key phoneKey) bool {
		s.keys = binary.BigEndian.AppendUint64(s.keys, uint64(key))
		if len(s.keys) >= spoolMemory {
			err = s.spill()
		}
		return err == nil
	})
	return err
}

func (s *spool) spill() (err error) {
	if s.file == nil {
		if s.file, err = importing.ScratchFile(); err != nil {
			return err
		}
	}
	_, err = s.file.Write(s.keys)
	s.keys = s.keys[:0]
	return err
}

// pages implements directory.Pages. It reuses the slice between calls.
func (s *spool) pages(use func([]phone.Number) error) error {
	var keys io.Reader = bytes.NewReader(s.keys)
	if s.file != nil {
		keys = io.MultiReader(io.NewSectionReader(s.file, 0, math.MaxInt64), keys)
	}
	var numbers []phone.Number
	for page := make([]byte, keyBytes*recipientsPerPage); ; numbers = numbers[:0] {
		size, err := io.ReadFull(keys, page)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
		for key := range slices.Chunk(page[:size], keyBytes) {
			numbers = append(numbers, phoneKey(binary.BigEndian.Uint64(key)).number())
		}
		if err := use(numbers); err != nil {
			return err
		}
	}
}

func (s *spool) close() {
	if s.file != nil {
		importing.Discard(s.file)
	}
}
