package htmltable

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

const (
	maxClasses    = 4096
	maxStyleBytes = 512
)

var (
	displayNone = regexp.MustCompile(`(?i)display\s*:\s*none`)
	// Excel's own property, and the one that web programmers use for the same.
	formatProperty = regexp.MustCompile(`(?i)(?:mso-number-format|ms-excel\.numberformat)\s*:\s*(?:"((?:\\.|[^"])*)"|'((?:\\.|[^'])*)'|((?:\\.|[^;])*))`)
	// Excel ends an escape after four digits.
	escape        = regexp.MustCompile(`\\(?:[0-9A-Fa-f]{4}|.)`)
	classSelector = regexp.MustCompile(`^\s*(?i:<!--|t[dhr])?\s*\.([\w-]{1,64})\s*$`)
)

// style is what CSS says of a row or a cell.
type style struct {
	hidden bool
	format string
}

func parseStyle(css string) (s style) {
	lower := strings.ToLower(css) // Most cells have neither, and the patterns are slow.
	s.hidden = strings.Contains(lower, "display") && displayNone.MatchString(css)
	if !strings.Contains(lower, "format") {
		return s
	}
	if match := formatProperty.FindStringSubmatch(css); match != nil && len(match[0]) <= maxStyleBytes {
		s.format = strings.Clone(escape.ReplaceAllStringFunc(strings.TrimSpace(match[1]+match[2]+match[3]), unescape))
	}
	return s
}

func unescape(escaped string) string {
	if code, err := strconv.ParseInt(escaped[1:], 16, 32); err == nil && len(escaped) == len(`\0022`) {
		return string(rune(code))
	}
	return escaped[1:]
}

func (s style) with(later style) style {
	return style{hidden: s.hidden || later.hidden, format: cmp.Or(later.format, s.format)}
}

// classes has the styles of the page's classes. Only a selector that is a single class, such as .xl65, is supported.
type classes map[string]style

func (c classes) read(sheet []byte) {
	for rule := range bytes.SplitSeq(sheet, []byte("}")) {
		selectors, body, _ := bytes.Cut(rule, []byte("{"))
		found := parseStyle(string(body))
		if found == (style{}) {
			continue
		}
		for selector := range bytes.SplitSeq(selectors, []byte(",")) {
			if match := classSelector.FindSubmatch(selector); match != nil && len(c) < maxClasses {
				c[string(match[1])] = c[string(match[1])].with(found)
			}
		}
	}
}

func (c classes) styleOf(names []byte) (s style) {
	for name := range bytes.FieldsSeq(names) {
		s = s.with(c[string(name)])
	}
	return s
}
