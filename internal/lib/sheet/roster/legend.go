package roster

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	legendCode  = regexp.MustCompile(`\d+|\b[a-z]\b`)
	legendLinks = regexp.MustCompile(`表示|代表|为|填|默认|\b(?:means|for|is)\b|[\pP\pS]`)
)

// parseLabels splits a remark such as (0是1否) or (yes=1, no=2) into the words for each code.
func parseLabels(remark string) map[string]string {
	codes := legendCode.FindAllString(remark, -1)
	labels := legendCode.Split(legendLinks.ReplaceAllString(remark, " ")+" ", -1)
	if len(codes) == 0 || len(labels) != len(codes)+1 {
		return nil
	}
	if strings.TrimSpace(labels[0]) == "" || strings.TrimSpace(labels[len(codes)]) != "" {
		labels = labels[1:] // Each follows its code.
	}
	byCode := map[string]string{}
	for i, code := range codes {
		if label := strings.TrimSpace(labels[i]); label != "" {
			byCode[code] = label
		}
	}
	return byCode
}

// labelFor returns the header's label for a code, such as 是 for 0 under (0是1否), or else the cell itself.
func (q Question) labelFor(cell string) string {
	if len(q.labels) == 0 {
		return cell
	}
	return cmp.Or(q.labels[strings.TrimSuffix(normalize(cell), ".0")], cell)
}

// parseLegend returns the answer that each code stands for, or nil if the remark is not a legend. If only 0 or only 1 is
// explained, the other is its opposite.
func parseLegend(remark string) map[string]answer {
	legend, anyParsed := map[string]answer{}, false
	for code, label := range parseLabels(remark) {
		legend[code] = parseAnswer(label)
		anyParsed = anyParsed || legend[code] != unreadable
	}
	zero, hasZero := legend["0"]
	one, hasOne := legend["1"]
	switch {
	case !anyParsed && (!hasZero || !hasOne):
		return nil
	case len(legend) == 1 && hasZero:
		legend["1"] = opposites[zero]
	case len(legend) == 1 && hasOne:
		legend["0"] = opposites[one]
	}
	return legend
}
