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
	// rows holds the entry's row, or all the rows that were combined into it.
	rows  []sheet.Row
	fault *problem.Problem

	number, instalment, customer, owner, terms string
	// code is the customer's, if the file has one beside the name.
	code string
	// inherited is set if the customer is only that of the row above.
	inherited bool
	// currency is from the currency column, and currencySign from a sign beside an amount.
	currency, currencySign string
	amount, paid, open     optionalAmount
	invoiced, due, paidOn  date.Day
	disputed               *bool
	status                 status
	// blankBalance is set if nothing in the row says what is left, and foreign if it was converted from a currency that it does not name.
	blankBalance, foreign bool
}

// reject records a fault in a field, unless the entry already has one.
func (e *entry) reject(name string, fault *problem.Problem) {
	if fault != nil && e.fault == nil {
		e.fault = fault.At(name)
	}
}

// identifier undoes number formatting in a code: 1,001.00 becomes 1001.
func identifier(cell string) string {
	if strings.ContainsAny(cell, ",.") && formattedCode.MatchString(cell) {
		whole, _, _ := strings.Cut(cell, ".")
		return strings.ReplaceAll(whole, ",", "")
	}
	return cell
}

// textOrBlank returns a text cell, or "" for a placeholder such as - or N/A.
func textOrBlank(cell string) string {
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

// The flags in the first byte of a packed row.
const (
	packedInherited = 1 << iota
	packedDamaged
)

// pack appends a row in the form that is sorted: its flags, its line, and then its fault and cells with separators.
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

func (c columns) number(cells []string) string {
	return identifier(textOrBlank(c.cell(cells, numberField)))
}

// entryOf parses a packed row. It parses as much as it can even of a row with a fault, which must still be matched to
// its receivable.
func (f *file) entryOf(packed []byte) *entry {
	row, inherited := unpack(packed)
	currency := f.currencyOfRow(&row)
	text := func(name string) string { return textOrBlank(f.cell(row.Cells, name)) }
	e := &entry{
		rows: []sheet.Row{row}, fault: row.Fault, inherited: inherited, number: f.number(row.Cells),
		instalment: identifier(text(instalmentField)), customer: text(customerField), code: f.code(row.Cells), owner: identifier(text(ownerField)),
		currency: currency, status: f.statuses.of(row.Cells),
	}
	if name, shared := f.sharedLines[row.Line]; shared {
		e.reject(name, errMergedAmount.New())
	}
	var fault *problem.Problem
	for i, to := range []*date.Day{&e.due, &e.invoiced, &e.paidOn} {
		*to, fault = f.notation.parseDay(f.cell(row.Cells, dateFields[i]))
		e.reject(dateFields[i], fault)
	}
	if e.paidOn > f.today {
		e.reject(paidDateField, errPaidLater.New(e.paidOn))
	}
	f.readAmounts(e, row.Cells)
	e.disputed, fault = parseFlag(f.cell(row.Cells, disputedField))
	e.reject(disputedField, fault)
	e.reject(termsField, e.readTerms(identifier(text(termsField))))
	if e.status == void && !isMalformed(row) { // A draft need not be complete, since nothing of it is stored.
		e.fault = nil
	}
	return e
}

// isMalformed reports whether a row's cells may be in the wrong columns.
func isMalformed(row sheet.Row) bool {
	return row.Fault != nil && sheet.RejectedRow{Reason: row.Fault}.Malformed()
}

// readTerms parses a row's terms. It ignores terms that it cannot parse, unless the due date depends on them.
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
