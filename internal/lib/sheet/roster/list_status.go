package roster

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

var (
	// In a blacklist, blockingHeader means an opt-out even though it does not name marketing.
	blockingHeader = regexp.MustCompile(`^(?:是否|is)?已?被?(?:屏蔽|拦截|封禁|停发|拒收|禁发|blocked|block|banned|suppressed)$`)
	unblockHeader  = regexp.MustCompile(`^(?:是否|is)?已?(?:解除|解封|移出|unblocked|lifted)(?:黑名单|拉黑|屏蔽)?$`)
	statusHeader   = regexp.MustCompile(`^(?:当前|名单|黑名单|拉黑|屏蔽|退订|短信|号码|blacklist|block)?(?:状态|status|state)$|^column\d+$`)

	unblockedWords = regexp.MustCompile(`^(?:已经?)?(?:(?:解除|取消|移出|移除|未)了?(?:黑名单|拉黑|屏蔽|退订)|恢复接收|重新订阅|unblocked|resubscribed)$`)
	// unblockedStatus matches shorter words that do not name the blacklist, such as 已解除.
	unblockedStatus = regexp.MustCompile(`^(?:已经?)?(?:解除|解封|移出|移除|恢复|撤销|白名单|removed|lifted|cleared|whitelisted)$`)
	blockedStatus   = regexp.MustCompile(`^已?(?:屏蔽|拦截|封禁|停发|拒收|blocked|banned|suppressed)$`)
)

// ListStatus reads what the columns of a blacklist say of whether each row belongs on it.
type ListStatus []listStatusColumn

type listStatusColumn struct {
	question                Question
	isStatus, isUnblockFlag bool
	// hasBlockedRows is set if the column calls some rows blocked. Otherwise 正常 may be said of the entry, or of an account.
	hasBlockedRows bool
}

// NewListStatus classifies the columns of a blacklist. It ignores those whose headers are empty.
func NewListStatus(headers Headers, sample []sheet.Row) ListStatus {
	all := make(ListStatus, len(headers))
	for at, header := range headers {
		c := &all[at]
		name := normalize(Plain(header))
		c.question = QuestionOf(header)
		c.isStatus = statusHeader.MatchString(name)
		c.isUnblockFlag = unblockHeader.MatchString(name)
		if blockingHeader.MatchString(name) {
			c.question = QuestionAs(OptOut, header)
		}
		c.hasBlockedRows = c.isStatus && slices.ContainsFunc(sample, func(row sheet.Row) bool {
			cell := c.question.labelFor(row.Cells[at])
			return statesOptOut(cell) || blockedStatus.MatchString(normalize(cell))
		})
	}
	return all
}

// IsUnblocked reports whether a row says that the person has not opted out, or has been taken off the list.
func (s ListStatus) IsUnblocked(row sheet.Row) bool {
	var preferences Preferences
	unblocked := false
	for at, c := range s {
		preferences.Record(c.question, row.Cells[at])
		unblocked = unblocked || c.isUnblocked(row.Cells[at])
	}
	// An unblocked entry may still quote the refusal as its reason, so only an explicit opt-out keeps it on the list.
	return unblocked && !preferences.OptsOut || (preferences.Stays || preferences.Agrees) && !preferences.Against()
}

func (c listStatusColumn) isUnblocked(cell string) bool {
	if !c.isStatus && !c.isUnblockFlag && !c.question.Asks() {
		return false
	}
	text := strings.Join(splitClauses(c.question.labelFor(cell)), "")
	return unblockedWords.MatchString(text) || unblockedStatus.MatchString(text) ||
		c.isUnblockFlag && parseAnswer(text) == yes || c.hasBlockedRows && (text == "正常" || text == "normal")
}
