package sheet

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// Names returns a workbook's visible sheets. It returns none for any other file, and leaves a fault for Open to report.
func Names(file io.ReaderAt, size int64, options Options) (names []string) {
	found, err := (&Table{options: options}).openBook(file, size)
	if err != nil || found == nil {
		return nil
	}
	defer found.Close()
	for _, info := range found.sheets() {
		if !info.hidden {
			names = append(names, info.name)
		}
	}
	return names
}

func (t *Table) openChosenSheet() error {
	chosen, err := t.chooseSheet()
	if err != nil {
		return err
	}
	t.Sheet = t.book.sheets()[chosen].name
	cells, err := t.book.openSheet(chosen)
	if err != nil {
		return err
	}
	t.display = t.newDisplayRows(cells)
	t.source = t.display
	return cells.readLayout(&t.display.layout)
}

// chooseSheet returns the sheet that was asked for, or else the one visible sheet that is most like a table.
func (t *Table) chooseSheet() (int, error) {
	all := t.book.sheets()
	if wanted := strings.TrimSpace(t.options.Sheet); wanted != "" {
		at := slices.IndexFunc(all, func(info sheetInfo) bool { return strings.EqualFold(strings.TrimSpace(info.name), wanted) })
		if at < 0 {
			return 0, errNoSuchSheet.New(wanted, sheetNames(all)).At("sheet")
		}
		return at, nil
	}
	if len(all) == 1 && !all[0].hidden {
		return 0, nil
	}
	var best []sheetInfo
	chosen, bestRank := 0, emptySheet
	for at, info := range all {
		if info.hidden {
			continue
		}
		switch rank, err := t.rankSheet(at); {
		case err != nil:
			return 0, err
		case rank > bestRank:
			best, chosen, bestRank = []sheetInfo{info}, at, rank
		case rank == bestRank:
			best = append(best, info)
		}
	}
	switch {
	case bestRank == emptySheet:
		return 0, errEmpty.New()
	case len(best) > 1:
		return 0, errWhichSheet.New(sheetNames(best)).At("sheet")
	}
	return chosen, nil
}

// The ranks of a sheet, from the least to the most like the caller's table.
const (
	emptySheet = iota
	filledSheet
	sheetWithHeaders
	sheetWithKeys
)

// rankSheet ranks a sheet by the headers and keys in its first rows.
func (t *Table) rankSheet(index int) (int, error) {
	cells, err := t.book.openSheet(index)
	if err != nil {
		return 0, err
	}
	rows, err := readSample(t.newDisplayRows(cells), 2*maxTitleRows)
	has := func(landmark func(string) bool) bool {
		return slices.ContainsFunc(rows, func(row Row) bool { return slices.ContainsFunc(row.Cells, landmark) })
	}
	switch {
	case len(rows) == 0:
		return emptySheet, err
	case has(t.landmarks.IsKey):
		return sheetWithKeys, nil
	case has(t.landmarks.IsHeader):
		return sheetWithHeaders, nil
	}
	return filledSheet, nil
}

func sheetNames(sheets []sheetInfo) string {
	names := make([]string, len(sheets))
	for i, info := range sheets {
		names[i] = fmt.Sprintf("%.40q", info.name)
	}
	return strings.Join(names, ", ")
}
