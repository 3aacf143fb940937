package imports

import (
	"slices"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

var errMergedAmount = problem.Define(problem.Invalid, "amount_merged",
	"this cell is merged with that of another invoice; give each its own amount", "此单元格与另一张单据的合并在一起；请分别填写金额")

// ownCells returns a row's cells without those that are merged down from above.
func ownCells(row sheet.Row) []string {
	cells := row.Cells
	for at := range row.Cells {
		if !row.Repeated(at) {
			continue
		}
		if &cells[0] == &row.Cells[0] {
			cells = slices.Clone(cells)
		}
		cells[at] = ""
	}
	return cells
}

// countMergedOnce keeps an amount that is merged over several rows from counting in each. It returns false for a
// further line of the invoice above with no amount of its own. An amount that is merged across two invoices rejects
// both.
func (f *firstPass) countMergedOnce(row *sheet.Row, number string) (isData bool) {
	sameInvoice := number == f.lastNumber
	above := f.firstLine
	if !sameInvoice {
		f.lastNumber, f.firstLine = number, row.Line
	}
	merged, own := false, false
	for _, at := range f.money {
		switch {
		case row.Fault != nil:
		case !row.Repeated(at):
			own = own || row.Cells[at] != ""
		case sameInvoice:
			row.Cells[at], merged = "", true
		default:
			row.Cells[at] = ""
			row.Fault = errMergedAmount.New().At(f.fieldAt(at))
			f.sharedLines[above] = f.fieldAt(at)
		}
	}
	return own || !merged || row.Fault != nil
}
