package sheet

import (
	"encoding/binary"
	"math"
	"slices"
)

// layout holds the properties of a sheet other than its cells.
type layout struct {
	// filtered is set if a filter is at work on the sheet.
	filtered bool
	// date1904 is set if the workbook counts its days from 1904.
	date1904 bool
	merges   mergeQueue
}

// area is an inclusive range of cells. Its lines count from 1, and its columns from 0.
type area struct{ top, bottom, left, right int }

// addMerge takes the merged ranges in any order.
func (l *layout) addMerge(a area) error {
	if a.top < 1 || a.top > min(a.bottom, lastMergedLine) || a.left < 0 || a.left > a.right || a.left >= MaxColumns {
		return nil
	}
	a.bottom, a.right = min(a.bottom, lastMergedLine), min(a.right, MaxColumns)
	return l.merges.add(pack(a))
}

func (l *layout) Close() error { return l.merges.spill.Close() }

// packedArea sorts by its top line. It has 24 bits for each line, and 8 for each column.
type packedArea uint64

const (
	lastMergedLine = 1<<24 - 2
	packedBytes    = 8
	noMoreAreas    = packedArea(math.MaxUint64)

	mergesInRun  = 1 << 17
	maxMergeRuns = 128
)

func pack(a area) packedArea {
	return packedArea(a.top)<<40 | packedArea(a.bottom)<<16 | packedArea(a.left)<<8 | packedArea(a.right) //nolint:gosec // Bounded by addMerge.
}

func (p packedArea) unpack() area {
	return area{top: int(p >> 40), bottom: int(p >> 16 & 0xffffff), left: int(p >> 8 & 0xff), right: int(p & 0xff)}
}

// mergeQueue returns areas in the order of their top lines. A sheet may have millions, so they are kept as sorted runs
// in a spillBuffer.
type mergeQueue struct {
	unsorted []packedArea
	spill    spillBuffer
	runs     []mergeRun
}

// mergeRun has its first area in head, and the others from next to end in the spill.
type mergeRun struct {
	head      packedArea
	next, end int64
}

func (q *mergeQueue) add(p packedArea) error {
	q.unsorted = append(q.unsorted, p)
	if len(q.unsorted) < mergesInRun {
		return nil
	}
	return q.endRun()
}

func (q *mergeQueue) endRun() error {
	if len(q.runs) == maxMergeRuns {
		return errWorkbookTooLarge.New()
	}
	slices.Sort(q.unsorted)
	run := mergeRun{head: q.unsorted[0], next: q.spill.size()}
	var packed [packedBytes]byte
	for _, p := range q.unsorted[1:] {
		binary.LittleEndian.PutUint64(packed[:], uint64(p))
		if err := q.spill.add(packed[:]); err != nil {
			return err
		}
	}
	run.end = q.spill.size()
	q.runs = append(q.runs, run)
	q.unsorted = nil
	return nil
}

// popThrough visits and removes the areas that begin on a line or above it.
func (q *mergeQueue) popThrough(line int, visit func(area)) error {
	if len(q.unsorted) > 0 {
		if err := q.endRun(); err != nil {
			return err
		}
	}
	for i := range q.runs {
		for run := &q.runs[i]; run.head != noMoreAreas && run.head.unpack().top <= line; {
			visit(run.head.unpack())
			if err := q.advance(run); err != nil {
				return err
			}
		}
	}
	return nil
}

func (q *mergeQueue) advance(run *mergeRun) error {
	if run.next == run.end {
		run.head = noMoreAreas
		return nil
	}
	var packed [packedBytes]byte
	err := q.spill.read(packed[:], run.next)
	run.head = packedArea(binary.LittleEndian.Uint64(packed[:]))
	run.next += packedBytes
	return err
}
