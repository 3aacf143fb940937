package roster

import (
	"regexp"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

var (
	callingCodeHint = regexp.MustCompile(`^cc$|nation|country|intl|prefix|dial|zone|area|region|(?:tel|phone|mobile)code|地区|区域|国家|国际|冠码|前缀`)
	quantityHint    = regexp.MustCompile(`^(?:age|id|no)$|years|points|score|count$|amount|total|balance|price|qty|quantity|visits|orders|size|weight|` +
		`年龄|年齡|岁|分$|数$|量$|额$|价|序号|编号|尺码|体重`)
)

// holdsBareCodes reports whether numbers such as 86 and 49 are likely to be calling codes, and not ages or points. If
// the header gives no hint, every value must be a calling code, and either one is the home region's or none makes a
// valid phone invalid.
func (r Region) holdsBareCodes(header string, sample []sheet.Row, at, phones int) bool {
	plain := Plain(header)
	if quantityHint.MatchString(plain) {
		return false
	}
	if callingCodeHint.MatchString(plain) {
		return mostlyHolds(sample, at, func(cell string) bool { return phone.RegionByCallingCode(cell) != "" })
	}
	hasHome, hasLong, allFit := false, false, true
	for _, row := range sample {
		cell := row.Cells[at]
		if sheet.IsPlaceholder(cell) || domestic.MatchString(cell) {
			continue
		}
		called := Region(phone.RegionByCallingCode(cell))
		if called == "" {
			return false
		}
		hasHome = hasHome || called == r
		hasLong = hasLong || len(cell) > 1 // A column of ones is one of ticks.
		allFit = allFit && (called.IsPhone(row.Cells[phones]) || !r.IsPhone(row.Cells[phones]))
	}
	return hasLong && (hasHome || allFit)
}
