package roster

import (
	"regexp"
	"slices"
	"strings"
)

// negation matches the negation in a request such as 不要发短信. It leaves out the 不 of a question, as in 发不发短信, and the 别
// of a word such as 分别.
const negation = `(?:^|[^发收么啥何])不(?:要|想|愿意?|希望|用|需要|许|准|让)?|(?:^|[^分特个级类])别|勿|拒绝|谢绝|禁止|停止|暂停`

var (
	optingOutWord = regexp.MustCompile(`^` + subjectWords + `(?:` + optOutWords + `|(?:加入|列入|拉入|在|on|the)*(?:黑名单|拉黑|blacklist(?:ed)?|blocklist(?:ed)?)(?:客户|用户|会员)?|` +
		`回复(?:td|stop)|(?:replied|texted)stop|(?:please|pls)?no(?:more)?(?:` + marketingWords + `))` + objectWords + `(?:messages?)?(?:please|pls|thanks)?$`)
	// optingOutPhrase matches a request such as "does not want texts", whatever else its clause says.
	optingOutPhrase = regexp.MustCompile(`(?:` + negation + `)再?(?:给\p{Han}{1,3}?)?再?(?:发送?|接?收到?|推送)(?:任何)?(?:` + marketingWords + `)|` +
		`(?:` + marketingWords + `)(?:就|也|都|请|以后)*(?:不(?:要|用|想|需要)|别|勿)再?(?:给[我他她])?(?:发送?|接?收)?了?$|` +
		`(?:donot|dont|doesnot|doesnt|never)(?:want(?:to(?:get|receive))?|send(?:him|her|them|me)?)(?:any)?(?:more)?(?:` + marketingWords + `)|` +
		`(?:^|please|said|says)(?:stoptexting|do(?:not|nt)(?:contact|text)(?:him|her|them|me|again|anymore)*$)|` +
		`(?:asked|wants|requested)to(?:be)?(?:unsubscribe|optout|optedout)`)
	resubscribed = regexp.MustCompile(`恢复|重新订阅|取消退订|解除|移出|resubscribed|optedback`)

	// Every opt-out contains one of optOutClues. Few other cells do, and the rest skip the slow regular expressions.
	optOutClues = strings.Split("退,拒,谢绝,謝絕,取消,勿,扰,擾,不,别,別,禁,黑,td,unsub,opt,dnc,not,n't,n’t,dont,no ,no-,no_,nosms,停,屏蔽,never,stop,list", ",")
)

// remarkHeader matches the headers under which TD is the opt-out reply. Elsewhere it may be a bank, a country or
// initials.
var remarkHeader = regexp.MustCompile(`(?i)备注|備註|说明|留言|回复|状态|标签|短信|note|remark|comment|reply|status|tags`)

// isOptOutRemark reports whether a cell of a general column plainly opts out.
func (q Question) isOptOutRemark(cell string) bool {
	cell = q.labelFor(cell)
	return statesOptOut(cell) || strings.EqualFold(cell, "td") && remarkHeader.MatchString(q.header)
}

// statesOptOut reports whether a status or a remark plainly says that a person has opted out. An import asks it of nearly
// every cell.
func statesOptOut(cell string) bool {
	if isFigure := strings.Trim(cell, "0123456789-.: ") == ""; isFigure {
		return false
	}
	lower := strings.ToLower(cell)
	if !slices.ContainsFunc(optOutClues, func(clue string) bool { return strings.Contains(lower, clue) }) {
		return false
	}
	clauses := splitClauses(cell)
	whole := strings.Join(clauses, "")
	if optingOutWord.MatchString(whole) {
		return true
	}
	if resubscribed.MatchString(whole) {
		return false
	}
	// In "酒店，已退订" and "Email: unsubscribed" the word is about something else.
	aboutOthers := (namesBusiness.MatchString(whole) || namesMedium.MatchString(whole)) && !namesTexts.MatchString(whole)
	return slices.ContainsFunc(clauses, func(clause string) bool {
		return optingOutPhrase.MatchString(clause) || !aboutOthers && optingOutWord.MatchString(clause)
	})
}
