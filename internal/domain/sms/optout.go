package sms

import (
	"regexp"
	"strings"

	"golang.org/x/text/width"
)

// Intent is what a reply says about marketing.
type Intent int

// The intents.
const (
	// Harmless has no word of refusal or complaint.
	Harmless Intent = iota
	// Unclear contains such a word, but may mean something else. A person must review it.
	Unclear
	// OptOut asks for no more marketing.
	OptOut
)

// The patterns read a reply in lower case and simplified script, with no apostrophes and a space for other marks.
var (
	simplify = strings.NewReplacer(strings.Split("訂订發发別别給给這这們们請请謝谢幫帮煩烦訊讯簡简廣广訴诉絕绝閱阅騷骚擾扰報报舉举單单貨货遞递刪删"+
		"號号碼码個个種种許许準准傳传來来聯联繫系覆复復复麼么嗎吗沒没誤误錯错討讨厭厌滾滚將将從从營营銷销後后興兴擋挡鎖锁夠够詐诈騙骗違违閉闭關关區区級级類类識识無无註注會会員员換换機机試试銷销錄录資资過过離离", "")...)
	apostrophes = strings.NewReplacer("'", "", "’", "", "‘", "", "`", "")
	notWords    = regexp.MustCompile(`[^\p{L}\p{N}]+`)
)

const (
	courtesy = `please|pls|thanks|thank you|thx|now|谢谢|多谢|请`
	// In Chinese, a demand counts only in a clause that has nothing but these fillers around it.
	lead  = `(?:^| )(?:请|麻烦|你们|你|以后|今后|都|也|就|千万|拜托|求|我要|我想|要求|申请|[帮给把替为将]?我的?|这个|号码|短信|赶紧|马上|立即|立刻|快|回复?|td|r|t)*`
	trail = `(?:了|吧|啦|啊|呀|哈|掉|一下|我|好吗|好不好|行吗|可以吗|谢谢|请?回复?[a-z]*)*(?: |$)`
	texts = `(?:你们|这种|这些|这类|这样|此类|任何|垃圾|营销|推销|骚扰|的)*(?:短信|简讯|短讯|信息|消息|讯息|广告)`
	never = `(?:不要|别|勿|不用|不必|无需|无须|不需要?|不许|不准|禁止|停止)(?:再|老|总|一直|给我|向我|跟我|往我手机)*(?:发送?|推送|传)(?:给我)?`
)

