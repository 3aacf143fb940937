package importing

import (
	"bufio"
	"bytes"
	"cmp"
	"container/heap"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
)

const (
	sorterMemory = 8 << 20
	entryBytes   = 24
	// During a merge the runs share the memory, and each gets a read buffer between these sizes.
	minRunBuffer, maxRunBuffer = 512, 32 << 10
	// A merge holds one key of every run in memory, so longer keys are cut to this length.
	maxKeyBytes = 1 << 10
)

// Sorter is a stable external merge sort of records by key. Each time its memory is full it writes one sorted run to a
// temporary file, and it merges the runs as they are read.
type Sorter struct {
	memory  int
	records []byte
	entries []entry

	file *os.File
	// runEnds holds where in the file each run ends.
	runEnds []int64
}

// entry holds offsets into records: the key is records[key:start], and the record is records[start:end].
type entry struct{ key, start, end int }

// NewSorter returns an empty sorter, which must be closed.
func NewSorter() *Sorter { return &Sorter{memory: sorterMemory} }

// Add copies a record into the sorter.
func (s *Sorter) Add(key string, record []byte) error {
	key = key[:min(len(key), maxKeyBytes)]
	at := len(s.records)
	s.entries = append(s.entries, entry{at, at + len(key), at + len(key) + len(record)})
	s.records = append(append(s.records, key...), record...)
	if len(s.records)+entryBytes*len(s.entries) >= s.memory {
		return s.spill()
	}
	return nil
}

func (s *Sorter) sort() {
	slices.SortFunc(s.entries, func(a, b entry) int {
		return cmp.Or(bytes.Compare(s.records[a.key:a.start], s.records[b.key:b.start]), a.key-b.key)
	})
}

// spill writes the records in memory to the file as one run. Each has the size of its key and its own size before it.
func (s *Sorter) spill() error {
	if s.file == nil {
		file, err := ScratchFile()
		if err != nil {
			return err
		}
		s.file = file
	}
	s.sort()
	out := bufio.NewWriterSize(s.file, maxRunBuffer)
	for _, e := range s.entries { // The writer keeps its first error for Flush.
		sizes := binary.AppendVarint(out.AvailableBuffer(), int64(e.start-e.key))
		sizes = binary.AppendVarint(sizes, int64(e.end-e.start))
		_, _ = out.Write(sizes)
		_, _ = out.Write(s.records[e.key:e.end])
	}
	if err := out.Flush(); err != nil {
		return err
	}
	end, err := s.file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	s.runEnds = append(s.runEnds, end)
	s.records, s.entries = s.records[:0], s.entries[:0]
	return nil
}

// Each visits every record in order, and may be called again. A record is valid only during its visit.
func (s *Sorter) Each(visit func(record []byte) error) error {
	if s.file == nil {
		s.sort()
		for _, e := range s.entries {
			if err := visit(s.records[e.start:e.end]); err != nil {
				return err
			}
		}
		return nil
	}
	if err := s.spill(); err != nil {
		return err
	}
	s.records, s.entries = nil, nil
	return s.merge(visit)
}

func (s *Sorter) merge(visit func([]byte) error) error {
	var (
		runs  runHeap
		start int64
	)
	buffer := min(max(s.memory/len(s.runEnds), minRunBuffer), maxRunBuffer)
	for _, end := range s.runEnds {
		if end > start {
			run := &sortedRun{start: start, in: bufio.NewReaderSize(io.NewSectionReader(s.file, start, end-start), buffer)}
			if err := run.advance(); err != nil {
				return err
			}
			heap.Push(&runs, run)
		}
		start = end
	}
	var record []byte
	for len(runs) > 0 {
		record = slices.Grow(record[:0], int(runs[0].size))[:runs[0].size]
		if _, err := io.ReadFull(runs[0].in, record); err != nil {
			return err
		}
		if err := visit(record); err != nil {
			return err
		}
		switch err := runs[0].advance(); {
		case err == nil:
			heap.Fix(&runs, 0)
		case errors.Is(err, io.EOF):
			heap.Pop(&runs)
		default:
			return err
		}
	}
	return nil
}

// Close removes the temporary file.
func (s *Sorter) Close() {
	if s.file != nil {
		Discard(s.file)
	}
}

// sortedRun reads one run. It has read the next record's key and size, but not the record.
type sortedRun struct {
	in          *bufio.Reader
	key         []byte
	start, size int64
}

func (r *sortedRun) advance() error {
	keySize, err := binary.ReadVarint(r.in)
	if err != nil {
		return err
	}
	r.size, err = binary.ReadVarint(r.in)
	if err != nil {
		return err
	}
	r.key = slices.Grow(r.key[:0], int(keySize))[:keySize]
	_, err = io.ReadFull(r.in, r.key)
	return err
}

type runHeap []*sortedRun

func (h runHeap) Len() int      { return len(h) }
func (h runHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *runHeap) Push(run any) { *h = append(*h, run.(*sortedRun)) }

func (h runHeap) Less(i, j int) bool {
	return cmp.Or(bytes.Compare(h[i].key, h[j].key), cmp.Compare(h[i].start, h[j].start)) < 0
}

func (h *runHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
