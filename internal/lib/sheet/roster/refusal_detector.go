package roster

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

var (
	errMaybeRefusals = problem.Define(problem.Invalid, "refusal_column_ambiguous",
		"column %.60q may say who refuses marketing (line %d has %.40q); say whether it is about opting out, about agreeing, or neither",
		"%.60q 列可能表示客户拒收营销短信（第 %d 行为 %.40q）；请指明该列是“是否退订”、“是否同意营销”，还是普通属性")

	// Under a header with one of these, a yes or a no may be about marketing.
	refusalClues = regexp.MustCompile(marketingWords + `|拒|扰|退订|[黑红]名单|排除|拉黑|屏蔽|禁[止发]|勿|触达|群发|推送|停发|停止发|是否发送?$|联系(?:意愿|偏好|限制|许可)|(?:接[收受]|同意).*(?:通知|消息)|(?:不|可|能|许)再?联[系络]|` +
		`suppress|exclude|solicit|opt ?(?:ed)?[ _-]?(?:in|out)|unsub|consent|gdpr|contactable|no[ _-]?contact|do[ _-]?not|b(?:la|lo)ck[ _-]?list|\bdn[cd]\b|werbung`)
	// activityHeader matches a column about what the merchant has done or decided, such as 已发送, and not about the
	// customer's wishes.
	activityHeader = regexp.MustCompile(`已(?:发|接?收|联系|触达|推送)|次数|条数|(?:发送|接收)(?:状态|结果)|验证|审[核批]|支付|付款|(?:^|[^n])sent|delivered|verif|approv|payment|context|supermarket`)
	// Under a header such as 短信状态, a digit is a code and no count.
	codedHeader = composedOf(marketingWords+`|触达|推送|拒收|屏蔽|停发|联系(?:意愿|偏好|限制|许可)|contactpreference|^发送$`,
		questionWords+`|`+marketingWords+`|接收|接受|通知|消息|标记|标识|标志|设置|偏好|权限|客户|会员|flag|setting|preference`)
	// Under a coded header, a few words with one of these may refuse, however they put it.
	denial = regexp.MustCompile(`不(?:[^详明限]|$)|[禁拒停勿别]|关闭|撤回|无需|屏蔽|[仅只].?(?:邮件|电话|微信)|(?:mail|call)s? only|` +
		`\b(?:not|never|off|paused?|stop(?:ped)?|blocked|disabled|denied|revoked|withdrawn)\b`)
	deliveryFailure = regexp.MustCompile(`停机|不存在|不可达|不成功|不到|不在服务区|not (?:sent|delivered)`)
	shortCode       = regexp.MustCompile(`^-?\d(?:\.0)?$`)
	// Under a header such as 退订时间, any value is a sign.
	optOutDetailHeader = regexp.MustCompile(`^(?:` + marketingWords + `|客户|最近|date|of)*(?:` + unsubscribeWords + `)(?:时间|日期|原因|理由|date|time|timestamp|at|on|reason)$`)
)

// RefusalDetector checks a column with an unrecognised header for values that may refuse marketing, so that the import can
// ask the user about it.
type RefusalDetector struct {
	question                 Question
	hasClue, coded, anyValue bool
	// ignored is set if the header alone shows that there is nothing to ask.
	ignored bool
	// ruledOut is set by a value that is no answer, which shows that the column is about something else.
	ruledOut bool
	// refused is set by a refusal under a coded header, which no other value explains away.
	refused bool
	line    int
	cell    string
}

// NewRefusalDetector returns a detector for one column. answered says that the table has a recognised consent column, in which
// case a column such as 退订时间 only adds detail.
func NewRefusalDetector(header string, answered bool) RefusalDetector {
	normalized := normalize(header)
	name := notLetters.ReplaceAllString(remarks.ReplaceAllString(normalized, ""), "")
	question, anyValue := QuestionOf(header), optOutDetailHeader.MatchString(name)
	return RefusalDetector{
		question: question, hasClue: refusalClues.MatchString(normalized), coded: codedHeader.MatchString(name), anyValue: anyValue,
		ignored: question.Topic != General || anyValue && answered || activityHeader.MatchString(normalized),
	}
}

// Add records one cell.
func (s *RefusalDetector) Add(line int, cell string) {
	decided := s.ignored || s.refused || s.ruledOut && !s.coded || s.anyValue && s.line != 0
	if decided || s.question.header == "" || sheet.IsPlaceholder(cell) {
		return
	}
	label := s.question.labelFor(cell)
	parsed := parseAnswer(label)
	// A cross or a code marks a row, for or against.
	if s.hasClue && (parsed == approving || strings.EqualFold(label, "x")) || s.coded && shortCode.MatchString(label) {
		parsed = yes
	}
	if s.coded && parsed == unreadable && isDenial(label) {
		parsed = refused
	}
	s.ruledOut = s.ruledOut || parsed == unreadable && !s.anyValue
	missedRefusal := parsed == refused && !s.question.isOptOutRemark(cell)
	s.refused = missedRefusal && s.coded
	if s.refused || s.line == 0 && (s.anyValue || s.hasClue && (parsed == yes || parsed == no) || missedRefusal) {
		s.line, s.cell = line, cell
	}
}

// isDenial reports whether a short cell, such as 已关闭, may refuse. A longer text is probably a message that was sent,
// and 停机 is a delivery failure.
func isDenial(cell string) bool {
	const maxLength = 12
	return utf8.RuneCountInString(cell) <= maxLength && denial.MatchString(normalize(cell)) && !deliveryFailure.MatchString(normalize(cell))
}

// Problem returns the problem that asks the user what the column means, or nil if there is no need to ask.
func (s *RefusalDetector) Problem() *problem.Problem {
	if s.ruledOut && !s.refused || s.line == 0 {
		return nil
	}
	return errMaybeRefusals.New(s.question.header, s.line, s.cell)
}
