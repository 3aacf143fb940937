package roster

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

var (
	// In a blacklist these need not name marketing.
	blockingHeader = regexp.MustCompile(`^(?:是否|is)?已?被?(?:屏蔽|拦截|封禁|停发|拒收|禁发|blocked|block|banned|suppressed)$`)
	liftingHeader  = regexp.MustCompile(`^(?:是否|is)?已?(?:解除|解封|移出|unblocked|lifted)(?:黑名单|拉黑|屏蔽)?$`)
	statusHeader   = regexp.MustCompile(`^(?:当前|名单|黑名单|拉黑|屏蔽|退订|短信|号码|blacklist|block)?(?:状态|status|state)$|^column\d+$`)

	liftedWords = regexp.MustCompile(`^(?:已经?)?(?:(?:解除|取消|移出|移除|未)了?(?:黑名单|拉黑|屏蔽|退订)|恢复接收|重新订阅|unblocked|resubscribed)$`)
	// These say so only as the status of the entry.
	liftedStatus  = regexp.MustCompile(`^(?:已经?)?(?:解除|解封|移出|移除|恢复|撤销|白名单|removed|lifted|cleared|whitelisted)$`)
	blockedStatus = regexp.MustCompile(`^已?(?:屏蔽|拦截|封禁|停发|拒收|blocked|banned|suppressed)$`)
)

// Standing reads what the columns of a blacklist say of whether each row belongs on it.
type Standing []standingColumn

type standingColumn struct {
	question          Question
	isStatus, lifting bool
	// contrasts is set if the column calls some rows blocked. Otherwise 正常 may be said of the entry, or of an account.
	contrasts bool
}

// StandingOf passes over the columns whose headers are empty.
func StandingOf(headers Headers, sample []sheet.Row) Standing {
	all := make(Standing, len(headers))
	for at, header := range headers {
		c, name := &all[at], fold(Plain(header))
		c.question, c.isStatus, c.lifting = QuestionOf(header), statusHeader.MatchString(name), liftingHeader.MatchString(name)
		if blockingHeader.MatchString(name) {
			c.question = QuestionAs(OptOut, header)
		}
		c.contrasts = c.isStatus && slices.ContainsFunc(sample, func(row sheet.Row) bool {
			cell := c.question.spelledOut(row.Cells[at])
			return saysOptedOut(cell) || blockedStatus.MatchString(fold(cell))
		})
	}
	return all
}

// Clears reports whether a row says that the person has not opted out, or has been taken off the list.
func (s Standing) Clears(row sheet.Row) bool {
	var wishes Wishes
	lifted := false
	for at, c := range s {
		wishes.Hear(c.question, row.Cells[at])
		lifted = lifted || c.lifts(row.Cells[at])
	}
	// The reason of an entry that was lifted still tells of the refusal.
	return lifted && !wishes.OptsOut || (wishes.Stays || wishes.Agrees) && !wishes.Against()
}

func (c standingColumn) lifts(cell string) bool {
	if !c.isStatus && !c.lifting && !c.question.Asks() {
		return false
	}
	said := strings.Join(clausesOf(c.question.spelledOut(cell)), "")
	return liftedWords.MatchString(said) || liftedStatus.MatchString(said) ||
		c.lifting && answerIn(said) == yes || c.contrasts && (said == "正常" || said == "normal")
}
