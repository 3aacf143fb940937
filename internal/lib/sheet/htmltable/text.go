package htmltable

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// addText adds to the open cell, or else to the loose text.
func (r *Reader) addText(text []byte) {
	if r.hidden.depth > 0 {
		return
	}
	if len(r.open) > 0 && r.innermost().inCell {
		r.addTextTo(r.innermost(), text)
	} else {
		r.addLoose(text)
	}
}

func (r *Reader) addTextTo(t *table, text []byte) {
	before := len(t.text)
	t.text = appendVisible(t.text, text)
	r.grow(t, len(t.text)-before)
}

func (r *Reader) addLoose(text []byte) {
	r.loose = appendVisible(r.loose, text)
	if excess := len(r.loose) - maxLooseBytes; excess > 0 {
		for excess < len(r.loose) && !utf8.RuneStart(r.loose[excess]) {
			excess++
		}
		r.loose = append(r.loose[:0], r.loose[excess:]...)
	}
}

// appendVisible leaves out what a browser does not show: a space after another or beside a line break, and an empty line.
func appendVisible(shown, text []byte) []byte {
	if len(shown) == 0 || shown[len(shown)-1] == '\n' {
		return append(shown, bytes.TrimLeft(text, " \n")...)
	}
	if len(text) > 0 && (text[0] == ' ' || text[0] == '\n') {
		shown = bytes.TrimSuffix(shown, []byte(" "))
	}
	return append(shown, text...)
}

// asLine sets a nested table's text apart from what is around it.
func asLine(text string) []byte { return []byte("\n" + text + "\n") }

// emit makes a row ready, after any loose text that came before it.
func (r *Reader) emit(row Row) {
	if text := strings.TrimSpace(string(r.loose)); text != "" && row.Table != r.placer.table {
		r.ready = append(r.ready, r.placer.place(Row{Loose: true, Table: row.Table, Cells: []Cell{{Text: text, columns: 1, rows: 1}}}))
	}
	r.loose = r.loose[:0]
	r.ready = append(r.ready, r.placer.place(row))
}
