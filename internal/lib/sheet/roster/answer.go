package roster

import (
	"regexp"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// answer is what a cell says, before its header is considered.
type answer int

const (
	unreadable answer = iota
	blank
	yes
	no
	// permitting is a yes such as OK, which answers only a question that asks for leave.
	permitting
	// The rest mean the same under any question.
	refusing
	willing
	// staying is not having opted out, which is no consent.
	staying
)

var opposites = map[answer]answer{yes: no, no: yes, refusing: staying, willing: refusing, staying: refusing}

const (
	teller   = `(?:客户|会员|顾客|用户|本人|已经?|于|要求|申请|主动|明确|说|表示|反馈|电话|来电|短信|回复?(?:td|t|r)?|customer|user|has|sms)*`
	ofTexts  = `(?:接收|接受|发送?|` + marketing + `|信息|消息|了|过|of|from)*`
	reaching = `(?:发|接?收|联系|触达|营销|推送)`
	// optingOut can mean nothing else, even with no question above it.
	optingOut = `退订|取消订阅|免打扰|请?勿打?扰|(?:拒收|拒绝|不同意|不接[收受]|不要再?发|勿发|别再?发|禁发)(?:接收)?(?:` + marketing + `)|` +
		`(?:禁止|停止|停发|屏蔽|不要|不做|不可|请?勿)(?:` + marketing + `)|(?:不要?|别|请?勿|禁止|拒绝|谢绝|停止)再?(?:联系|打扰|触达|推销)[我他她]?|` +
		`(?:不要?|别|请?勿)再(?:给[我他她])?发|暂停(?:营销|推广)|` +
		`unsubscribed?|opt(?:ed)?out|do(?:not|nt)(?:contact|text)|dnc`
)

var (
	words = wordsFor(map[answer]string{
		yes:        "是 是的 对 有 开 开启 y yes t true on 1 √ ✓ ✔",
		no:         "否 不 不可 不可以 不能 不行 不是 没 没有 未 关 关闭 n no f false off 0 × ✗ ✘",
		permitting: "可 能 行 好 好的 要 需要 开通 已开通 已开启 ok okay sure",
		blank:      "未填 未填写",
		staying:    "正常 正常接收 有效 取消退订 已取消退订 active normal",
	})
	stayingWords  = regexp.MustCompile(`^` + teller + `(?:[尚暂从并还]?(?:未|没有?|不)|not|never)(?:` + leaving + `|退|拒收|拒绝)` + ofTexts + `$`)
	refusingWords = regexp.MustCompile(`^` + teller + `(?:` + optingOut + `|` + leaving + `|退|td|拒收|拒绝|` +
		`(?:不|未|not|never)(?:` + agreeing + `|接受|接收|允许|愿意|授权|accepted|allowed)|(?:不要|别|勿)再?发|停发|不(?:可以?|能)` + reaching + `|` +
		`refused|declined|stop)` + ofTexts + `$`)
	willingWords = regexp.MustCompile(`^` + teller + `(?:同意|接受|接收|允许|愿意|授权|订阅|可以|(?:可以?|能)` + reaching + `|subscribed|opt(?:ed)?in|agreed?|accepted|consented|given|granted|allowed)` + ofTexts + `$`)

	dates      = regexp.MustCompile(`\d{1,4}[-/.年]\d{1,2}(?:[-/.月]\d{1,4})?[日号月]?(?:[ t]?\d\d?:\d\d(?::\d\d)?)?`)
	clauseEnds = regexp.MustCompile(`[,;:.!/()\[\]、。【】\n]`)
	afterHan   = regexp.MustCompile(`(\p{Han})\s`)
	joiners    = strings.NewReplacer(" ", "", "_", "", "-", "", "'", "", "’", "")
	// A remark with one of these may take back the answer beside it.
	reservation = regexp.MustCompile(`[不别勿未没退拒停但仅只待?]|取消|撤|恢复|投诉|邮件|no|but|only|stop|unsub|out|mail|withdr|revok`)
)

func wordsFor(lists map[answer]string) map[string]answer {
	all := map[string]answer{}
	for meaning, list := range lists {
		for word := range strings.FieldsSeq(list) {
			all[word] = meaning
		}
	}
	return all
}

// answerIn reads a cell that gives one answer, with or without a date and a remark.
func answerIn(cell string) answer {
	if found, usual := words[cell]; usual {
		return found
	}
	if sheet.IsPlaceholder(cell) {
		return blank
	}
	found := unreadable
	for _, clause := range clausesOf(strings.TrimSuffix(cell, ".0")) {
		switch said := answerOfClause(clause); {
		case said == unreadable && !reservation.MatchString(clause), said == found && said != unreadable:
		case said == permitting && (found == yes || found == willing):
		case said != unreadable && found == unreadable,
			said == refusing && (found == yes || found == no), said == staying && found == no: // 是，已退订
			found = said
		case found == permitting && (said == yes || said == willing):
			found = said
		default:
			return unreadable
		}
	}
	return found
}

func clausesOf(cell string) []string {
	text := afterHan.ReplaceAllString(dates.ReplaceAllString(fold(cell), ""), "$1,")
	return clauseEnds.Split(joiners.Replace(text), -1)
}

func answerOfClause(clause string) answer {
	switch found, usual := words[clause]; {
	case usual:
		return found
	case stayingWords.MatchString(clause):
		return staying
	case refusingWords.MatchString(clause):
		return refusing
	case willingWords.MatchString(clause):
		return willing
	}
	return unreadable
}
