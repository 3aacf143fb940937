package htmltable

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
)

var date1904 = regexp.MustCompile(`(?i)<x:Date1904\b`)

// attributes are those of a row or a cell that matter.
type attributes struct {
	columns, rows int
	style         style
	// Excel's x:num and x:str give the value behind a cell's text.
	number, text string
	password     bool
	// name and content are a meta element's.
	name, content string
}

func (r *Reader) readAttributes(more bool) attributes {
	found := attributes{columns: 1, rows: 1}
	var own, ofClass style
	for more {
		var name, value []byte
		name, value, more = r.tokens.TagAttr()
		switch string(name) {
		case "colspan":
			found.columns = span(value)
		case "rowspan":
			found.rows = span(value)
		case "style":
			own = parseStyle(string(value))
		case "class":
			ofClass = r.classes.styleOf(value)
		case "hidden":
			found.style.hidden = true
		case "x:num":
			found.number = string(value)
		case "x:str":
			found.text = string(value)
		case "name":
			found.name = string(value)
		case "content":
			found.content = string(value)
		case "type":
			found.password = bytes.EqualFold(value, []byte("password"))
		}
	}
	found.style = found.style.with(ofClass).with(own)
	return found
}

func span(value []byte) int {
	count, _ := strconv.Atoi(strings.TrimSpace(string(value)))
	return min(max(count, 1), 1<<16)
}

func (r *Reader) startTag(selfClosing bool) {
	name, hasAttributes := r.tokens.TagName()
	if selfClosing { // Or else <script/> would swallow the page.
		r.tokens.NextIsNotRawText()
	}
	switch string(name) {
	case "table":
		r.startTable()
	case "thead", "tbody", "tfoot":
		r.endGroup()
	case "tr":
		r.startRow(r.readAttributes(hasAttributes))
	case "td", "th":
		r.startCell(r.readAttributes(hasAttributes))
	case "br":
		r.addText([]byte("\n"))
	case "meta":
		r.hidden.checkGenerator(r.readAttributes(hasAttributes))
	case "img", "hr", "wbr", "col", "link": // They have no end tag.
	case "frameset":
		r.HasFrames = true
	case "input":
		r.HasPasswordField = r.HasPasswordField || r.readAttributes(hasAttributes).password
	case "script", "style", "title", "textarea", "noscript", "iframe", "noframes", "select", "button", "xml", "rt":
		if !selfClosing {
			r.skippedTag = string(name)
		}
	default:
		if !selfClosing && len(r.open) > 0 && r.innermost().inCell {
			r.hidden.start(name, r.readAttributes(hasAttributes).style.hidden)
		}
		r.breakAtBlock(name)
	}
}

func (r *Reader) endTag() {
	name, _ := r.tokens.TagName()
	switch string(name) {
	case "table":
		r.endTable()
	case "body", "html":
		r.endTables()
	case "thead", "tbody", "tfoot":
		r.endGroup()
	case "tr":
		r.closesRows = true
		r.endRow()
	case "td", "th":
		r.endCell()
	case r.skippedTag:
		r.skippedTag = ""
	default:
		r.breakAtBlock(name)
		r.hidden.end(name)
	}
}

func (r *Reader) breakAtBlock(name []byte) {
	switch string(name) {
	case "p", "div", "li", "caption", "h1", "h2", "h3", "h4", "h5", "h6":
		r.addText([]byte("\n"))
	}
}

func (r *Reader) readText() {
	switch r.skippedTag {
	case "":
		r.addText(collapseSpace(r.tokens.Text()))
	case "style":
		r.classes.read(r.tokens.Text())
	}
}

// collapseSpace turns each run of white space into one space, in place.
func collapseSpace(text []byte) []byte {
	kept := text[:0]
	for _, b := range text {
		if b == '\t' || b == '\n' || b == '\r' || b == '\f' {
			b = ' '
		}
		if b != ' ' || len(kept) == 0 || kept[len(kept)-1] != ' ' {
			kept = append(kept, b)
		}
	}
	return kept
}
