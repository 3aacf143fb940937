package intake

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/sheet"
)

var (
	errUnitUnclear = problem.Define(problem.Invalid, "unit_unclear",
		"neither the header of column %.60q nor a title names its unit, but its number format or another cell suggests a large one; "+
			"say whether it is in ones, thousands or ten thousands",
		"%.60q 列的表头和标题均未注明单位，但其数字格式或其他单元格表明可能不是元；请说明其单位是元、千元还是万元")

	// A header or a title may give the unit of the amounts.
	unitSuffix = regexp.MustCompile(`[/_ ]?(百万|[万萬千亿億])元$`)
	namedUnit  = regexp.MustCompile(`(?:[(（]|[单單]位[为:：]?)\s*(?:人民[币幣])?\s*(百万|[万萬千亿億]|元)(?:[美欧港日]?元)?(?:$|\P{Han})|` +
		`(?i:in (thousands|millions)|[(（]([wk])[)）])|(['’]000)`)
	unitZeros = map[string]int{
		"千": 3, "k": 3, "thousands": 3, "'000": 3, "’000": 3, "万": 4, "萬": 4, "w": 4, "百万": 6, "millions": 6, "亿": 8, "億": 8,
	}
	unitAlone = regexp.MustCompile(`^(百万|[万萬千亿億])[美欧港日]?元$`)
)

// unitIn returns the zeros of the unit that a header or a title names.
func unitIn(text string) (zeros int, named bool) {
	match := namedUnit.FindStringSubmatch(text)
	if match == nil {
		match = unitSuffix.FindStringSubmatch(text)
	}
	if match == nil {
		return 0, false
	}
	return unitZeros[strings.ToLower(strings.Join(match[1:], ""))], true
}

func namesLargeUnit(text string) bool {
	zeros, _ := unitIn(text)
	return zeros > 0
}

// zerosOf returns what a column's unit leaves off its amounts. Hinted says that a footer or a cell names a large unit.
func (r *run) zerosOf(table *sheet.Table, c columns, at int, hinted bool) (int, error) {
	if zeros, named := unitIn(c.names[at]); named {
		return zeros, nil
	}
	for _, title := range table.Titles {
		if zeros, named := unitIn(strings.Join(title.Cells, " ")); named {
			return zeros, nil
		}
	}
	hinted = hinted || slices.ContainsFunc(c.all(moneyFields...), func(other int) bool { return namesLargeUnit(c.names[other]) })
	switch o := r.job.Options; {
	case o.Zeros[c.names[at]] != 0:
		return o.Zeros[c.names[at]], nil
	case !hinted && table.Scale(at) == 0: // So that no answer for an earlier file scales an ordinary one.
		return 0, nil
	case o.Unit != "" || r.job.Writing:
		return strings.Count(o.Unit, "0"), nil
	}
	return 0, errUnitUnclear.New(c.names[at]).At("unit").WithHint("give 1, 1000 or 10000")
}
