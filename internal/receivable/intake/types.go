package intake

import "regexp"

// What a column of types or of directions may say, as statusKey spells it.
var (
	creditType = regexp.MustCompile(`credit(note|memo)|[红紅][字冲沖票]|退货|^预收(款|款单|单|账款)?$|^(销售|其他)?收款单?$|(over|pre)payment|` +
		`^([红紅贷貸]|贷方|cr|credit|outrefund|(customer|receive)?payment(entry)?|advance|salesreturn)$`)
	// These may be no invoice that is owed, or an ordinary one.
	doubtfulType = regexp.MustCompile(`[收付]款|退|应付|预|报价|[冲沖]|^[收付]$|refund|payment|receipt|estimate|quot|order|vendor|payable|^ininvoice|` +
		`deposit|advance|credit|proforma|draft`)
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
	return column.types && creditType.MatchString(key)
}
