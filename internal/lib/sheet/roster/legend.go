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

// labelsIn splits a remark such as (0是1否) or (yes=1, no=2) into the words for each code.
func labelsIn(remark string) map[string]string {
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

// spelledOut returns the header's words for a code, or else the cell.
func (q Question) spelledOut(cell string) string {
	if len(q.labels) == 0 {
		return cell
	}
	return cmp.Or(q.labels[strings.TrimSuffix(fold(cell), ".0")], cell)
}

// legendIn returns what each code answers, or nil for a remark that is no legend.
func legendIn(remark string) map[string]answer {
	legend, understood := map[string]answer{}, false
	for code, label := range labelsIn(remark) {
		legend[code] = answerIn(label)
		understood = understood || legend[code] != unreadable
	}
	zero, hasZero := legend["0"]
	one, hasOne := legend["1"]
	switch {
	case !understood && (!hasZero || !hasOne):
		return nil
	case len(legend) == 1 && hasZero:
		legend["1"] = opposites[zero]
	case len(legend) == 1 && hasOne:
		legend["0"] = opposites[one]
	}
	return legend
}
