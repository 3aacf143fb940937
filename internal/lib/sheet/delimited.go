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

// maxLinesInCell limits a quoted cell. A quote that is still open after this many lines is taken for a stray one.
const maxLinesInCell = 200

// delimitedReader reads CSV and similar formats. Unlike encoding/csv, it accepts CR line ends, limits the size of a row, and
// resumes at the next line after a quote that is never closed.
type delimitedReader struct {
	lines     *bufio.Scanner
	separator string
	encoding  string
	isKey     func(string) bool
	// lookahead holds the lines that were read but not yet parsed. line is the number of the first of them.
	lookahead []string
	line      int
	width     int
	// size is the number of bytes in the current row so far.
	size int
}

func (t *Table) newDelimited(text io.Reader, separator string) *delimitedReader {
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, 64<<10), maxRowBytes)
	lines.Split(splitLines)
	return &delimitedReader{lines: lines, separator: separator, encoding: t.Encoding, isKey: t.landmarks.IsKey, line: 1}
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

// peek reads until the lookahead holds more than skip lines. It returns false if the text ends first.
func (d *delimitedReader) peek(skip int) bool {
	for len(d.lookahead) <= skip && d.lines.Scan() {
		d.lookahead = append(d.lookahead, d.lines.Text())
	}
	return len(d.lookahead) > skip
}

func (d *delimitedReader) next() (Row, error) {
	if !d.peek(0) {
		return Row{}, d.endError()
	}
	row := Row{Line: d.line}
	cells, used, closed := d.split()
	if !closed {
		row.Fault = errUnclosedQuote.New(len(cells) + 1)
		cells = strings.SplitN(d.lookahead[0], d.separator, sheetColumns)
		used = 1
	}
	if slices.ContainsFunc(d.lookahead[:used], hasDecodingError) {
		row.Fault = errUndecodable.New(d.line, d.encoding).At("encoding")
	}
	for i, cell := range cells {
		cells[i] = clean(cell)
		if isMarkedAsText(cell) {
			row.text.add(i)
		}
	}
	if len(cells) > sheetColumns {
		return Row{}, errTooManyColumns.New(MaxColumns)
	}
	row.Cells = cells
	d.width = min(len(cells), MaxColumns)
	d.lookahead = slices.Delete(d.lookahead, 0, used)
	d.line += used
	return row, nil
}

func (d *delimitedReader) endError() error {
	switch err := d.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return errRowTooLong.New(d.line, maxRowBytes>>20)
	case err != nil:
		return err
	}
	return io.EOF
}

func hasDecodingError(line string) bool { return strings.Contains(line, string(utf8.RuneError)) }

// split returns the cells of the row that begins at the first line ahead, and how many lines it takes up.
func (d *delimitedReader) split() (cells []string, used int, closed bool) {
	cells = make([]string, 0, d.width)
	rest, used, more := d.lookahead[0], 1, true
	d.size = len(rest)
	for more && len(cells) <= sheetColumns {
		var cell string
		if inside, quoted := strings.CutPrefix(strings.TrimLeft(rest, " "), `"`); quoted {
			cell, rest, used, closed = d.readQuoted(inside, used)
			if !closed {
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

// readQuoted reads a cell from just after its opening quote, and returns the rest of the line that it ends on.
func (d *delimitedReader) readQuoted(inside string, used int) (cell, rest string, nowUsed int, closed bool) {
	var earlier []string
	end := closingQuote(inside)
	for ; end < 0; end = closingQuote(inside) {
		if used > maxLinesInCell || d.size > maxRowBytes || !d.peek(used) || d.looksLikeNewRow(d.lookahead[used]) {
			return "", "", used, false
		}
		earlier = append(earlier, inside)
		inside = d.lookahead[used]
		used++
		d.size += len(inside)
	}
	cell, rest = inside[:end], inside[end+1:]
	if trailing, _, _ := strings.Cut(rest, d.separator); strings.TrimSpace(trailing) != "" {
		// As in "Big" Joe, the quotes are part of the text, unless they would hide where a cell or a row ends.
		return `"` + cell + `"` + trailing, rest, used, earlier == nil && !strings.Contains(cell, d.separator)
	}
	return strings.ReplaceAll(strings.Join(append(earlier, cell), "\n"), `""`, `"`), rest, used, true
}

// closingQuote returns the index of the first quote that is not doubled, or -1.
func closingQuote(text string) int {
	for i := 0; i < len(text); i++ {
		if text[i] == '"' {
			i++
			if i == len(text) || text[i] != '"' {
				return i - 1
			}
		}
	}
	return -1
}

// looksLikeNewRow reports whether a line inside quotes is laid out like the line that opened them: it has a key in the
// same column, or a key, the table's width and no closing quote. If so, the opening quote is a stray one, and would
// swallow every row up to the next.
func (d *delimitedReader) looksLikeNewRow(line string) bool {
	isKey := func(cell string) bool { return d.isKey(strings.Trim(cell, `" `)) }
	first, this := strings.SplitN(d.lookahead[0], d.separator, MaxColumns), strings.SplitN(line, d.separator, MaxColumns)
	key := slices.IndexFunc(this, isKey)
	if key < 0 || (len(this) > 1) != (len(first) > 1) {
		return false
	}
	return key < len(first) && isKey(first[key]) || len(this) == d.width && closingQuote(line) < 0
}
