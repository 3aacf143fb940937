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
	maxCorrectedRows, maxCorrectedBytes = 20_000, 8 << 20
	cellOverheadBytes                   = 16
)

// correctedRows is the rows of a file of mended rejects.
type correctedRows struct {
	all []correctedRow
	// byLine has their indexes by the line at which they were rejected. A row that was added has none.
	byLine   map[int][]int
	lastLine int
	// truncated is set if the file has more.
	truncated bool
}

type correctedRow struct {
	line  int
	cells []string
	// bestScore is the highest that any import has had for it.
	bestScore uint8
}

func readCorrectedRows(first *sheet.Table) (*correctedRows, error) {
	table, err := first.Reopen()
	if err != nil {
		return nil, err
	}
	defer table.Close()
	rows := &correctedRows{byLine: map[int][]int{}}
	for size := 0; ; {
		row, err := table.Next()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		if rows.truncated = len(rows.all) == maxCorrectedRows || size > maxCorrectedBytes; rows.truncated {
			return rows, nil
		}
		cells := make([]string, len(row.Cells))
		for at, cell := range row.Cells {
			cells[at], size = strings.Clone(cell), size+cellOverheadBytes+len(cell)
		}
		if line, err := strconv.Atoi(strings.TrimSuffix(cells[0], ".0")); err == nil {
			rows.byLine[line], rows.lastLine = append(rows.byLine[line], len(rows.all)), max(rows.lastLine, line)
		}
		rows.all = append(rows.all, correctedRow{line: row.Line, cells: cells})
	}
}

// firstUnmatchedLine returns the line of the first row that is not an import's, or 0. All imports must have been compared.
func (m *correctedRows) firstUnmatchedLine(like similarity) int {
	for at, row := range m.all {
		if like.scores[at] == 0 || like.scores[at] < row.bestScore {
			return row.line
		}
	}
	return 0
}

// similarity compares mended rows with an import's rejects.
type similarity struct {
	// sameLine counts the rows that it rejected at that line with that code, and same those that still look like them.
	sameLine, matched int
	// scores has one for each row, and alike is their sum.
	scores     []uint8
	totalScore int
}

func (f Files) compareRejects(ctx context.Context, key string, mended *correctedRows) (similarity, error) {
	found := similarity{scores: make([]uint8, len(mended.all))}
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
func (l *similarity) add(stored sheet.RejectedRow, mended *correctedRows) {
	erased := stored.Reason.Is(errRowErased) || stored.Reason.Is(errRowCleared)
	closest, best := 0, uint8(0)
	for _, at := range mended.byLine[stored.Line] {
		cells := mended.all[at].cells
		if !erased && cmp.Or(cells[1], stored.Reason.Code) != stored.Reason.Code {
			continue
		}
		l.sameLine++
		if score := matchScore(stored, cells); !erased && l.scores[at] == 0 && score > best {
			closest, best = at, score
		}
	}
	if best > 0 {
		l.scores[closest], l.matched, l.totalScore = best, l.matched+1, l.totalScore+int(best)
		mended.all[closest].bestScore = max(mended.all[closest].bestScore, best)
	}
}

// matchScore is 0 for another row, and grows with the reason and each cell that is unchanged.
func matchScore(stored sheet.RejectedRow, cells []string) uint8 {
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
