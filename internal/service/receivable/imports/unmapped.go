package imports

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
)

// A column is taken for a tax if it is at most maxTaxRate of the amount, and that share varies by at most maxTaxSpread
// between rows.
const maxTaxRate, maxTaxSpread = 0.25, 0.005

// unmappedColumns inspects the columns that are neither mapped nor ignored, to find any that could change what is owed. The
// import asks the user about those.
type unmappedColumns struct {
	columns
	notation *notation
	unmapped []*unmappedColumn
	// unitHinted is set if a column names a large unit.
	unitHinted bool
}

// unmappedColumn holds the evidence about one unmapped column.
type unmappedColumn struct {
	at int
	// These record what the header suggests. statusOnly rules out an amount that matters, as for a tax or a quantity.
	statusOnly, balance, payment, amount, status, debtor bool
	// dated is set if dates in it would matter, and gross if it may be the amount with its tax.
	dated, gross bool
	// unit is the first unit that a cell names, and withTax counts the rows where the value is a little more than the
	// amount.
	unit    string
	withTax int
	// duplicatesField is set if the header is a usual one for payments or balances, but the field was not taken from
	// it.
	duplicatesField bool

	numbers, texts int
	// aboveAmount and equalsAmount count the rows whose value is more than, or equal to, the row's amount.
	aboveAmount, equalsAmount int
	// minShare and maxShare bound the value's share of the amount, in rows where it is less than the amount.
	minShare, maxShare float64
	// differs is set by a number other than the row's balance, which counts as zero if there is none. line and cell
	// have the first such number.
	differs bool
	line    int
	cell    string
	// types is nil if the column cannot be of types of document, and credit is the first word for one that is not owed.
	types  *typeWords
	credit *unknownWord
	// lastOwed is the last type seen on an owed row, which need not be checked again.
	lastOwed string
	// question is what a text has raised.
	question *problem.Problem
}

func newUnmappedColumns(c columns, n *notation) *unmappedColumns {
	l := &unmappedColumns{columns: c, notation: n}
	taxed := slices.ContainsFunc(c.names, func(header string) bool { return taxLike.MatchString(roster.Bare(header)) })
	noPaymentColumns := c.firstColumns(paidField, openField, statusField, paidDateField) == nil
	vague := c.has(customerField) && c.guessed(customerField) && slices.Contains(vagueCustomers, roster.Bare(c.names[c.of[customerField]]))
	for at, header := range c.names {
		if c.fieldAt(at) != "" || slices.Contains(c.decided, at) {
			continue
		}
		bare := roster.Bare(header)
		fieldName, _ := vocabularies[Receivables].fieldOf(header)
		twin := c.has(fieldName) && markOf(header) != markOf(c.names[c.of[fieldName]])
		payment := paymentLike.MatchString(bare)
		other := otherNumber.MatchString(bare) || likelyOtherNumber.MatchString(bare) && !payment && !strings.Contains(bare, "欠")
		var types *typeWords
		if !c.ledger && !otherType.MatchString(bare) {
			types = &typeWords{}
		}
		l.unmapped = append(l.unmapped, &unmappedColumn{
			dated: noPaymentColumns && payment && !plannedLike.MatchString(bare) || c.guessed(dueDateField) && newDueLike.MatchString(bare),
			gross: fieldName == amountField && !twin && taxed && c.guessed(amountField),
			at:    at, types: types, minShare: 1, duplicatesField: fieldName == paidField || fieldName == openField,
			statusOnly: twin || fieldName == amountField || other && fieldName == "",
			balance:    fieldName == openField || balanceLike.MatchString(bare), payment: payment, amount: amountLike.MatchString(bare),
			status: statusLike.MatchString(bare) && !otherStatus.MatchString(bare),
			debtor: vague && debtorLike.MatchString(bare) && !otherDebtor.MatchString(bare),
		})
	}
	return l
}

// approxAbs parses the absolute value of a number before the file's decimal mark is known, which is good enough to
// compare sizes.
func approxAbs(cell string) (float64, bool) {
	number, ok := approxSigned(cell)
	return math.Abs(number), ok
}

func approxSigned(cell string) (float64, bool) {
	digits, _ := stripCreditMark(cell)
	for _, mark := range []sheet.DecimalMark{sheet.Point, sheet.Comma} {
		if number, ok := sheet.Number(digits, mark); ok {
			value, _ := strconv.ParseFloat(string(number), 64)
			return value, true
		}
	}
	return 0, dashedZero.MatchString(cell)
}

// approxAmount is approxSigned, but negative for a cell marked 红字 or CR.
func approxAmount(cell string) float64 {
	number, _ := approxSigned(cell)
	if _, credit := stripCreditMark(cell); credit {
		return -math.Abs(number)
	}
	return number
}

// add records a row. owed says that it leaves something to be paid.
func (l *unmappedColumns) add(row sheet.Row, owed bool) {
	if l.unmapped == nil {
		return
	}
	amount, _ := approxAbs(l.cell(row.Cells, amountField))
	open, _ := approxAbs(l.cell(row.Cells, openField))
	for _, w := range l.unmapped {
		cell := row.Cells[w.at]
		w.addType(textOrBlank(cell), row.Line, owed)
		if w.question != nil || textOrBlank(cell) == "" {
			continue
		}
		if w.statusOnly && !w.gross && !w.dated && !w.status && isDigit(cell[0]) { // Only a word in it could matter.
			continue
		}
		isCode := w.status && (cell == "0" || cell == "1" || cell == "2")
		if number, ok := approxAbs(cell); ok && !isCode {
			w.addNumber(row, number, amount, open)
		} else if question := l.checkText(w, cell); question != nil {
			w.question = question.New(l.names[w.at], row.Line, cell)
		} else if l.notation.currency(cell) != l.notation.home {
			w.texts++
		}
	}
}

