package imports

import (
	"encoding/binary"
	"regexp"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/terms"
)

// No cell holds this character, since the reader drops control characters.
const cellSeparator = "\x1f"

var (
	dateFields  = []string{dueDateField, invoiceDateField, paidDateField}
	moneyFields = []string{amountField, openField, paidField, creditedField, advanceField}

	errRequired   = problem.Define(problem.Invalid, "required", "this field is required", "此字段为必填项")
	errScientific = problem.Define(problem.Invalid, "number_scientific",
		"%.40q is in scientific notation and may have lost digits; format the column as text", "%.40q 是科学计数法，可能已丢失数字；请将该列设为文本格式")
	errPaidLater = problem.Define(problem.Invalid, "future_date",
		"%s is still to come, so nothing was paid on it; a planned date is a due date", "%s 尚未到来，不能作为结清日期；计划收款的日期应填在到期日")

	formattedCode = regexp.MustCompile(`^(\d+|\d{1,3}(,\d{3})+)(\.00?)?$`)
	scientific    = regexp.MustCompile(`^\d[.,]\d+[eE]\+?\d+$|^\d[eE]\+\d+$`)
)

// entry is what the file says of one receivable.
type entry struct {
	// rows holds its row, or all of those that were folded into it.
	rows  []sheet.Row
	fault *problem.Problem

	number, instalment, customer, owner, terms string
	// code is the customer's, if the file has one beside the name.
	code string
	// inherited is set if the customer is only that of the row above.
	inherited bool
	// currency is from its own column, and signed from a sign beside an amount.
	currency, signed      string
	amount, paid, open    figure
	invoiced, due, paidOn date.Day
	disputed              *bool
	status                status
	// blankBalance is set if nothing in the row says what is left, and foreign if it was converted from a currency that it does not name.
	blankBalance, foreign bool
}

// blame keeps an entry's first fault.
func (e *entry) blame(name string, fault *problem.Problem) {
	if fault != nil && e.fault == nil {
		e.fault = fault.At(name)
	}
}

// identifier undoes what a program that took a column of codes for numbers has made of one.
func identifier(cell string) string {
	if strings.ContainsAny(cell, ",.") && formattedCode.MatchString(cell) {
		whole, _, _ := strings.Cut(cell, ".")
		return strings.ReplaceAll(whole, ",", "")
	}
	return cell
}

// stated is a cell of text, or nothing for one of the ways to write that there is none.
func stated(cell string) string {
	if sheet.IsError(cell) || strings.Trim(cell, "-–—/") == "" || strings.EqualFold(cell, "n/a") || cell == "NaN" {
		return ""
	}
	return cell
}

func checkNumber(number string) *problem.Problem {
	switch {
	case number == "":
		return errRequired.New().At(numberField)
	case strings.ContainsAny(number, "eE") && scientific.MatchString(number):
		return errScientific.New(number).At(numberField)
	}
	return nil
}

// The marks of a packed row.
const (
	packedInherited = 1 << iota
	packedDamaged
)

func pack(packed []byte, row sheet.Row, inherited bool) []byte {
	var marks byte
	if inherited {
		marks |= packedInherited
	}
	cells := row.Cells
	if row.Fault != nil {
		marks |= packedDamaged
		cells = append([]string{row.Fault.Code, row.Fault.Field, row.Fault.English, row.Fault.Chinese}, cells...)
	}
	packed = binary.AppendVarint(append(packed, marks), int64(row.Line))
	for _, cell := range cells {
		packed = append(append(packed, cellSeparator...), cell...)
	}
	return packed
}

func unpack(packed []byte) (row sheet.Row, inherited bool) {
	line, size := binary.Varint(packed[1:])
	row = sheet.Row{Line: int(line), Cells: strings.Split(string(packed[1+size+len(cellSeparator):]), cellSeparator)}
	if cells := row.Cells; packed[0]&packedDamaged != 0 {
		row.Fault = &problem.Problem{Kind: problem.Invalid, Code: cells[0], Field: cells[1], English: cells[2], Chinese: cells[3]}
		row.Cells = cells[4:]
	}
	return row, packed[0]&packedInherited != 0
}

func (c columns) number(cells []string) string { return identifier(stated(c.cell(cells, numberField))) }

// entryOf reads all that it can of a row, even of one with a fault, which must still be matched to its receivable.
func (f *file) entryOf(packed []byte) *entry {
	row, inherited := unpack(packed)
	currency := f.currencyOfRow(&row)
	text := func(name string) string { return stated(f.cell(row.Cells, name)) }
	e := &entry{
		rows: []sheet.Row{row}, fault: row.Fault, inherited: inherited, number: f.number(row.Cells),
		instalment: identifier(text(instalmentField)), customer: text(customerField), code: f.code(row.Cells), owner: identifier(text(ownerField)),
		currency: currency, status: f.statuses.of(row.Cells),
	}
	if name, shared := f.sharedLines[row.Line]; shared {
		e.blame(name, errMergedAmount.New())
	}
	var fault *problem.Problem
	for i, to := range []*date.Day{&e.due, &e.invoiced, &e.paidOn} {
		*to, fault = f.notation.day(f.cell(row.Cells, dateFields[i]))
		e.blame(dateFields[i], fault)
	}
	if e.paidOn > f.today {
		e.blame(paidDateField, errPaidLater.New(e.paidOn))
	}
	f.readFigures(e, row.Cells)
	e.disputed, fault = flag(f.cell(row.Cells, disputedField))
	e.blame(disputedField, fault)
	e.blame(termsField, e.readTerms(identifier(text(termsField))))
	if e.status == void && !isMalformed(row) { // A draft need not be complete, since nothing of it is stored.
		e.fault = nil
	}
	return e
}

// isMalformed reports whether a row's cells may be in the wrong columns.
func isMalformed(row sheet.Row) bool {
	return row.Fault != nil && sheet.RejectedRow{Reason: row.Fault}.Malformed()
}

// readTerms passes over terms that it cannot read, unless the due date hangs on them.
func (e *entry) readTerms(spelled string) *problem.Problem {
	if spelled == "" {
		return nil
	}
	agreed, err := terms.Parse(spelled)
	if err == nil {
		e.terms = spelled
	}
	switch {
	case e.due != date.Always || e.amount.Amount < 0:
	case err != nil:
		return problem.From(err)
	case e.invoiced != date.Always:
		e.due = agreed.Due(e.invoiced)
	}
	return nil
}
