package terms

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

var (
	synonyms = strings.NewReplacer(
		"結", "结", "號", "号", "個", "个", "後", "后", "貨", "货", "內", "内", "賬", "账", "帳", "账", "帐", "账", "當", "当",
		"現", "现", "發", "发", "週", "周", "開", "开", "預", "预", "兩", "二", "两", "二", "(s)", "s",
	)
	// Two numbers would read as one, once the spaces are gone.
	betweenNumbers = regexp.MustCompile(`(\d)[\s,、:()]+(\d)`)
	spacing        = regexp.MustCompile(`[\s\p{Zs},、:()]+|[.。]$`)

	numeral = regexp.MustCompile(`[\d零一二三四五六七八九十百]+`)
	// 一百二 is left out, as it is said for 120 and written for 102.
	chineseNumber = regexp.MustCompile(`^(?:[一二三]百(?:零[一二三四五六七八九]|[一二三四五六七八九]十[一二三四五六七八九]?)?|` +
		`[一二三四五六七八九]?十[一二三四五六七八九]?|[一二三四五六七八九])$`)
	numeralValues = map[rune]int{'一': 1, '二': 2, '三': 3, '四': 4, '五': 5, '六': 6, '七': 7, '八': 8, '九': 9, '十': 10, '百': 100}

	// leadingFiller and trailingFiller match words such as 账期 and 电汇, which say nothing about the due date.
	leadingFiller  = regexp.MustCompile(`^(?:defaultpaymentterm-|账期|信用期限?|赊销|电汇|转账|t/?t|o/?a|payment|payable|due)+`)
	trailingFiller = regexp.MustCompile(`(?:[之以]?[内前]|后)?(?:收款|付款|回款|结款|付清|结清|支付|到期|账期|电汇|转账)?$`)
)

// normalize spells terms in one way: in lower case and simplified characters, with digits and without spaces.
func normalize(text string) string {
	text = synonyms.Replace(strings.ToLower(width.Fold.String(text)))
	text = strings.Join(strings.Fields(text), " ")
	text = spacing.ReplaceAllString(betweenNumbers.ReplaceAllString(text, "$1|$2"), "")
	return numeral.ReplaceAllStringFunc(text, chineseToDigits)
}

// trimFiller removes the filler words: 账期30天内付款 becomes 30天.
func trimFiller(normalized string) string {
	return trailingFiller.ReplaceAllString(leadingFiller.ReplaceAllString(normalized, ""), "")
}

func chineseToDigits(text string) string {
	if !chineseNumber.MatchString(text) {
		return text
	}
	var total, digit int
	for _, character := range text {
		if value := numeralValues[character]; value < 10 {
			digit = value
		} else {
			total, digit = total+max(digit, 1)*value, 0
		}
	}
	return strconv.Itoa(total + digit)
}
