package roster

import (
	"maps"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Topic is what a column says about a person and marketing.
type Topic string

// The topics. The first two are also the names of fields in an import.
const (
	OptOut Topic = "opt_out"
	Agrees Topic = "agrees"
	// General is that of a column such as 状态 or Notes, in which only a plain word of opting out counts.
	General Topic = "general"
)

// Question is how to read the cells under a header. It is zero for one about mail, an order or the like.
type Question struct {
	Topic  Topic
	header string
	// negated is set for a header such as 未退订, under which a no opts out.
	negated bool
	legend  map[string]answer
	labels  map[string]string
	// ticked is the answer that a mark gives under a header such as "是否退订 否". It is unreadable under any other.
	ticked answer
}

// The parts of a header. One that asks about marketing is made of nothing else, so 退订金 and "Opt-in date" ask nothing.
const (
	smsWords        = `短信|简讯|短讯|sms|texts?|texting`
	marketingWords  = smsWords + `|营销|行销|推广|促销|推销|广告|marketing|market|promotions?|promotional|promos?|offers`
	otherMediaWords = `邮件|邮箱|电邮|电话|来电|微信|公众号|e?mails?|newsletters?|calls?|whatsapp|wechat|push`
	questionWords   = `是否|与否|有无|状态|情况|意愿|status|state`
	fillerWords     = questionWords + `|` + marketingWords + `|` + otherMediaWords + `|客户|会员|顾客|用户|本人|(?:手机号?|号码)是否|当前|已经?|曾经?|过|了|吗|为|在|的|和|及|或|被|要求|申请|主动|回复|加入|列入|` +
		`标记|标识|标志|名单|设置|接收|接受|收到?|发送?|推送|再|联系|活动|优惠|信息|消息|讯息|通知|类|` +
		`customer|member|contact|client|user|is|has|have|was|to|of|from|for|and|or|by|via|on|flag|list|given|receive|send|messages?|messaging`
	unsubscribeWords = `退订|取消订阅|免打扰|勿扰|黑名单|拉黑|opt(?:ed)?out|unsub(?:scribed?)?|blacklist(?:ed)?|blocklist(?:ed)?|dnc|dnd|(?:donot|dont)(?:contact|disturb)|(?:勿|禁止)(?:联系|打扰)`
	forbidWords      = `拒收|拒绝|禁止|禁|屏蔽|停止|停|请?勿|不要?|别|无需|donot|dont|^not?|refuse[sd]?|declined?|block(?:ed)?|stop`
	agreeWords       = `同意|订阅|agree[sd]?|consent(?:s|ed)?|subscribed?|subscription|opt(?:ed)?in`
	allowWords       = agreeWords + `|接受|接收|允许|愿意|授权|许可|可以?|可否|能否?|需要|开关|accepts?|allow(?:s|ed)?|permission|can|may|ok|wants?|receives?`
)

var (
	simplify = strings.NewReplacer(strings.Split("訂订閱阅營营銷销廣广簡简訊讯擾扰單单絕绝狀状態态許许願愿權权發发戶户會会員员顧顾與与況况過过標标記记識识"+
		"動动優优郵邮電电話话號号碼码請请別别聯联繫系沒没對对經经嗎吗為为無无開开關关閉闭機机貨货預预", "")...)
	remarks    = regexp.MustCompile(`[(\[【].*[)\]】]|[:\d].*`)
	notLetters = regexp.MustCompile(`\PL+`)

	optOutHeader      = composedOf(unsubscribeWords, fillerWords+`|`+unsubscribeWords)
	notOptedOutHeader = composedOf(`(?:未|没有?|not)(?:`+unsubscribeWords+`)`, fillerWords)
	// forbiddingHeader and allowingHeader count only if the header also names marketing, as 拒收短信 does.
	forbiddingHeader = composedOf(forbidWords, fillerWords+`|`+allowWords)
	allowingHeader   = composedOf(allowWords, fillerWords+`|`+allowWords)
	// agreeingHeader, such as 是否同意, asks about marketing without naming it.
	agreeingHeader = regexp.MustCompile(`(?:` + questionWords + `).*(?:` + agreeWords + `)|(?:` + agreeWords + `).*(?:` + questionWords + `)|可[以否]?联系|允许联系|agrees$|consent|subscribed|opt(?:ed)?in`)
	// describedTexts matches a header such as 同意接收新品和优惠短信, whose middle words are free and are dropped.
	describedTexts = regexp.MustCompile(`((?:同意|允许|愿意|拒绝|不)(?:接收|接受))\p{Han}{1,12}?(短信|简讯)`)

	// nonConsentHeader matches a delivery status, the status of a paid plan, or when and where somebody agreed.
	nonConsentHeader = regexp.MustCompile(`^(?:短信|是否|已)*接收(?:短信)?(?:状态|情况)$|已接收|^subscription(?:status|state)$|(?:consent(?:ed)?|subscribed|optedin|optin|agreed)(?:on|by|via|from|to|for|text)$`)

	namesTexts     = regexp.MustCompile(smsWords)
	namesMarketing = regexp.MustCompile(marketingWords + `|(?:活动|优惠)(?:信息|消息|通知)`)
	namesMedium    = regexp.MustCompile(otherMediaWords)
	namesBusiness  = regexp.MustCompile(`订单|[订定押]金|退款|退货|预[订定约]|酒店|入住|房|票|餐|课|航班|行程|商品|产品|快递|物流|账单|验证码|报刊|杂志|` +
		`\borders?|booking|reservation|hotel|room|ticket|refund|deposit|flight|product|\bplan\b|shipping|magazine`)
)

// composedOf returns a pattern for a text that has one of the core words, and otherwise only the other words.
func composedOf(core, others string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + others + `)*(?:` + core + `)(?:` + others + `)*$`)
}

