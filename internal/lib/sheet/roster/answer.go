package roster

import (
	"regexp"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// answer is what a cell says about marketing, before its header is considered.
type answer int

const (
	unreadable answer = iota
	blank
	yes
	no
	// approving is a yes such as OK, which is an answer only under a header that asks for permission.
	approving
	// The remaining answers mean the same under any header: 已退订 is refused, and 同意 is consented.
	refused
	consented
	// notOptedOut, as in 未退订, is not consent.
	notOptedOut
)

var opposites = map[answer]answer{yes: no, no: yes, refused: notOptedOut, consented: refused, notOptedOut: refused}

const (
	// subjectWords may precede an answer, as 客户要求 does in 客户要求退订. objectWords may follow it, as 短信 does in 拒收短信.
	subjectWords = `(?:客户|会员|顾客|用户|本人|已经?|于|要求|申请|主动|明确|说|表示|反馈|电话|来电|短信|回复?(?:td|t|r)?|customer|user|has|sms)*`
	objectWords  = `(?:接收|接受|发送?|` + marketingWords + `|信息|消息|了|过|of|from)*`
	contactVerbs = `(?:发|接?收|联系|触达|营销|推送)`
	// optOutWords mean an opt-out under any header.
	optOutWords = `退订|取消订阅|免打扰|请?勿打?扰|(?:拒收|拒绝|不同意|不接[收受]|不要再?发|勿发|别再?发|禁发)(?:接收)?(?:` + marketingWords + `)|` +
		`(?:禁止|停止|停发|屏蔽|不要|不做|不可|请?勿)(?:` + marketingWords + `)|(?:不要?|别|请?勿|禁止|拒绝|谢绝|停止)再?(?:联系|打扰|触达|推销)[我他她]?|` +
		`(?:不要?|别|请?勿)再(?:给[我他她])?发|暂停(?:营销|推广)|` +
		`unsubscribed?|opt(?:ed)?out|do(?:not|nt)(?:contact|text)|dnc`
)

var (
	exactAnswers = indexAnswers(map[answer]string{
		yes:         "是 是的 对 有 开 开启 y yes t true on 1 √ ✓ ✔",
		no:          "否 不 不可 不可以 不能 不行 不是 没 没有 未 关 关闭 n no f false off 0 × ✗ ✘",
		approving:   "可 能 行 好 好的 要 需要 开通 已开通 已开启 ok okay sure",
		blank:       "未填 未填写",
		notOptedOut: "正常 正常接收 有效 取消退订 已取消退订 active normal",
	})
	notOptedOutClause = regexp.MustCompile(`^` + subjectWords + `(?:[尚暂从并还]?(?:未|没有?|不)|not|never)(?:` + unsubscribeWords + `|退|拒收|拒绝)` + objectWords + `$`)
	refusalClause     = regexp.MustCompile(`^` + subjectWords + `(?:` + optOutWords + `|` + unsubscribeWords + `|退|td|拒收|拒绝|` +
		`(?:不|未|not|never)(?:` + agreeWords + `|接受|接收|允许|愿意|授权|accepted|allowed)|(?:不要|别|勿)再?发|停发|不(?:可以?|能)` + contactVerbs + `|` +
		`refused|declined|stop)` + objectWords + `$`)
	consentClause = regexp.MustCompile(`^` + subjectWords + `(?:同意|接受|接收|允许|愿意|授权|订阅|可以|(?:可以?|能)` + contactVerbs + `|subscribed|opt(?:ed)?in|agreed?|accepted|consented|given|granted|allowed)` + objectWords + `$`)

	dates      = regexp.MustCompile(`\d{1,4}[-/.年]\d{1,2}(?:[-/.月]\d{1,4})?[日号月]?(?:[ t]?\d\d?:\d\d(?::\d\d)?)?`)
	clauseEnds = regexp.MustCompile(`[,;:.!/()\[\]、。【】\n]`)
	afterHan   = regexp.MustCompile(`(\p{Han})\s`)
	joiners    = strings.NewReplacer(" ", "", "_", "", "-", "", "'", "", "’", "")
	// qualifier matches a remark that may contradict the answer beside it, as in "yes, but only email".
	qualifier = regexp.MustCompile(`[不别勿未没退拒停但仅只待?]|取消|撤|恢复|投诉|邮件|no|but|only|stop|unsub|out|mail|withdr|revok`)
)

func indexAnswers(lists map[answer]string) map[string]answer {
	all := map[string]answer{}
	for value, list := range lists {
		for word := range strings.FieldsSeq(list) {
			all[word] = value
		}
	}
	return all
}

// parseAnswer parses a cell that gives one answer, with or without a date and a remark: "是", "2024-05-01 已退订". The answer
// is unreadable if the clauses conflict, or if a remark may qualify it.
func parseAnswer(cell string) answer {
	if found, isExact := exactAnswers[cell]; isExact {
		return found
	}
	if sheet.IsPlaceholder(cell) {
		return blank
	}
	found := unreadable
	for _, clause := range splitClauses(strings.TrimSuffix(cell, ".0")) {
		switch parsed := parseClause(clause); {
		case parsed == unreadable && !qualifier.MatchString(clause), parsed == found && parsed != unreadable:
		case parsed == approving && (found == yes || found == consented):
		case parsed != unreadable && found == unreadable,
			parsed == refused && (found == yes || found == no), parsed == notOptedOut && found == no: // 是，已退订
			found = parsed
		case found == approving && (parsed == yes || parsed == consented):
			found = parsed
		default:
			return unreadable
		}
	}
	return found
}

// splitClauses normalizes a cell, removes its dates and spaces, and splits it at punctuation.
func splitClauses(cell string) []string {
	text := afterHan.ReplaceAllString(dates.ReplaceAllString(normalize(cell), ""), "$1,")
	return clauseEnds.Split(joiners.Replace(text), -1)
}

func parseClause(clause string) answer {
	switch found, isExact := exactAnswers[clause]; {
	case isExact:
		return found
	case notOptedOutClause.MatchString(clause):
		return notOptedOut
	case refusalClause.MatchString(clause):
		return refused
	case consentClause.MatchString(clause):
		return consented
	}
	return unreadable
}
