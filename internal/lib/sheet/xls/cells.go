package xls

import "math"

// Kind says which field of a cell has its value.
type Kind uint8

// The kinds of cell. A truth value and an error are Text, as a sheet shows them.
const (
	Text Kind = iota
	Number
	Shared
	// Uncalculated is a formula that was saved with no result.
	Uncalculated
)

// Cell is a cell that is not blank.
type Cell struct {
	// Column is counted from 0.
	Column int
	Kind   Kind
	// Style is an index into Book.Formats, and Shared one into the shared texts. Neither has been checked.
	Style, Shared int
	Number        float64
	Text          string
}

var errorTexts = map[int]string{0x00: "#NULL!", 0x07: "#DIV/0!", 0x0F: "#VALUE!", 0x17: "#REF!", 0x1D: "#NAME?", 0x24: "#NUM!"}

// What a formula's result is, if its last two bytes say that it is not a number.
const (
	resultText = iota
	resultBool
	resultError
	resultEmpty
)

func isFormula(id int) bool {
	return id == recordFormula || id == recordFormula3 || id == recordFormula4
}

func isCell(id int) bool {
	switch id {
	case recordLabelSST, recordNumber, recordRK, recordMulRK, recordLabel, recordRString, recordBoolErr,
		recordInteger2, recordNumber2, recordLabel2, recordBoolErr2:
		return true
	}
	return isFormula(id)
}

// isExcel2Record reports whether a record has the layout of Excel 2. It checks the record's ID before the file's version,
// since exporters mix the records of several versions.
func (b *Book) isExcel2Record(id int) bool {
	return id < recordFormula || id == recordFormula && b.version == biff2
}

// appendCells adds what one of a row's records holds.
func (w *Worksheet) appendCells(cells []Cell, r *recordReader) []Cell {
	id := r.id
	switch {
	case id == recordString: // The result of the formula before it.
		cells[len(cells)-1].Kind, cells[len(cells)-1].Text = Text, w.book.text(r, 2)
		return cells
	case id == recordString2:
		cells[len(cells)-1].Kind, cells[len(cells)-1].Text = Text, w.book.text(r, 1)
		return cells
	case !isCell(id):
		return cells
	}
	r.skip(2) // The row.
	cell := Cell{Column: r.number(2), Kind: Number}
	if id == recordMulRK {
		for ; len(r.rest) >= 6; cell.Column++ {
			cell.Style, cell.Number = r.number(2), unpackRK(r.bits(4))
			cells = append(cells, cell)
		}
		return cells
	}
	if w.book.isExcel2Record(id) {
		cell.Style = r.number(3) >> 8 & 0x3F
	} else {
		cell.Style = r.number(2)
	}
	switch id {
	case recordLabelSST:
		cell.Kind, cell.Shared = Shared, r.number(4)
	case recordNumber, recordNumber2:
		cell.Number = math.Float64frombits(r.bits(8))
	case recordRK:
		cell.Number = unpackRK(r.bits(4))
	case recordInteger2:
		cell.Number = float64(r.bits(2))
	case recordLabel, recordRString:
		cell.Kind, cell.Text = Text, w.book.text(r, 2)
	case recordLabel2:
		cell.Kind, cell.Text = Text, w.book.text(r, 1)
	case recordBoolErr, recordBoolErr2:
		value := r.number(1)
		cell.Kind, cell.Text = Text, boolOrError(value, r.number(1) != 0)
	default:
		w.setResult(&cell, r.bits(8))
	}
	return append(cells, cell)
}

func (w *Worksheet) setResult(cell *Cell, result uint64) {
	kind, value := result&0xFF, int(result>>16&0xFF)
	switch {
	case !w.calculated:
		cell.Kind = Uncalculated
	case isNumber(result):
		cell.Number = math.Float64frombits(result)
	case kind == resultText: // Until the record with the text is read.
		cell.Kind = Uncalculated
	case kind == resultEmpty:
		cell.Kind = Text
	default:
		cell.Kind, cell.Text = Text, boolOrError(value, kind == resultError)
	}
}

func isNumber(result uint64) bool { return result>>48 != 0xFFFF }

// isPlaceholderResult recognises the results that libraries store for a formula, which they leave for Excel to work out.
func isPlaceholderResult(result uint64) bool {
	return result == 0 || !isNumber(result) && result&0xFF == resultEmpty
}

func boolOrError(value int, isError bool) string {
	switch {
	case isError && errorTexts[value] != "":
		return errorTexts[value]
	case isError:
		return "#N/A"
	case value != 0:
		return "TRUE"
	}
	return "FALSE"
}

// unpackRK reads a number of 30 bits, which is an integer or the upper part of a float, and may count hundredths.
func unpackRK(packed uint64) float64 {
	const isHundredths, isInteger = 0x01, 0x02
	number := math.Float64frombits(packed &^ 0x03 << 32)
	if packed&isInteger != 0 {
		number = float64(int32(packed) >> 2) //nolint:gosec // The upper bit is the sign.
	}
	if packed&isHundredths != 0 {
		return number / 100
	}
	return number
}
