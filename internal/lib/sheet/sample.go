package sheet

import (
	"errors"
	"io"
	"slices"
	"strings"
)

// The layout of a table is judged by this much of its beginning.
const (
	sampleRows  = 1000
	sampleBytes = 1 << 20
	sampleCells = sampleRows * MaxColumns
)

func nextFilled(source rowSource) (Row, error) {
	for {
		row, err := source.next()
		if err != nil || row.Fault != nil || slices.ContainsFunc(row.Cells, isFilled) {
			return row, err
		}
	}
}

// readSample returns the first rows that are not empty.
func readSample(source rowSource, limit int) ([]Row, error) {
	var sample []Row
	for size, cells := 0, 0; len(sample) < limit && size < sampleBytes && cells < sampleCells; {
		row, err := nextFilled(source)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		row.Cells = slices.Clone(row.Cells)
		for i, cell := range row.Cells {
			row.Cells[i] = strings.Clone(cell) // A trimmed cell would keep its whole line in memory.
			size += len(cell)
		}
		sample, cells = append(sample, row), cells+len(row.Cells)
	}
	return sample, nil
}