// normalize brings text to lower case, narrow letters and simplified script.
func normalize(text string) string { return simplify.Replace(strings.ToLower(width.Fold.String(text))) }

// QuestionOf reads a header or an attribute's name.
func QuestionOf(header string) Question {
	const maxQualifierLength = len("(newsletter)")
	normalized := normalize(header)
	name := remarks.ReplaceAllString(normalized, "")
	remark := strings.Join(remarks.FindAllString(normalized, -1), " ")
	subject := name
	if utf8.RuneCountInString(remark) <= maxQualifierLength { // 是否退订(邮件). A longer one explains, and may mention anything.
		subject = normalized
	}
	if namesBusiness.MatchString(subject) || namesMedium.MatchString(subject) && !namesTexts.MatchString(normalized) {
		return Question{}
	}
	q := Question{Topic: General, header: header}
	name = describedTexts.ReplaceAllString(notLetters.ReplaceAllString(name, ""), "$1$2")
	switch marketed := namesMarketing.MatchString(name); {
	case notOptedOutHeader.MatchString(name):
		q.Topic, q.negated = OptOut, true
	case optOutHeader.MatchString(name), marketed && forbiddingHeader.MatchString(name):
		q.Topic = OptOut
	case allowingHeader.MatchString(name) && (marketed || agreeingHeader.MatchString(name)) && !nonConsentHeader.MatchString(name):
		q.Topic = Agrees
	}
	q.legend, q.labels = parseLegend(remark), parseLabels(remark)
	if end := strings.LastIndex(header, " "); end > 0 && !q.Asks() && q.legend == nil {
		return q.orCheckboxOf(header[:end], header[end+1:])
	}
	return q
}

// orCheckboxOf handles a checkbox column, such as 否 under the group 是否退订. It returns the group's question if the
// column's own name is an answer to it, and otherwise q.
func (q Question) orCheckboxOf(group, name string) Question {
	parsed := parseClause(normalize(name))
	if parsed == unreadable || parsed == blank || strings.ContainsAny(name, "01") || strings.EqualFold(name, "on") {
		return q
	}
	asked := QuestionOf(group)
	if !asked.Asks() {
		return q
	}
	asked.header, asked.ticked = q.header, parsed
	return asked
}

// QuestionAs reads the header of a column whose topic has been chosen for it.
func QuestionAs(topic Topic, header string) Question {
	if q := QuestionOf(header); q.Topic == topic {
		return q
	}
	return Question{Topic: topic, header: header, legend: parseLegend(strings.Join(remarks.FindAllString(normalize(header), -1), " "))}
}

// Asks reports whether every cell is an answer about marketing.
func (q Question) Asks() bool { return q.Topic == OptOut || q.Topic == Agrees }

// HasLegend reports whether the header says what its codes mean.
func (q Question) HasLegend() bool { return q.legend != nil }

// ReadsLike reports whether each cell means the same under both.
func (q Question) ReadsLike(other Question) bool {
	return q.Topic == other.Topic && q.negated == other.negated && q.ticked == other.ticked && maps.Equal(q.legend, other.legend)
}
