package importing

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// Mended rejects are compared in memory. A person is asked about a file that takes more.
const (
	mostMendedRows, mostMendedBytes = 20_000, 8 << 20
	cellBytes                       = 16
)

// mendedRows is the rows of a file of mended rejects.
type mendedRows struct {
	all []mendedRow
	// byLine has their indexes by the line at which they were rejected. A row that was added has none.
	byLine   map[int][]int
	lastLine int
	// partial is set if the file has more.
	partial bool
}

type mendedRow struct {
	line  int
	cells []string
	// bestScore is the highest that any import has had for it.
	bestScore uint8
}

func readMended(first *sheet.Table) (*mendedRows, error) {
	table, err := first.Reopen()
	if err != nil {
		return nil, err
	}
	defer table.Close()
	rows := &mendedRows{byLine: map[int][]int{}}
	for size := 0; ; {
		row, err := table.Next()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		if rows.partial = len(rows.all) == mostMendedRows || size > mostMendedBytes; rows.partial {
			return rows, nil
		}
		cells := make([]string, len(row.Cells))
		for at, cell := range row.Cells {
			cells[at], size = strings.Clone(cell), size+cellBytes+len(cell)
		}
		if line, err := strconv.Atoi(strings.TrimSuffix(cells[0], ".0")); err == nil {
			rows.byLine[line], rows.lastLine = append(rows.byLine[line], len(rows.all)), max(rows.lastLine, line)
		}
		rows.all = append(rows.all, mendedRow{line: row.Line, cells: cells})
	}
}

// stranger returns the line of the first row that is not an import's, or 0. All imports must have been compared.
func (m *mendedRows) stranger(like likeness) int {
	for at, row := range m.all {
		if like.scores[at] == 0 || like.scores[at] < row.bestScore {
			return row.line
		}
	}
	return 0
}

// likeness compares mended rows with an import's rejects.
type likeness struct {
	// atSameLine counts the rows that it rejected at that line with that code, and same those that still look like them.
	atSameLine, same int
	// scores has one for each row, and alike is their sum.
	scores []uint8
	alike  int
}

func (f Files) compareRejects(ctx context.Context, key string, mended *mendedRows) (likeness, error) {
	found := likeness{scores: make([]uint8, len(mended.all))}
	passed := errors.New("past the last row")
	err := f.eachRejected(ctx, key, func(stored sheet.RejectedRow) error {
		if stored.Line > mended.lastLine {
			return passed
		}
		found.add(stored, mended)
		return nil
	})
	if errors.Is(err, passed) {
		err = nil
	}
	return found, err
}

// add lets a rejected row account for one mended row, since two with the same line are from two imports.
func (l *likeness) add(stored sheet.RejectedRow, mended *mendedRows) {
	erased := stored.Reason.Is(errRowErased) || stored.Reason.Is(errRowCleared)
	closest, best := 0, uint8(0)
	for _, at := range mended.byLine[stored.Line] {
		cells := mended.all[at].cells
		if !erased && cmp.Or(cells[1], stored.Reason.Code) != stored.Reason.Code {
			continue
		}
		l.atSameLine++
		if score := scoreOf(stored, cells); !erased && l.scores[at] == 0 && score > best {
			closest, best = at, score
		}
	}
	if best > 0 {
		l.scores[closest], l.same, l.alike = best, l.same+1, l.alike+int(best)
		mended.all[closest].bestScore = max(mended.all[closest].bestScore, best)
	}
}

// scoreOf is 0 for another row, and grows with the reason and each cell that is unchanged.
func scoreOf(stored sheet.RejectedRow, cells []string) uint8 {
	reason, own := cells[2], cells[len(RejectHeaders):]
	filled, kept := 0, uint8(0)
	for _, cell := range stored.Cells {
		if cell != "" {
			filled++
		}
		if cell != "" && kept < sheet.MaxColumns && slices.Contains(own, cell) {
			kept++
		}
	}
	switch {
	case kept == 0 && filled > 1: // A row of one cell keeps nothing once it is mended.
		return 0
	case reason == stored.Reason.Detail(problem.English), reason == stored.Reason.Detail(problem.Chinese):
		return kept + 2
	}
	return kept + 1
}
