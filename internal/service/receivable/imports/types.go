package imports

import (
	"regexp"
	"slices"
	"strings"
)

// receipts matches the words that can only mean money received or waived, such as 收款单 and 折让.
const receipts = `^(销售|其他|客户|银行|现金)?(收款|回款|来款|到账|到款|折让|预收(款|账款)?)(单|记录|凭证)?$|^(现金折扣|客户付款|坏账核销)单?$`

// What a column of types or of directions may say, as statusKey spells it.
var (
	creditType = regexp.MustCompile(receipts + `|credit(note|memo)|[红紅][字冲沖票]|退货|(over|pre)payment|` +
		`^([红紅贷貸]|贷方|cr|credit|outrefund|(customer|receive)?payment(entry)?|advance|salesreturn)$`)
	// ambiguousType matches types such as Estimate and 退款, which may or may not be owed.
	ambiguousType = regexp.MustCompile(`[收付回]款|退|应付|预|报价|[冲沖]|^收|^付$|到账|折[让扣]|返利|减免|坏账|核销|承兑|[汇支]票|票据|` +
		`refund|payment|receipt|estimate|quot|order|vendor|payable|^ininvoice|deposit|advance|credit|proforma|draft|writ(e|ten)off|baddebt|discount|rebate`)
	// invoiceType matches the types that are owed, unless ambiguousType matches too.
	invoiceType = regexp.MustCompile(`(应收款?|销售|销货|出库|发货|送货|对账|结算)单?$|[发發专普电开]票|^([蓝藍]字?|借方?|平|正常|无|期初.*|dr|debit(note|memo)?|inv|sales?|bill)$|invoice$`)

	// invoiceName and creditName show, under any header, that a column holds document types.
	invoiceName = regexp.MustCompile(`^((标准|销售|其他)?(应收单?|发票)|销售单|(sales|customer|tax)?invoice)$`)
	creditName  = regexp.MustCompile(`^(` + receipts + `|^收[到回取].*款|^收.+[货欠]款$|^(销售)?(退货|退款|核销)单?$|^([红紅][字冲沖](发票)?|贷方?|收据|坏账损失)$|` +
		`^(credit(note|memo)|(customer|cash|bank)?(payment|receipt)(entry|received)?|refund|writeoff)$)`)
)

// creditStatusName is the meaning by which a person says that a word marks a credit.
const creditStatusName = "credit"

// isCredit reports whether a row is a credit note, a receipt or the like, whatever sign its amounts have.
func (s *statuses) isCredit(cells []string) bool {
	for _, column := range s.columns {
		if column.at < len(cells) && s.marksCredit(column, cells[column.at]) {
			return true
		}
	}
	return false
}

func (s *statuses) marksCredit(column statusColumn, cell string) bool {
	if cell == "" || !column.types && len(s.given) == 0 {
		return false
	}
	key := statusKey(cell)
	if meaning, answered := s.given[key]; answered {
		return meaning == creditStatusName
	}
	return column.types && s.kindOf(key) == creditKind
}

// isOwed reports whether a row appears to leave something to be paid.
func (f *file) isOwed(cells []string) bool {
	left := f.cell(cells, openField)
	if left == "" {
		left = f.cell(cells, amountField)
	}
	return approxAmount(left) > 0 && !f.statuses.isCredit(cells)
}

// typeWords collects the words of a column that may hold document types. If the column has a word for an invoice, an
// unknown word in it may be some other document.
type typeWords struct {
	hasInvoice bool
	// unknown has the unknown words of rows that would be owed. tooMany is set if there are so many that the column is
	// free text.
	unknown []unknownWord
	tooMany bool
}

type unknownWord struct {
	cell       string
	line, rows int
}

func (t *typeWords) addUnknown(cell string, line int) {
	switch at := slices.IndexFunc(t.unknown, func(w unknownWord) bool { return strings.EqualFold(w.cell, cell) }); {
	case at >= 0:
		t.unknown[at].rows++
	case len(t.unknown) == maxExamples || len(cell) > maxHeaderLength:
		t.tooMany = true
	default:
		t.unknown = append(t.unknown, unknownWord{strings.Clone(cell), line, 1})
	}
}

// ambiguous returns the words that must be asked about.
func (t *typeWords) ambiguous() []unknownWord {
	if !t.hasInvoice || t.tooMany {
		return nil
	}
	return t.unknown
}

type documentKind int

const (
	unknownKind documentKind = iota
	invoiceKind
	ambiguousKind
	creditKind
)

func kindOfType(key string) documentKind {
	switch {
	case creditType.MatchString(key):
		return creditKind
	case ambiguousType.MatchString(key):
		return ambiguousKind
	case invoiceType.MatchString(key):
		return invoiceKind
	}
	return unknownKind
}

// kindOf is kindOfType with a cache, since a file has few distinct types.
func (s *statuses) kindOf(key string) documentKind {
	kind, known := s.kinds[key]
	if !known {
		kind = kindOfType(key)
		if len(s.kinds) < maxStatuses && len(key) <= maxHeaderLength {
			s.kinds[strings.Clone(key)] = kind
		}
	}
	return kind
}