var (
	// A word that people also use for other things counts only as the whole reply, or before a courtesy.
	wholeWord = regexp.MustCompile(`^(?:(?:` + courtesy + `) ?)*(?:回复? ?)?` +
		`(?:(?:r ?|t ?d ?)+|t|n|qx|tui ?ding|ju ?shou|s ?t ?o ?p|end|quit|cancel|revoke|remove|arret|arrêt|取消|停止|停发)` +
		`(?: ?(?:86 ?)?1\d{10})?(?: ?(?:` + courtesy + `))*$`)
	stopAsSentence = regexp.MustCompile(`^\s*stop\s*[.!,;:\n。]`)

	// These phrases mention the messages explicitly, so they are unambiguous.
	aboutTexts = regexp.MustCompile(strings.Join([]string{
		lead + `(?:` + never + `|退订|拒收|[拒谢]绝接?收?|取消|不(?:想|要|愿意?|需要|同意)再?(?:收到?|接收|看到)?)(?:` + texts + `)+(?:给我)?` + trail,
		lead + `(?:取消订阅|退订阅|(?:撤回|撤销)我?的?(?:营销|短信)?同意|(?:不要|别|勿)再?来?(?:骚扰|打扰|烦我))` + trail,
		`再(?:给我)?(?:发|骚扰)(?:` + texts + `)?(?:的话)? ?我?就?要?去?打?(?:投诉|举报|报警|12321)`,
		`把我的?(?:号码|手机号)?从.{0,8}名单[里中上]?(?:删|移除|去掉)`,
		`^(?:(?:` + courtesy + `|i want to|just) )*(?:stop ?all|unsubscribe|opt (?:me )?out|optout|leave me alone|` +
			`stop (?:it|this|these|stop|texting|sending|messaging|contacting|spamming|messages|texts))\b`,
		`^(?:(?:` + courtesy + `|can you|could you) )*(?:(?:remove|take|delete) (?:me|my number|this number) (?:from|off|off of) (?:\w+ ){0,3}(?:lists?|database|texts)\b|` +
			`(?:remove me|remove my number|no more (?:texts|messages|sms)|(?:dont|do not|never) (?:ever )?(?:text|message|contact)(?: me| this number)?)` +
			`(?: (?:again|anymore|any more|` + courtesy + `))*$)`,
	}, "|"))
	// These phrases could also be about a parcel or a booking.
	bareDemand = regexp.MustCompile(lead + `(?:退订|拒收|不想再(?:收到?|接收))+` + trail + `|` + lead + never + trail)
	otherTopic = regexp.MustCompile(`快递|包裹|货|订单|[订定押]金|退款|酒店|房|票|餐|课|自己?来?[取拿提]|[来去到]店?[取拿]|自提|寄|送过?[来去]|地址|顺丰|物流|验证码|文件|照片|图片`)
	retraction = regexp.MustCompile(`(?:不|不是|不是要|不想|不要|没|没有|别|取消|误)退订|[回发按点]错|恢复`)

	harmlessWords = regexp.MustCompile(`[特区级类性识告分个差]别|别[人的处墅]|麻烦`)
	refusalWords  = regexp.MustCompile(`[退停别勿拒删烦滚甭]|不(?:要|想|用|必|再|需|愿|许|准|收|接[收受]|发|同意|允许|感兴趣)|莫再?发|少发|唔[好要想使]|没兴趣|取消|投诉|举报|报警|起诉|` +
		`无[需须]|谢绝|撤[回销]|注销|销[户号卡]|[没未](?:有|经)?我?(?:同意|授权|订阅|允许)|再发.{0,4}试|(?:[又还老总]是?在?|天天|一直|整天|乱|瞎)(?:给我)?发(?:[ 了啊呀来这什啥干个]|` + texts + `|$)|` +
		`有完没完|没完没了|神经|有病|[发找认搞]错(?:人|号|对象)|^(?:你们?)?发错了?$|换[了过]?(?:人|号|主)|不是(?:本人|机主)|不认识(?:[ 你]|$)|[去过离]世|已故|不在了|哪来的?我的?(?:号|手机|电话)|` +
		`^(?:r|td)\b[^a-z]*$|\b(?:(?:td)+|qx|tui ?ding|ju ?shou|qu ?xiao|withdraw\w*|revok\w*|deceased|passed away|new number)\b|` +
		`骚扰|打扰|拉黑|黑名单|屏蔽|封锁|移除|关闭|垃圾|讨厌|够了|诈骗|骗子|违法|工信部|1232[01]|12315|12300|^(?:no|0000)$|` +
		`\b(?:stop+(?:s|ed|ing|all)?|remov\w+|dont|do not|never|no more|no thanks?|unsub\w*|opt\w* (?:me )?out|optout|cancel\w*|quit|spam\w*|scam\w*|` +
		`complain\w*|report(?:ed|ing)?|harass\w*|bother\w*|annoy\w*|block\w*|delete|enough|wrong (?:number|person)|not interested|` +
		`take me off|leave me|go away|(?:fuck|piss)\w*)\b`)
)

// IntentOf classifies a reply. Only an unambiguous reply is an OptOut. That is safe, because an Unclear reply also
// holds marketing.
func IntentOf(reply string) Intent {
	text := simplify.Replace(apostrophes.Replace(strings.ToLower(width.Fold.String(reply))))
	words := strings.TrimSpace(notWords.ReplaceAllString(text, " "))
	switch {
	case retraction.MatchString(words) && refusalWords.MatchString(words):
		return Unclear
	case wholeWord.MatchString(words), stopAsSentence.MatchString(text), aboutTexts.MatchString(words),
		bareDemand.MatchString(words) && !otherTopic.MatchString(words):
		return OptOut
	case refusalWords.MatchString(harmlessWords.ReplaceAllString(words, " ")):
		return Unclear
	}
	return Harmless
}
