package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// A quote that is still open after this many lines was never meant to open a cell.
const mostLinesInCell = 200

// delimited reads CSV and its kin. Unlike encoding/csv it takes CR line ends, bounds a row, and carries on at the next
// line after a quote that is never closed.
type delimited struct {
	lines     *bufio.Scanner
	separator string
	encoding  string
	isKey     func(string) bool
	// ahead holds the lines that were read and not yet used, the first of which is line number line.
	ahead []string
	line  int
	width int
	// size is what the row at hand takes up so far.
	size int
}

func (t *Table) newDelimited(text io.Reader, separator string) *delimited {
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, 64<<10), maxRowBytes)
	lines.Split(splitLines)
	return &delimited{lines: lines, separator: separator, encoding: t.Encoding, isKey: t.landmarks.IsKey, line: 1}
}

func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0, data[end] == '\r' && end+1 == len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	default:
		return end + 1, data[:end], nil
	}
}

// peek makes sure that ahead holds more than skip lines, unless the text ends first.
func (d *delimited) peek(skip int) bool {
	for len(d.ahead) <= skip && d.lines.Scan() {
		d.ahead = append(d.ahead, d.lines.Text())
	}
	return len(d.ahead) > skip
}

func (d *delimited) next() (Row, error) {
	if !d.peek(0) {
		return Row{}, d.end()
	}
	row := Row{Line: d.line}
	cells, used, closed := d.split()
	if !closed {
		row.Fault, cells, used = errUnclosedQuote.New(len(cells)+1), strings.SplitN(d.ahead[0], d.separator, sheetColumns), 1
	}
	if slices.ContainsFunc(d.ahead[:used], isUndecoded) {
		row.Fault = errUndecodable.New(d.line, d.encoding).At("encoding")
	}
	for i, cell := range cells {
		if cells[i] = clean(cell); isMarkedAsText(cell) {
			row.text.add(i)
		}
	}
	if len(cells) > sheetColumns {
		return Row{}, errTooManyColumns.New(MaxColumns)
	}
	row.Cells, d.width = cells, min(len(cells), MaxColumns)
	d.ahead, d.line = slices.Delete(d.ahead, 0, used), d.line+used
	return row, nil
}

func (d *delimited) end() error {
	switch err := d.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return errRowTooLong.New(d.line, maxRowBytes>>20)
	case err != nil:
		return err
	}
	return io.EOF
}

func isUndecoded(line string) bool { return strings.Contains(line, string(utf8.RuneError)) }

// split returns the cells of the row that begins at the first line ahead, and how many lines it takes up.
func (d *delimited) split() (cells []string, used int, closed bool) {
	cells = make([]string, 0, d.width)
	rest, used, more := d.ahead[0], 1, true
	d.size = len(rest)
	for more && len(cells) <= sheetColumns {
		var cell string
		if inside, quoted := strings.CutPrefix(strings.TrimLeft(rest, " "), `"`); quoted {
			if cell, rest, used, closed = d.quoted(inside, used); !closed {
				return cells, used, false
			}
			_, rest, more = strings.Cut(rest, d.separator)
		} else {
			cell, rest, more = strings.Cut(rest, d.separator)
		}
		if len(cells) <= MaxColumns || cell != "" { // Excel may write thousands of empty cells after the last column.
			cells = append(cells, cell)
		}
	}
	return cells, used, true
}

// quoted reads a cell from just after its opening quote, and returns the rest of the line that it ends on.
func (d *delimited) quoted(inside string, used int) (cell, rest string, nowUsed int, closed bool) {
	var earlier []string
	end := closingQuote(inside)
	for ; end < 0; end = closingQuote(inside) {
		if used > mostLinesInCell || d.size > maxRowBytes || !d.peek(used) || d.isRowOfItsOwn(d.ahead[used]) {
			return "", "", used, false
		}
		earlier, inside, used = append(earlier, inside), d.ahead[used], used+1
		d.size += len(inside)
	}
	cell, rest = inside[:end], inside[end+1:]
	if trailing, _, _ := strings.Cut(rest, d.separator); strings.TrimSpace(trailing) != "" {
		// As in "Big" Joe, the quotes are part of the text, unless they would hide where a cell or a row ends.
		return `"` + cell + `"` + trailing, rest, used, earlier == nil && !strings.Contains(cell, d.separator)
	}
	return strings.ReplaceAll(strings.Join(append(earlier, cell), "\n"), `""`, `"`), rest, used, true
}

func closingQuote(text string) int {
	for i := 0; i < len(text); i++ {
		if text[i] == '"' {
			if i++; i == len(text) || text[i] != '"' {
				return i - 1
			}
		}
	}
	return -1
}

// isRowOfItsOwn reports whether a line inside quotes is laid out like the line that opened them. If so, two stray
// quotes are about to swallow the rows between them.
func (d *delimited) isRowOfItsOwn(line string) bool {
	isKey := func(cell string) bool { return d.isKey(strings.Trim(cell, `" `)) }
	first, this := strings.SplitN(d.ahead[0], d.separator, MaxColumns), strings.SplitN(line, d.separator, MaxColumns)
	key := slices.IndexFunc(this, isKey)
	if key < 0 || (len(this) > 1) != (len(first) > 1) {
		return false
	}
	return key < len(first) && isKey(first[key]) || len(this) == d.width && closingQuote(line) < 0
}
