package htmltable

import (
	"regexp"
	"strings"
)

var spreadsheetProgram = regexp.MustCompile(`(?i)excel|wps`)

// unseen follows an element inside a cell that is not displayed, such as an ID or a key to sort by.
type unseen struct {
	element string
	// depth counts the open elements of that name.
	depth int
	// clipped is set in a page that a spreadsheet saved. It hides the end of a text that is wider than its column.
	clipped bool
}

func (u *unseen) noteGenerator(meta attributes) {
	u.clipped = u.clipped || strings.EqualFold(meta.name, "generator") && spreadsheetProgram.MatchString(meta.content)
}

func (u *unseen) start(name []byte, hidden bool) {
	switch {
	case u.depth > 0 && string(name) == u.element:
		u.depth++
	case u.depth == 0 && hidden && !u.clipped:
		u.element, u.depth = string(name), 1
	}
}

func (u *unseen) end(name []byte) {
	if u.depth > 0 && string(name) == u.element {
		u.depth--
	}
}
