package htmltable

import (
	"regexp"
	"strings"
)

var spreadsheetProgram = regexp.MustCompile(`(?i)excel|wps`)

// hiddenElement tracks an element inside a cell that is not displayed, such as an ID or a sort key.
type hiddenElement struct {
	element string
	// depth counts the open elements of that name.
	depth int
	// savedBySpreadsheet is set for a page from Excel or WPS. They hide the end of a text that is wider than its
	// column, so hidden text is kept.
	savedBySpreadsheet bool
}

func (u *hiddenElement) checkGenerator(meta attributes) {
	u.savedBySpreadsheet = u.savedBySpreadsheet || strings.EqualFold(meta.name, "generator") && spreadsheetProgram.MatchString(meta.content)
}

func (u *hiddenElement) start(name []byte, hidden bool) {
	switch {
	case u.depth > 0 && string(name) == u.element:
		u.depth++
	case u.depth == 0 && hidden && !u.savedBySpreadsheet:
		u.element, u.depth = string(name), 1
	}
}

func (u *hiddenElement) end(name []byte) {
	if u.depth > 0 && string(name) == u.element {
		u.depth--
	}
}
