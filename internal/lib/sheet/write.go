package sheet

import (
	"bufio"
	"io"
	"strconv"
	"strings"
	"time"
)

// Writer writes a table that opens in a spreadsheet with its text still text, and no cell a formula. Reading the file
// gives the same values again.
type Writer interface {
	// Write adds a row. A cell is a string, an int, a Decimal, a Date, a time.Time, or nil for none.
	Write(cells ...any) error
	// Close completes the file. It must not be called after a failure, so that half a table never passes for a whole.
	Close() error
}

// Date is a cell that holds a day, and no time of day.
type Date time.Time

type csvWriter struct {
	out  *bufio.Writer
	line []byte
}

// NewCSV begins a CSV file. Its byte order mark is what makes Excel read it as UTF-8.
func NewCSV(out io.Writer, headers []string) (Writer, error) {
	w := &csvWriter{out: bufio.NewWriterSize(out, 64<<10)}
	if _, err := w.out.WriteString("\ufeff"); err != nil {
		return nil, err
	}
	return w, w.Write(asCells(headers)...)
}

func asCells(texts []string) []any {
	cells := make([]any, len(texts))
	for i, text := range texts {
		cells[i] = text
	}
	return cells
}

func (w *csvWriter) Write(cells ...any) error {
	line := w.line[:0]
	for i, cell := range cells {
		if i > 0 {
			line = append(line, ',')
		}
		switch cell := cell.(type) {
		case string:
			line = appendField(line, escapeForCSV(cell))
		case int:
			line = strconv.AppendInt(line, int64(cell), 10)
		case Decimal:
			line = append(line, cell...)
		case Date:
			line = time.Time(cell).AppendFormat(line, time.DateOnly)
		case time.Time:
			line = cell.AppendFormat(line, time.RFC3339)
		}
	}
	line = append(line, "\r\n"...)
	w.line = line
	_, err := w.out.Write(line)
	return err
}

func (w *csvWriter) Close() error { return w.out.Flush() }

func appendField(line []byte, text string) []byte {
	if !strings.ContainsAny(text, ",;\t\"\r\n") {
		return append(line, text...)
	}
	line = append(line, '"')
	line = append(line, strings.ReplaceAll(text, `"`, `""`)...)
	return append(line, '"')
}
