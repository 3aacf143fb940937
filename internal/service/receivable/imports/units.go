package imports

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

const latinUnits = `(?i:in (?:[a-z]{3} )?(thousands|millions)|\(([wk])\))|(?:^|\D)(['’]000)`

var (
	errUnitUnclear = problem.Define(problem.Invalid, "unit_unclear",
		"neither the header of column %.60q nor a title names its unit, but its number format or another cell suggests a large one; "+
			"say whether it is in ones, thousands or ten thousands",
		"%.60q 列的表头和标题均未注明单位，但其数字格式或其他单元格表明可能不是元；请说明其单位是元、千元还是万元")
	errUnitMentioned = problem.Define(problem.Invalid, "unit_unclear",
		"the file says %q, which leaves the unit of column %.60q in doubt; say which it is", "文件中写有 %q，无法确定 %.60q 列的单位；请说明其单位")
	noteUnit = problem.Define(problem.Invalid, "unit_applied",
		"the amounts are multiplied by %s, since the file says %q", "金额已乘以 %s，因为文件中写有 %q")

	// A header may give the unit of its amounts.
	unitSuffix = regexp.MustCompile(`[/_ ]?(` + scaleWords + `)元$`)
	headerUnit = regexp.MustCompile(`(?:\(|[单單]位[为:]?)\s*(?:人民[币幣])?\s*(` + scaleWords + `|元)(?:[美欧港日]?元)?(?:$|\P{Han})|` + latinUnits)
	latinUnit  = regexp.MustCompile(latinUnits)
	unitZeros  = map[string]int{
		"千": 3, "k": 3, "thousands": 3, "'000": 3, "’000": 3, "万": 4, "w": 4, "十万": 5, "百万": 6, "millions": 6, "千万": 7, "亿": 8, "億": 8,
	}
	unitAlone = regexp.MustCompile(`^(` + scaleWords + `)[美欧港日]?元$`)
)

func zerosOfWord(word string) int {
	return unitZeros[strings.ReplaceAll(strings.ToLower(word), "萬", "万")]
}

func unitWith(zeros int) string { return "1" + strings.Repeat("0", zeros) }

// unitOf returns what a mention multiplies by, or nothing if it is only of a currency.
func unitOf(word string) string {
	if zeros := cmp.Or(zerosOfWord(word), zerosOfWord(scaleForm.FindString(word))); zeros > 0 || word == "元" || word == "人民币元" {
		return unitWith(zeros)
	}
	return ""
}

// latinUnitIn finds RMB'000 and "in thousands".
func latinUnitIn(text string) []mention {
	match := latinUnit.FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	word := strings.Join(match[1:], "")
	return []mention{{word: word, phrase: word, confidence: titled}}
}

// unitInHeader returns the zeros of the unit that a header names.
func unitInHeader(header string) (zeros int, named bool) {
	header = normalizeSpacing(header)
	match := headerUnit.FindStringSubmatch(header)
	if match == nil {
		match = unitSuffix.FindStringSubmatch(header)
	}
	if match == nil {
		return 0, false
	}
	return zerosOfWord(strings.Join(match[1:], "")), true
}

// zerosOf returns the power of ten of a column's unit, from its header, a title or the option. It returns an error that
// asks for the unit if a large one is only suggested. hinted says that some cell names a large unit.
func (r *run) zerosOf(table *sheet.Table, c columns, at int, units hintSet, hinted bool) (int, error) {
	header := c.names[at]
	best, certain := units.strongest("1")
	if zeros, named := unitInHeader(header); named {
		best, certain = hint{value: unitWith(zeros), phrase: header}, true
	}
	if certain && best.value != "" {
		if best.value != "1" {
			c.notes[at] = noteUnit.New(best.value, best.phrase)
		}
		return len(best.value) - 1, nil
	}
	if zeros := r.job.Options.Zeros[header]; zeros != 0 {
		return zeros, nil
	}
	hinted = hinted || table.Scale(at) != 0 || slices.ContainsFunc(c.all(moneyFields...), func(other int) bool {
		zeros, _ := unitInHeader(c.names[other])
		return zeros > 0
	})
	if certain && !hinted { // An answer for an earlier file must not scale a file with no hint of a unit.
		return 0, nil
	}
	if unit := r.answer("unit", r.job.Options.Unit, best.phrase); unit != "" || r.job.Writing {
		return strings.Count(unit, "0"), nil
	}
	question := errUnitUnclear.New(header)
	if !certain {
		question = errUnitMentioned.New(best.phrase, header)
	}
	return 0, question.At("unit").WithHint("give 1, 1000, 10000, 1000000 or 100000000")
}
