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

// A tax is a small part of the amount, and much the same part in every row.
const largestTax, taxSpread = 0.25, 0.005

// leftOut watches the columns that no field has and nobody has spoken of, for one that could change what is owed.
type leftOut struct {
	columns
	notation *notation
	watched  []*watched
	// unitHinted is set if a column names a large unit.
	unitHinted bool
}

// watched is what one such column has shown.
type watched struct {
	at int
	// These are what its header hints at. A harmless one can only be a status.
	harmless, balance, payment, amount, status, debtor bool
	// dated is set if dates in it would matter, and gross if it may be the amount with its tax.
	dated, gross bool
	// unit is the first that it names, and withTax counts the rows where it is a little more than the amount.
	unit    string
	withTax int
	// rival is set if the header is a usual one of a field that another column has.
	rival bool

	numbers, texts int
	// Of the rows that have an amount: those where it is more than that, and all of it.
	beyond, whole int
	// The least and the most that it is of the amount, where it is a part.
	least, most float64
	// differs is set by a number that is not the row's balance, or with no balance not zero. Line and cell have the first.
	differs bool
	line    int
	cell    string
	// types is nil if the column cannot be of types of document, and credit is the first word for one that is not owed.
	types  *typeWords
	credit *strangeWord
	// lastOwed need not be judged again.
	lastOwed string
	// question is what a text has raised.
	question *problem.Problem
}

func watchLeftOut(c columns, n *notation) *leftOut {
	l := &leftOut{columns: c, notation: n}
	taxed := slices.ContainsFunc(c.names, func(header string) bool { return taxLike.MatchString(roster.Bare(header)) })
	silent := c.among(paidField, openField, statusField, paidDateField) == nil
	vague := c.has(customerField) && c.guessed(customerField) && slices.Contains(vagueCustomers, roster.Bare(c.names[c.of[customerField]]))
	for at, header := range c.names {
		if c.fieldAt(at) != "" || slices.Contains(c.settled, at) {
			continue
		}
		bare := roster.Bare(header)
		meant, _ := vocabularies[Receivables].meaning(header)
		twin := c.has(meant) && markOf(header) != markOf(c.names[c.of[meant]])
		payment := paymentLike.MatchString(bare)
		other := otherNumber.MatchString(bare) || likelyOtherNumber.MatchString(bare) && !payment && !strings.Contains(bare, "欠")
		var types *typeWords
		if !c.ledger && !otherType.MatchString(bare) {
			types = &typeWords{}
		}
		l.watched = append(l.watched, &watched{
			dated: silent && payment && !plannedLike.MatchString(bare) || c.guessed(dueDateField) && newDueLike.MatchString(bare),
			gross: meant == amountField && !twin && taxed && c.guessed(amountField),
			at:    at, types: types, least: 1, rival: meant == paidField || meant == openField,
			harmless: twin || meant == amountField || other && meant == "",
			balance:  meant == openField || balanceLike.MatchString(bare), payment: payment, amount: amountLike.MatchString(bare),
			status: statusLike.MatchString(bare) && !otherStatus.MatchString(bare),
			debtor: vague && debtorLike.MatchString(bare) && !otherDebtor.MatchString(bare),
		})
	}
	return l
}

// roughly reads a number before the file's decimal mark is known, which is good enough to compare sizes.
func roughly(cell string) (float64, bool) {
	number, ok := signedRoughly(cell)
	return math.Abs(number), ok
}

func signedRoughly(cell string) (float64, bool) {
	digits, _ := unmarked(cell)
	for _, mark := range []sheet.DecimalMark{sheet.Point, sheet.Comma} {
		if number, ok := sheet.Number(digits, mark); ok {
			value, _ := strconv.ParseFloat(string(number), 64)
			return value, true
		}
	}
	return 0, dashedZero.MatchString(cell)
}

// roughAmount also heeds 红字 and CR.
func roughAmount(cell string) float64 {
	number, _ := signedRoughly(cell)
	if _, credit := unmarked(cell); credit {
		return -math.Abs(number)
	}
	return number
}

// add takes in a row. Owed says that it leaves something to be paid.
func (l *leftOut) add(row sheet.Row, owed bool) {
	if l.watched == nil {
		return
	}
	amount, _ := roughly(l.cell(row.Cells, amountField))
	open, _ := roughly(l.cell(row.Cells, openField))
	for _, w := range l.watched {
		cell := row.Cells[w.at]
		w.addType(stated(cell), row.Line, owed)
		if w.question != nil || stated(cell) == "" {
			continue
		}
		if w.harmless && !w.gross && !w.dated && !w.status && isDigit(cell[0]) { // Only a word in it could matter.
			continue
		}
		isCode := w.status && (cell == "0" || cell == "1" || cell == "2")
		if number, ok := roughly(cell); ok && !isCode {
			w.addNumber(row, number, amount, open)
		} else if doubt := l.doubtText(w, cell); doubt != nil {
			w.question = doubt.New(l.names[w.at], row.Line, cell)
		} else if l.notation.currency(cell) != l.notation.home {
			w.texts++
		}
	}
}

