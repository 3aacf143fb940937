package imports

import (
	"regexp"
	"slices"
	"strings"
)

// receipts names money that came in or was let off, and nothing else.
const receipts = `^(销售|其他|客户|银行|现金)?(收款|回款|来款|到账|到款|折让|预收(款|账款)?)(单|记录|凭证)?$|^(现金折扣|客户付款|坏账核销)单?$`

// What a column of types or of directions may say, as statusKey spells it.
var (
	creditType = regexp.MustCompile(receipts + `|credit(note|memo)|[红紅][字冲沖票]|退货|(over|pre)payment|` +
		`^([红紅贷貸]|贷方|cr|credit|outrefund|(customer|receive)?payment(entry)?|advance|salesreturn)$`)
	// These may be no invoice that is owed, or an ordinary one.
	doubtfulType = regexp.MustCompile(`[收付回]款|退|应付|预|报价|[冲沖]|^收|^付$|到账|折[让扣]|返利|减免|坏账|核销|承兑|[汇支]票|票据|` +
		`refund|payment|receipt|estimate|quot|order|vendor|payable|^ininvoice|deposit|advance|credit|proforma|draft|writ(e|ten)off|baddebt|discount|rebate`)
	// Unless they are doubtful, these are owed.
	invoiceType = regexp.MustCompile(`(应收款?|销售|销货|出库|发货|送货|对账|结算)单?$|[发發专普电开]票|^([蓝藍]字?|借方?|平|正常|无|期初.*|dr|debit(note|memo)?|inv|sales?|bill)$|invoice$`)

	// Under any header, these show that a column tells one kind of document from another.
	invoiceName = regexp.MustCompile(`^((标准|销售|其他)?(应收单?|发票)|销售单|(sales|customer|tax)?invoice)$`)
	creditName  = regexp.MustCompile(`^(` + receipts + `|^收[到回取].*款|^收.+[货欠]款$|^(销售)?(退货|退款|核销)单?$|^([红紅][字冲沖](发票)?|贷方?|收据|坏账损失)$|` +
		`^(credit(note|memo)|(customer|cash|bank)?(payment|receipt)(entry|received)?|refund|writeoff)$)`)
)

// creditMeaning is the meaning by which a person says that a word marks a credit.
const creditMeaning = "credit"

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
		return meaning == creditMeaning
	}
	return column.types && s.kindOf(key) == creditKind
}

// raisesDebt reports whether a row, as far as it is understood, leaves something to be paid.
func (f *file) raisesDebt(cells []string) bool {
	left := f.cell(cells, openField)
	if left == "" {
		left = f.cell(cells, amountField)
	}
	return roughAmount(left) > 0 && !f.statuses.isCredit(cells)
}

// typeWords gathers the words of a column that may hold types. Beside a word for an invoice, one that nobody has
// listed may be any other document.
type typeWords struct {
	hasInvoice bool
	// strange has those of rows that would be owed. There are too many once the column is free text.
	strange []strangeWord
	tooMany bool
}

type strangeWord struct {
	cell       string
	line, rows int
}

func (t *typeWords) addStrange(cell string, line int) {
	switch at := slices.IndexFunc(t.strange, func(w strangeWord) bool { return strings.EqualFold(w.cell, cell) }); {
	case at >= 0:
		t.strange[at].rows++
	case len(t.strange) == mostExamples || len(cell) > longestHeader:
		t.tooMany = true
	default:
		t.strange = append(t.strange, strangeWord{strings.Clone(cell), line, 1})
	}
}

// doubted returns the words that must be asked about.
func (t *typeWords) doubted() []strangeWord {
	if !t.hasInvoice || t.tooMany {
		return nil
	}
	return t.strange
}

type documentKind int

const (
	strangeKind documentKind = iota
	invoiceKind
	doubtfulKind
	creditKind
)

func kindOfType(key string) documentKind {
	switch {
	case creditType.MatchString(key):
		return creditKind
	case doubtfulType.MatchString(key):
		return doubtfulKind
	case invoiceType.MatchString(key):
		return invoiceKind
	}
	return strangeKind
}

// kindOf remembers the first words, since a file has few.
func (s *statuses) kindOf(key string) documentKind {
	kind, known := s.kinds[key]
	if !known {
		if kind = kindOfType(key); len(s.kinds) < mostStatuses && len(key) <= longestHeader {
			s.kinds[strings.Clone(key)] = kind
		}
	}
	return kind
}
