package sheet

import (
	"hash/fnv"
	"math"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet/htmltable"
)

// pageSection is a run of a page's tables that belong together. Reports give a table each to their title, their header,
// every printed page and their totals. So only a table with data under another heading begins a new section.
type pageSection struct {
	firstLine, lastLine int
	// firstData is the first line of data below a heading.
	firstData int
	// heading is a hash of the row above that line, or 0 if there is none.
	heading uint64
}

// pageSections divides a page into sections, one row at a time. A row counts as data if one of its cells is mostly
// digits.
type pageSections struct {
	all     []pageSection
	anyCell bool

	table int
	// boundary is the line where a table first began after the last row of data, or 0.
	boundary int
	// heading is the hash of the likeliest header since the last row of data, which is the fullest row of the latest
	// table. width is its number of filled cells.
	heading             uint64
	width, headingTable int
}

func (s *pageSections) add(row htmltable.Row) {
	if s.all == nil {
		s.all = []pageSection{{firstLine: 1, firstData: math.MaxInt}}
	}
	if row.Table != s.table && s.boundary == 0 {
		s.boundary = row.Line
	}
	s.table = row.Table
	switch {
	case row.Loose || len(row.Cells) == 0:
	case slices.ContainsFunc(row.Cells, func(cell htmltable.Cell) bool { return isMostlyDigits(cell.Text) }):
		s.addData(row)
	case len(row.Cells) > s.width, len(row.Cells) > 1 && row.Table != s.headingTable:
		s.heading, s.width, s.headingTable = hashOfRow(row), len(row.Cells), row.Table
	}
	s.anyCell = s.anyCell || !row.Loose && len(row.Cells) > 0
	s.all[len(s.all)-1].lastLine = row.Line
}

func (s *pageSections) addData(row htmltable.Row) {
	last := &s.all[len(s.all)-1]
	switch isHeaded := s.width >= min(len(row.Cells), 2); { // One cell above several is a title.
	case isHeaded && last.heading == 0:
		last.heading, last.firstData = s.heading, row.Line
	case isHeaded && s.boundary != 0 && s.heading != last.heading:
		last.lastLine = s.boundary - 1
		s.all = append(s.all, pageSection{firstLine: s.boundary, firstData: row.Line, heading: s.heading})
	}
	s.boundary, s.heading, s.width = 0, 0, 0
}

func hashOfRow(row htmltable.Row) uint64 {
	hash := fnv.New64a()
	for _, cell := range row.Cells {
		_, _ = hash.Write([]byte(cell.Text + "\x00")) // It never fails.
	}
	return hash.Sum64()
}