func (w *watched) addType(cell string, line int, owed bool) {
	const longestType = 60
	if w.types == nil || w.credit != nil || cell == "" || isDigit(cell[0]) || len(cell) > longestType {
		return
	}
	if cell == w.lastOwed {
		return
	} else if owed {
		w.lastOwed = cell
	}
	switch key := statusKey(cell); {
	case invoiceName.MatchString(key):
		w.types.hasInvoice = true
	case !owed:
	case creditName.MatchString(key):
		w.credit = &strangeWord{cell: strings.Clone(cell), line: line}
	case !w.types.tooMany && kindOfType(key) != invoiceKind:
		w.types.addStrange(cell, line)
	}
}

// typeDoubt returns the word, if any, by which a row that would be owed may be a receipt or the like.
func (w *watched) typeDoubt() *strangeWord {
	switch {
	case w.types == nil, w.question != nil && !w.types.hasInvoice:
		return nil
	case w.credit == nil && w.types.doubted() != nil:
		return &w.types.strange[0]
	}
	return w.credit
}

func (w *watched) addNumber(row sheet.Row, number, amount, open float64) {
	w.numbers++
	if !w.differs && (w.line == 0 || number != open) {
		w.differs, w.line, w.cell = number != open, row.Line, strings.Clone(row.Cells[w.at])
	}
	switch {
	case amount == 0:
	case number > amount && number <= amount*(1+largestTax):
		w.beyond, w.withTax = w.beyond+1, w.withTax+1
	case number > amount:
		w.beyond++
	case number == amount:
		w.whole++
	case number > 0:
		w.least, w.most = min(w.least, number/amount), max(w.most, number/amount)
	}
}

func (l *leftOut) doubtText(w *watched, cell string) *problem.Definition {
	const longestWord = 3 * longestHeader
	switch isDate := isDigit(cell[0]) && sheet.IsDate(cell); {
	case isDate && w.dated:
		return errMayBeDate
	case isDate, len(cell) > longestWord:
		return nil
	case cell == "元" || unitAlone.MatchString(cell):
		if w.unit = cmp.Or(w.unit, cell); w.unit != cell {
			return errMixedUnits
		}
		l.unitHinted = l.unitHinted || cell != "元"
		return nil
	}
	key, paying := statusKey(cell), w.payment && !w.harmless
	switch {
	case paying && (slices.Contains(flags[true], key) || strings.HasSuffix(key, "%") && l.among(paidField, openField) == nil):
		return errMayBeStatus
	case mayClose(key), w.status && usualStatus(key) == unknownStatus, usualStatus(key) == partlyPaid && l.among(paidField, openField) == nil:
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

// mayBeMoney judges a column by all of its numbers.
func (l *leftOut) mayBeMoney(w *watched) bool {
	within := w.beyond*10 <= w.numbers
	switch {
	case w.harmless || w.numbers <= w.texts || !w.differs && (l.has(openField) || !w.balance):
		return false
	case l.has(openField): // The balance wins over any payment, so only another balance matters.
		return w.balance && within && l.guessed(openField)
	case w.balance || w.payment || w.rival:
		return true
	case !within || w.whole == w.numbers:
		return false
	}
	return w.whole > 0 || w.most > largestTax || w.amount && w.most-w.least > taxSpread
}

// questions returns what must be asked, by column.
func (l *leftOut) questions() map[int]*problem.Problem {
	asked := map[int]*problem.Problem{}
	for _, w := range l.watched {
		if word := w.typeDoubt(); word != nil {
			w.question = errMayBeType.New(l.names[w.at], word.line, word.cell)
		}
		if w.question == nil && l.mayBeMoney(w) {
			w.question = errMayBeMoney.New(l.names[w.at], w.line, w.cell)
		}
		if w.gross && w.withTax > 0 && w.withTax+w.whole == w.numbers {
			w.question = errMayBeAmount.New(l.names[w.at], w.line, w.cell)
		}
		if w.question != nil {
			asked[w.at] = w.question.At("map").WithHint("give map=FIELD:%[1]s or ignore=%[1]s", l.names[w.at])
		}
	}
	return asked
}
