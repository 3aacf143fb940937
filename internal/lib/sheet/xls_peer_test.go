//go:build peers

package sheet

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

var xlsFolder = flag.String("xls", "testdata", "a folder of .xls files to compare with LibreOffice's conversions")

// convert has LibreOffice save files in another format, and returns the folder that they are in.
func convert(t *testing.T, format string, paths ...string) string {
	folder, profile := t.TempDir(), "-env:UserInstallation=file://"+t.TempDir()
	for some := range slices.Chunk(paths, 100) { // It takes only so many at once.
		arguments := append([]string{profile, "--headless", "--convert-to", format, "--outdir", folder}, some...)
		output, err := exec.CommandContext(t.Context(), "soffice", arguments...).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	return folder
}

type cellPlace struct {
	sheet        string
	line, column int
	// repeated is set below the first row of a merged cell.
	hidden, repeated bool
}

// asInXLSX cuts a sheet's name to what xlsx allows.
func asInXLSX(name string) string { return fmt.Sprintf("%.31s", name) }

// everyCell returns what each sheet of a file shows.
func everyCell(t *testing.T, path string) (map[cellPlace]string, error) {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	table := &Table{options: Options{Legacy: "windows-1252"}}
	if table.book, err = table.openBook(bytes.NewReader(content), int64(len(content))); err != nil {
		return nil, err
	}
	defer table.Close()
	cells := map[cellPlace]string{}
	for index, info := range table.book.sheets() {
		stored, err := table.book.openSheet(index)
		if err != nil {
			return nil, err
		}
		shown := table.newDisplayRows(stored)
		for err = stored.readLayout(&shown.layout); err == nil; {
			var row Row
			row, err = shown.next()
			for column, text := range row.Cells {
				if text != "" {
					cells[cellPlace{asInXLSX(info.name), row.Line, column, row.hidden || info.hidden, row.Repeated(column)}] = text
				}
			}
		}
		if err = errors.Join(shown.layout.Close(), err); !errors.Is(err, io.EOF) {
			return nil, err
		}
	}
	return cells, nil
}

// isSame allows for the 15th digit, which LibreOffice rounds in its own way as it saves.
func isSame(ours, theirs string) bool {
	a, errA := strconv.ParseFloat(strings.TrimSuffix(ours, "%"), 64)
	b, errB := strconv.ParseFloat(strings.TrimSuffix(theirs, "%"), 64)
	return ours == theirs || errA == nil && errB == nil && a != b && math.Abs(a-b) < 2e-14*math.Abs(a)
}

func TestPeerConversionToXLSReadsTheSame(t *testing.T) {
	book, random := excelize.NewFile(), rand.New(rand.NewPCG(1, 2))
	for column, code := range map[string]string{"C": "#,##0.00", "D": `yyyy"年"m"月"d"日"`, "E": "0.0%", "F": "00000"} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
		require.NoError(t, errors.Join(err, book.SetColStyle("Sheet1", column, style)))
	}
	for line := 1; line <= 3000; line++ {
		name := []rune(strings.Repeat([]string{"Zoë", "张伟𠮷"}[line%2], 40))[:1+random.IntN(100)]
		cells := []any{13800138000 + line, string(name) + strconv.Itoa(line), random.NormFloat64() * 1e4, 30000 + line, random.Float64(), line}
		require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", line), &cells))
	}
	source := filepath.Join(t.TempDir(), "book.xlsx")
	require.NoError(t, errors.Join(book.MergeCell("Sheet1", "B5", "B7"), book.SetRowVisible("Sheet1", 9, false), book.SaveAs(source)))
	want, err := everyCell(t, source)
	require.NoError(t, err)
	require.Len(t, want, 18000)
	got, err := everyCell(t, filepath.Join(convert(t, "xls", source), "book.xls"))
	require.NoError(t, err)
	require.Equal(t, want, got)
}

// Formulas are left out, since LibreOffice works them out anew where we take the stored result.
func TestPeerConvertsWorkbooksToTheCellsThatWeRead(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(*xlsFolder, "*.xls"))
	require.NoError(t, err)
	folder := convert(t, "xlsx", paths...)
	var files, compared, different int
	for _, path := range paths {
		ours, err := everyCell(t, path)
		if err != nil {
			t.Errorf("%s: %v", path, err)
			continue
		}
		converted := filepath.Join(folder, filepath.Base(path)+"x")
		theirs, err := everyCell(t, converted)
		require.NoError(t, err, path)
		isFormula := formulasIn(t, converted)
		for place := range theirs {
			ours[place] += ""
		}
		for place, text := range ours {
			if place.repeated || isFormula[cellPlace{sheet: place.sheet, line: place.line, column: place.column}] {
				continue
			}
			if compared++; !isSame(text, theirs[place]) {
				different++
				t.Errorf("%s, %+v: we read %.60q, and LibreOffice %.60q", path, place, text, theirs[place])
			}
		}
		files++
	}
	require.Positive(t, compared)
	t.Logf("%d files, %d cells, %d different", files, compared, different)
}

// formulasIn returns the sheet, line and column of each cell of an xlsx file that a formula fills.
func formulasIn(t *testing.T, path string) map[cellPlace]bool {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	opened, err := openXLSX(bytes.NewReader(content), int64(len(content)))
	require.NoError(t, err)
	book, formulas := opened.(*workbook), map[cellPlace]bool{}
	for index, part := range book.sheetParts {
		var cell string
		require.NoError(t, book.eachElement(part, func(element xml.StartElement) error {
			if element.Name.Local == "c" {
				cell = attribute(element, "r")
			} else if element.Name.Local == "f" && cell != "" {
				first, last, _ := strings.Cut(cmp.Or(attribute(element, "ref"), cell), ":")
				left, top, _ := excelize.CellNameToCoordinates(first)
				right, bottom, _ := excelize.CellNameToCoordinates(cmp.Or(last, first))
				for line := top; line <= bottom; line++ {
					for column := left; column <= right; column++ {
						formulas[cellPlace{sheet: book.infos[index].name, line: line, column: column - 1}] = true
					}
				}
			}
			return nil
		}))
	}
	return formulas
}
