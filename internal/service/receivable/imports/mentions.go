package imports

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// confidence is how firmly a title, a heading or a footer gives the unit or the currency of the amounts.
type confidence int

const (
	// unrelated is a word that is part of an amount, a rate or a name, as in 信用额度：50万元.
	unrelated confidence = iota
	// mentioned is a word among unrecognised ones. It can only make the import ask the user.
	mentioned
	// titled is a word alone or among a report's usual words, as in 美元应收账款明细表. labelled follows a label, as in 单位：万元.
	titled
	labelled
)

const (
	scaleWords = `[十百千]?[万萬]|[千亿億]`
	// reportWords change nothing about a unit or a currency beside them.
	reportWords = `[应應未]收|[账帳帐賬][款龄户面单]?|明[细細]|汇总|余额|金[额額]|分析|统计|对账单?|往来|客户|逾期|欠款|货款|发票|清单|报表|台账|一览|` +
		`以[上下]|本表|备注|说明|货币|计[量价]|结算|列示|[单單]位|专户|其他|[表户戶注均为為以计的]|` +
		`(?i:\b(?:accounts?|receivables?|ar|aged|aging|ageing|open|outstanding|invoices?|report|details?|summary|statement|` +
		`all|amounts?|figures|are|in|of|thousands|millions|note)\b)`
)

var (
	spacedWord = regexp.MustCompile(allowSpaces(`单位|單位|币别|币种|幣別|幣種|合计|总计|累计|金额|` + currencyWords + `|百万|万元|萬元|千元|亿元|万美元|人民币万元|人民币千元`))
	dateInText = regexp.MustCompile(`(?:\d{4}年度?)?\d{1,2}月份?(?:\d{1,2}日)?|\d{4}年度?|\b(?:19|20)\d\d(?:[-/.]\d\d?[-/.]\d\d?|[-/]\d\d?|[01]\d[0-3]\d)\b`)
	// namedParty matches a labelled name, which may look like a currency: 制表人：韩元.
	namedParty = regexp.MustCompile(`(?:客户|名称|\p{Han}{0,3}[人员]|经理|主管|[审复]核|制[表单]|会计|出纳|(?:编制|填报|往来|核算|购货)单位):[ \t]*\p{Han}+:?|` +
		`科目\p{Han}{0,2}:\s*[\d.]+`)
	unitInFigures = strings.NewReplacer("单位:1000元", "单位:千元", "单位:10000元", "单位:万元")

	// One mention may give both, as 万美元 does.
	mentionForm = regexp.MustCompile(`(?:` + currencyForms + `|` + scaleWords + `|元)+`)
	scaleForm   = regexp.MustCompile(scaleWords)

	wordsBefore  = regexp.MustCompile(`(?:\p{Han}+|[A-Za-z][A-Za-z ]*)$`)
	wordsAfter   = regexp.MustCompile(`^(?:\p{Han}+|[A-Za-z ]*[A-Za-z])`)
	labelBefore  = regexp.MustCompile(`(\p{Han}*?)(?:[单單]位|[币幣][别別种種]|货币|折[合算成为]*|(?i:currency|amounts? (?:are )?in))[为是:]?\s*$`)
	otherLabel   = regexp.MustCompile(`([\pL ]+):\s*$`)
	numberBefore = regexp.MustCompile(`\d[多余]?\s*$|[一二两三四五六七八九十壹贰叁肆伍陆柒捌玖拾佰仟百]$`)
	numberAfter  = regexp.MustCompile(`^(\)?)(?:\p{Han}*:)?\s*[-¥$]?\d`)
	// These numbers beside a unit may be a table's number or a year, and not an amount.
	ambiguousBefore = regexp.MustCompile(`\d ?\($|(?:^|[^\d.,])20[1-4]\d\s+$`)
	ambiguousAfter  = regexp.MustCompile(`^\):|^\s+20[1-4]\d(?:$|\s)`)
	converted       = regexp.MustCompile(`折[合算成为]*约?[\d., ]+$`)
	reportTitle     = regexp.MustCompile(`表|[账帐]款|台账|(?i:receivable|age?ing|invoices|amounts)`)
	notOfAmounts    = regexp.MustCompile(`汇率|兑|不含|不包[括含]|(?i:\b(?:rate|excluding)\b)`)
	companyWord     = regexp.MustCompile(`^.*(?:公司|集团|[商经工]贸|贸易|科技|实业|[厂店]|(?i:\b(?:ltd|limited|inc|llc|corp|gmbh)\b))`)
	reportWord      = regexp.MustCompile(reportWords)
	listMark        = regexp.MustCompile(`^ ?[/、和及或] ?$`)
)

// allowSpaces lets some words have spaces between their characters, as forms do to line them up.
func allowSpaces(words string) string {
	return regexp.MustCompile(`\[[^]]+]|\p{Han}`).ReplaceAllString(words, `$0 *`)
}