func (w *unmappedColumn) addType(cell string, line int, owed bool) {
	const maxTypeBytes = 60
	if w.types == nil || w.credit != nil || cell == "" || isDigit(cell[0]) || len(cell) > maxTypeBytes {
		return
	}
	if cell == w.lastOwed {
		return
	}
	if owed {
		w.lastOwed = cell
	}
	switch key := statusKey(cell); {
	case invoiceName.MatchString(key):
		w.types.hasInvoice = true
	case !owed:
	case creditName.MatchString(key):
		w.credit = &unknownWord{cell: strings.Clone(cell), line: line}
	case !w.types.tooMany && kindOfType(key) != invoiceKind:
		w.types.addUnknown(cell, line)
	}
}

// ambiguousType returns the word, if any, by which a row that would be owed may be a receipt or the like.
func (w *unmappedColumn) ambiguousType() *unknownWord {
	switch {
	case w.types == nil, w.question != nil && !w.types.hasInvoice:
		return nil
	case w.credit == nil && w.types.ambiguous() != nil:
		return &w.types.unknown[0]
	}
	return w.credit
}

func (w *unmappedColumn) addNumber(row sheet.Row, number, amount, open float64) {
	w.numbers++
	if !w.differs && (w.line == 0 || number != open) {
		w.differs = number != open
		w.line, w.cell = row.Line, strings.Clone(row.Cells[w.at])
	}
	switch {
	case amount == 0:
	case number > amount && number <= amount*(1+maxTaxRate):
		w.aboveAmount++
		w.withTax++
	case number > amount:
		w.aboveAmount++
	case number == amount:
		w.equalsAmount++
	case number > 0:
		w.minShare, w.maxShare = min(w.minShare, number/amount), max(w.maxShare, number/amount)
	}
}

// checkText returns the question that a text cell raises, if any: 已结清 may be a status, and USD a currency.
func (l *unmappedColumns) checkText(w *unmappedColumn, cell string) *problem.Definition {
	const maxWordBytes = 3 * maxHeaderLength
	switch isDate := isDigit(cell[0]) && sheet.IsDate(cell); {
	case isDate && w.dated:
		return errMayBeDate
	case isDate, len(cell) > maxWordBytes:
		return nil
	case cell == "元" || unitAlone.MatchString(cell):
		w.unit = cmp.Or(w.unit, cell)
		if w.unit != cell {
			return errMixedUnits
		}
		l.unitHinted = l.unitHinted || cell != "元"
		return nil
	}
	key, paying := statusKey(cell), w.payment && !w.statusOnly
	switch {
	case paying && (slices.Contains(flags[true], key) || strings.HasSuffix(key, "%") && l.firstColumns(paidField, openField) == nil):
		return errMayBeStatus
	case mayClose(key), w.status && usualStatus(key) == unknownStatus, usualStatus(key) == partlyPaid && l.firstColumns(paidField, openField) == nil:
		return errMayBeStatus
	case w.debtor:
		return errMayBeCustomer
	case !l.has(currencyField) && w.texts == 0 && l.notation.isForeign(cell):
		return errMayBeCurrency
	}
	return nil
}

// isForeign reports whether a cell names one of the better known currencies, and not the merchant's.
func (n *notation) isForeign(cell string) bool {
	code := n.currency(cell)
	return code != n.home && slices.Contains(namedCurrencies, code)
}

// mayBeMoney reports whether a column's numbers may be a balance or a payment. With no hint in the header, they may if
// they mostly stay within the amount, and look like neither a copy of it nor a tax.
func (l *unmappedColumns) mayBeMoney(w *unmappedColumn) bool {
	within := w.aboveAmount*10 <= w.numbers
	switch {
	case w.statusOnly || w.numbers <= w.texts || !w.differs && (l.has(openField) || !w.balance):
		return false
	case l.has(openField): // The balance wins over any payment, so only another balance matters.
		return w.balance && within && l.guessed(openField)
	case w.balance || w.payment || w.duplicatesField:
		return true
	case !within || w.equalsAmount == w.numbers:
		return false
	}
	return w.equalsAmount > 0 || w.maxShare > maxTaxRate || w.amount && w.maxShare-w.minShare > maxTaxSpread
}

// questions returns what must be asked, by column.
func (l *unmappedColumns) questions() map[int]*problem.Problem {
	asked := map[int]*problem.Problem{}
	for _, w := range l.unmapped {
		if word := w.ambiguousType(); word != nil {
			w.question = errMayBeType.New(l.names[w.at], word.line, word.cell)
		}
		if w.question == nil && l.mayBeMoney(w) {
			w.question = errMayBeMoney.New(l.names[w.at], w.line, w.cell)
		}
		if w.gross && w.withTax > 0 && w.withTax+w.equalsAmount == w.numbers {
			w.question = errMayBeAmount.New(l.names[w.at], w.line, w.cell)
		}
		if w.question != nil {
			asked[w.at] = w.question.At("map").WithHint("give map=FIELD:%[1]s or ignore=%[1]s", l.names[w.at])
		}
	}
	return asked
}
