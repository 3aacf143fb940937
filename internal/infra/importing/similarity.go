package importing

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// Corrected rejects are compared in memory. For a file above these limits, the user is asked to name the import.
const (
	maxCorrectedRows, maxCorrectedBytes = 20_000, 8 << 20
	cellOverheadBytes                   = 16
)

// correctedRows holds the rows of a file of corrected rejects.
type correctedRows struct {
	all []correctedRow
	// byLine maps the line at which a row was rejected to indexes into all. A row that the user added has no such line.
	byLine   map[int][]int
	lastLine int
	// truncated is set if the file has more rows than were read.
	truncated bool
}

type correctedRow struct {
	line  int
	cells []string
	// bestScore is the row's highest matchScore with any import's rejects.
	bestScore uint8
}

func readCorrectedRows(first *sheet.Table) (*correctedRows, error) {
	table, err := first.Reopen()
	if err != nil {
		return nil, err
	}
	defer table.Close()
	rows := &correctedRows{byLine: map[int][]int{}}
	size := 0
	err = EachRow(table, func(row sheet.Row) error {
		if len(rows.all) == maxCorrectedRows || size > maxCorrectedBytes {
			rows.truncated = true
			return errStop
		}
		cells := make([]string, len(row.Cells))
		for at, cell := range row.Cells {
			cells[at] = strings.Clone(cell)
			size += cellOverheadBytes + len(cell)
		}
		if line, err := strconv.Atoi(strings.TrimSuffix(cells[0], ".0")); err == nil {
			rows.byLine[line] = append(rows.byLine[line], len(rows.all))
			rows.lastLine = max(rows.lastLine, line)
		}
		rows.all = append(rows.all, correctedRow{line: row.Line, cells: cells})
		return nil
	})
	if err != nil && !errors.Is(err, errStop) {
		return nil, err
	}
	return rows, nil
}

// firstUnmatchedLine returns the line of the first row that does not match an import's rejects, or that matches another
// import's better. It returns 0 if there is no such row. All imports must have been compared before.
func (c *correctedRows) firstUnmatchedLine(similar similarity) int {
	for at, row := range c.all {
		if similar.scores[at] == 0 || similar.scores[at] < row.bestScore {
			return row.line
		}
	}
	return 0
}

// similarity is the result of comparing corrected rows with one import's rejects.
type similarity struct {
	// sameLine counts the rows that the import rejected at the same line and with the same code. Of those, matched counts
	// the rows whose cells are still similar.
	sameLine, matched int
	// scores has the matchScore of each corrected row, and totalScore is their sum.
	scores     []uint8
	totalScore int
}

func (f Files) compareRejects(ctx context.Context, key string, corrected *correctedRows) (similarity, error) {
	similar := similarity{scores: make([]uint8, len(corrected.all))}
	err := f.eachRejected(ctx, key, func(stored sheet.RejectedRow) error {
		if stored.Line > corrected.lastLine {
			return errStop
		}
		similar.add(stored, corrected)
		return nil
	})
	return similar, err
}

// add matches a rejected row with at most one corrected row, because two rows with the same line come from two imports.
func (s *similarity) add(stored sheet.RejectedRow, corrected *correctedRows) {
	erased := stored.Reason.Is(errRowErased) || stored.Reason.Is(errRowCleared)
	var closest int
	var best uint8
	for _, at := range corrected.byLine[stored.Line] {
		cells := corrected.all[at].cells
		if code := cells[1]; !erased && code != "" && code != stored.Reason.Code {
			continue
		}
		s.sameLine++
		if score := matchScore(stored, cells); !erased && s.scores[at] == 0 && score > best {
			closest, best = at, score
		}
	}
	if best == 0 {
		return
	}
	s.scores[closest] = best
	s.matched++
	s.totalScore += int(best)
	corrected.all[closest].bestScore = max(corrected.all[closest].bestScore, best)
}

// matchScore is 0 if cells are a different row. Otherwise it grows with each unchanged cell, and with an unchanged reason.
func matchScore(stored sheet.RejectedRow, cells []string) uint8 {
	reason := cells[2]
	values := cells[len(sheet.RejectHeaders):]
	var filled int
	var unchanged uint8
	for _, cell := range stored.Cells {
		if cell == "" {
			continue
		}
		filled++
		if unchanged < sheet.MaxColumns && slices.Contains(values, cell) {
			unchanged++
		}
	}
	switch {
	case unchanged == 0 && filled > 1: // A row of one cell has nothing unchanged once it is corrected.
		return 0
	case reason == stored.Reason.Detail(problem.English), reason == stored.Reason.Detail(problem.Chinese):
		return unchanged + 2
	}
	return unchanged + 1
}
