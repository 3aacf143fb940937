package sms

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"
)

// These patterns recognise more opt-out instructions than those in join.go, which is safe because they never change a
// text. They match the output of normalize.
const (
	quotes  = `[\s"'“”‘’「」『』\[\]【】()<>《》:]*`
	keyword = quotes + `([a-z\d]{1,12}|退订|拒收)` + quotes
	usual   = quotes + `\b(td|[rtn])\b` + quotes
	// N is left out, since 取消请回复N is as often about an appointment.
	onlyOut  = quotes + `\b(td|qx|[rt])\b` + quotes
	answer   = `(?:请|可|直接)*(?:回复?|发送?|编辑)(?:短信|字母|数字)?`
	ofTexts  = `(?:\p{Han}{0,6}(?:短信|简讯|信息|消息|推送|广告|通知|资讯))?`
	leaving  = `(?:退订|拒收|拒绝接?收|(?:取消|停止)(?:订阅|接收|推送)|屏蔽|不(?:想|愿|希望|需要?)?再?(?:接收|收到))` + ofTexts
	optOut   = `(?:opt[ -]?out|unsubscribe|unsub|stop (?:receiving|messages|texts|msgs))\b`
	stopping = `(?:` + optOut + `|(?:cancel|end|quit|stop)\b)`
	texting  = `\b(?:reply|text|txt|send|sms)(?: with)?\b`
	to       = `(?:to \d+ )?(?:to|2|=)\s*`
)

var (
	// The one group that matches is the reply.
	chineseInstruction = regexp.MustCompile(strings.Join([]string{
		leaving + `[\s,:]*` + answer + keyword,
		answer + keyword + `,?(?:即?可|以)?(?:` + leaving + `|退|拒绝)(?:[^\p{Han}]|$)`,
		`(?:退订?|拒收|拒绝)(?:` + answer + `)?` + usual,
		usual + `(?:即?可)?(?:退订|拒收|退$)`,
		`(?:取消|停止)` + answer + onlyOut,
		answer + onlyOut + `(?:即?可)?(?:取消|停止)(?:[^\p{Han}]|$)`,
		leaving + `[\s,:]*请?(?:点击?|戳|访问)[\s:]*[a-z\d]+[.:][a-z\d/]`, // By a link, and so with no reply.
	}, "|"))
	englishInstruction = regexp.MustCompile(strings.Join([]string{
		texting + keyword + to + optOut,
		`\b` + optOut + `[\s,:?-]*(?:please )?` + texting + keyword,
		texting + quotes + `(stop)\b` + quotes + `(?:` + to + stopping + `|[.!,;]|$)`,
		`\b(stop)` + quotes + to + `(?:` + optOut + `|` + stopping + `\s*(?:[.!,;)]|$))`,
	}, "|"))
	// Every instruction contains one of these words. The check runs for each round of codes, and lets most texts skip
	// the patterns.
	instructionWords = strings.Fields("退 拒 屏蔽 取消 停止 接收 收到 stop opt unsub")
	usualReply       = regexp.MustCompile(`^(?:td|[rtn]|stop)$`)
	// A reply may repeat the words around what it was asked for.
	bareReply = regexp.MustCompile(`^(?:` + courtesy + `|退订|拒收|回复?|reply| )*([a-z\d]{1,12}?)(?:` + courtesy + `|退订|拒收| )*$`)
)

func normalize(text string) string { return simplify.Replace(strings.ToLower(width.Fold.String(text))) }

// OptOutInstruction is a phrase in a text that tells the recipient how to opt out.
type OptOutInstruction struct {
	// Words are in lower case and simplified script, as is the Reply that they ask for.
	Words, Reply string
	Chinese      bool
}

// FindOptOutInstructions returns the instructions in a rendered text or a template's body, whatever their punctuation.
func FindOptOutInstructions(text string) (instructions []OptOutInstruction) {
	text = normalize(text)
	if !slices.ContainsFunc(instructionWords, func(word string) bool { return strings.Contains(text, word) }) {
		return nil
	}
	for _, pattern := range []*regexp.Regexp{chineseInstruction, englishInstruction} {
		for _, at := range pattern.FindAllStringIndex(text, -1) {
			groups := pattern.FindStringSubmatch(text[at[0]:at[1]])
			instruction := OptOutInstruction{Words: strings.Trim(groups[0], " \n,.!;。"), Reply: strings.Join(groups[1:], ""), Chinese: pattern == chineseInstruction}
			clause := text[strings.LastIndexAny(text[:at[0]], ",.!?; \n。")+1 : at[1]]
			if usualReply.MatchString(instruction.Reply) || !otherTopic.MatchString(clause) { // 酒店退订请回复1 is about a room.
				instructions = append(instructions, instruction)
			}
		}
	}
	return instructions
}

// BareReply returns the keyword of a reply that consists of only a keyword, in the form of OptOutInstruction.Reply, or
// "".
func BareReply(reply string) string {
	if found := bareReply.FindStringSubmatch(notWords.ReplaceAllString(normalize(reply), " ")); found != nil {
		return found[1]
	}
	return ""
}

// OfferedOptOut returns the opt-out instruction in a notice or a code, or "". Such a text must not be sent to those who
// opted out. A code with an English instruction is exempt: carriers abroad require the words, and the recipient has
// just asked for the code.
func (w Wording) OfferedOptOut() string {
	if w.Kind == Marketing {
		return ""
	}
	instructions := FindOptOutInstructions(w.Body)
	if at := slices.IndexFunc(instructions, func(instruction OptOutInstruction) bool { return instruction.Chinese || w.Kind == Notice }); at >= 0 {
		return instructions[at].Words
	}
	return ""
}
