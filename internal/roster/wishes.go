package roster

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/sheet"
)

// Question is what a column asks about a person and marketing. Each is also the name of a field in an import.
type Question string

// The questions.
const (
	OptOut Question = "opt_out"
	Agrees Question = "agrees"
)

// A header about mail or calls matches neither, and nor does 是否拒收, which may be about a parcel.
const marketing = `(?:营销|營銷|行銷|推广|推廣|促销|促銷|广告|廣告|短信|簡訊|短訊|sms)+(?:信息|消息|訊息)?`

var (
	optOutHeader = regexp.MustCompile(`^(?:(?:是否)?已?(?:(?:` + marketing + `)?(?:退[订訂]|取消[订訂][阅閱]|免打[扰擾]|勿[扰擾]|黑名[单單]|拉黑)(?:` + marketing + `)?|` +
		`拒[收绝絕](?:接收)?` + marketing + `|` + marketing + `拒收)(?:状态|狀態|标记|标识)?|` +
		`(?:is|has)?(?:sms|text|marketing)*(?:opt(?:ed)?out|unsubscribed?|blacklist(?:ed)?|dnc|donot(?:contact|text|sms|message|market))(?:of|from)?(?:sms|marketing)*)$`)
	agreesHeader = regexp.MustCompile(`^(?:(?:是否)?(?:同意|接受|接收|允许|允許|愿意|願意|订阅|訂閱|授权|授權)+(?:发送|發送)?` + marketing + `|` +
		marketing + `(?:同意|授权|授權|许可|許可|订阅|訂閱)(?:状态|狀態)?|` +
		`agrees|(?:accepts?|allows?|agrees?to)(?:sms|text|marketing)+|(?:sms|text|marketing)+(?:consent|subscribed|subscription|permission)(?:status)?|` +
		`(?:sms|text|marketing)*opt(?:ed)?in)$`)

	yesWords = strings.Fields("是 是的 对 對 有 y yes t true 1 √ ✓ ✔")
	noWords  = strings.Fields("否 不 不是 没有 沒有 n no f false 0 × ✗ ✘")
	// These mean the same under either question.
	refusingWords = strings.Fields(`退订 已退订 退訂 已退訂 拒收 已拒收 拒绝 已拒绝 拒絕 不同意 未同意 不接受 不接收 不允许 不愿意 未授权 未订阅 黑名单 已拉黑 免打扰
		unsubscribed optout optedout refused declined notsubscribed donotcontact dnc blacklisted`)
	neutralWords = strings.Fields("未退订 未退訂 正常")
	willingWords = strings.Fields("同意 已同意 接受 接收 允许 愿意 已授权 订阅 已订阅 已訂閱 subscribed optin optedin agreed accepted")
)

// QuestionOf returns what a header or an attribute's name asks, or "".
func QuestionOf(header string) Question {
	switch plain := strings.TrimSuffix(Plain(header), "?"); {
	case optOutHeader.MatchString(plain):
		return OptOut
	case agreesHeader.MatchString(plain):
		return Agrees
	}
	return ""
}

// Wishes is the sum of one person's answers.
type Wishes struct{ OptsOut, Refuses, Agrees bool }

// Hear adds an answer, and reports whether it is a yes, a no or blank. That somebody has not opted out is no consent.
func (w *Wishes) Hear(question Question, cell string) (understood bool) {
	if sheet.IsPlaceholder(cell) || slices.Contains(neutralWords, cell) {
		return true
	}
	word := Bare(strings.TrimSuffix(cell, ".0"))
	yes, no := slices.Contains(yesWords, word), slices.Contains(noWords, word)
	refusing, willing := slices.Contains(refusingWords, word), slices.Contains(willingWords, word)
	if question == OptOut {
		w.OptsOut = w.OptsOut || yes || refusing
	} else {
		w.Agrees, w.Refuses = w.Agrees || yes || willing, w.Refuses || no || refusing
	}
	return yes || no || refusing || willing
}

// Add takes in more answers of the same person.
func (w *Wishes) Add(more Wishes) {
	w.OptsOut, w.Refuses, w.Agrees = w.OptsOut || more.OptsOut, w.Refuses || more.Refuses, w.Agrees || more.Agrees
}

// Against reports whether any answer was against marketing.
func (w *Wishes) Against() bool { return w.OptsOut || w.Refuses }