// normalizeSpacing converts full-width characters, and removes the spaces inside known words: 单 位 becomes 单位.
func normalizeSpacing(text string) string {
	text = width.Fold.String(strings.ReplaceAll(text, "\u00a0", " "))
	if !strings.Contains(text, " ") {
		return text
	}
	return spacedWord.ReplaceAllStringFunc(text, func(word string) string {
		return strings.ReplaceAll(word, " ", "") + word[len(strings.TrimRight(word, " ")):]
	})
}

// rowText joins the cells of a title, a heading or a footer into one text, without its dates and names.
func rowText(cells []string) string {
	text := strings.ReplaceAll(normalizeSpacing(strings.Join(cells, "\t")), "_", "-")
	return namedParty.ReplaceAllStringFunc(dateInText.ReplaceAllString(unitInFigures.Replace(text), ";"), func(party string) string {
		if strings.HasSuffix(party, ":") { // The name is blank, and this is the next label.
			return party
		}
		return ";"
	})
}

// mention is a unit or a currency that a row names.
type mention struct {
	word string
	// phrase is the word with those around it.
	phrase     string
	confidence confidence
	// hasAmount is set if the word belongs to a number, as in 350美元. listed is set if it is one of several, as in 元/万元.
	hasAmount, listed bool
}

func mentionsIn(text string) (found []mention) {
	const maxMentions, contextBytes = 50, 120
	places := mentionForm.FindAllStringIndex(text, maxMentions)
	for i, at := range places {
		m := classifyMention(text[max(0, at[0]-contextBytes):at[0]], text[at[0]:at[1]], text[at[1]:min(len(text), at[1]+contextBytes)])
		if i > 0 && listMark.MatchString(text[places[i-1][1]:at[0]]) {
			first := &found[i-1]
			first.listed, m.listed = true, true
			m.confidence = first.confidence
			m.phrase = first.phrase + "/" + m.word
		}
		found = append(found, m)
	}
	return found
}

func isReportWords(text string) bool {
	return strings.TrimSpace(reportWord.ReplaceAllString(text, "")) == ""
}

// classifyMention rates a unit or currency word by the text on either side of it. The first case that matches decides.
func classifyMention(left, word, right string) mention {
	before, after := wordsBefore.FindString(left), wordsAfter.FindString(right)
	lead := otherLabel.FindString(left)
	m := mention{word: word, confidence: unrelated, phrase: strings.Join(strings.Fields(lead+before+word+after), " ")}
	label, number := labelBefore.FindStringSubmatch(left), numberAfter.FindStringSubmatch(right)
	next, _ := utf8.DecodeRuneInString(right)
	bracketed := strings.HasSuffix(left, "(") && !unicode.IsLetter(next)
	isAboutAmounts := func(words string) bool { return isReportWords(companyWord.ReplaceAllString(words, "")) }
	switch {
	// 单位：万元 is labelled. With unknown words before the label, it may be about something else.
	case label != nil && !strings.Contains(label[0], "折") && (!unicode.IsLetter(next) || isReportWords(after)):
		m.confidence = mentioned
		if isAboutAmounts(label[1]) {
			m.confidence = labelled
		}
	case label != nil && number == nil && after == "": // 已折人民币
		m.confidence = labelled
	// Unrelated: an ordinary word, a rate such as 汇率：1美元, or a converted amount.
	case !bracketed && !standsAlone(word), notOfAmounts.MatchString(m.phrase), converted.MatchString(left):
	// Unrelated: a company, such as 日元贸易.
	case companyWord.MatchString(after) && !startsReport(after):
	case ambiguousBefore.MatchString(left) && !startsReport(after), ambiguousAfter.MatchString(right):
		m.confidence = mentioned
	// Part of an amount, such as 50万元.
	case numberBefore.MatchString(left) && (before != "" || !strings.HasSuffix(left, " ") || !startsReport(after)), number != nil && number[1] == "":
		m.hasAmount = true
	case number == nil && isAboutAmounts(before) && isReportWords(after) && isReportWords(strings.Trim(lead, ": \t")) &&
		isAboutReport(left, right, bracketed):
		m.confidence = titled
	default:
		m.confidence = mentioned
	}
	return m
}

// isAboutReport checks the rest of a word's cell, to tell a title from 开户行：中国银行 美元户 and "Acme - USD".
func isAboutReport(left, right string, bracketed bool) bool {
	right, _, _ = strings.Cut(right, "\t")
	rest := left[strings.LastIndex(left, "\t")+1:] + " " + right
	words := strings.FieldsFunc(mentionForm.ReplaceAllString(rest, " "), func(r rune) bool { return !unicode.IsLetter(r) })
	return reportTitle.MatchString(rest) || bracketed && !strings.Contains(rest, ":") || isReportWords(strings.Join(words, " "))
}

// startsReport tells 美元应收账款 from 美元素公司 and from 美元以上.
func startsReport(words string) bool {
	at := reportWord.FindStringIndex(words)
	return at != nil && at[0] == 0 && !strings.HasPrefix(words, "以")
}

// standsAlone reports whether a word names a unit or a currency even without a label or brackets. 万, 元 and TOP mostly
// do not.
func standsAlone(word string) bool {
	return isKnownCurrency(currencyForm.FindString(word)) || word != "元" && strings.HasSuffix(word, "元")
}
