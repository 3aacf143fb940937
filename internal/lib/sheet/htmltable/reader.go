// Package htmltable reads the rows of a web page's tables, in bounded memory.
//
// The rows of all its tables come one below another, as Excel shows them. The page need not be well formed.
package htmltable

import (
	"errors"
	"io"

	"golang.org/x/net/html"
)

// The errors for a page that cannot be read. Any other error comes from the underlying reader.
var (
	ErrCutShort = errors.New("htmltable: the page ends inside a row")
	ErrTooLarge = errors.New("htmltable: a row, a tag or a script is too large")
)

const (
	// A tag that is all attributes takes 25 times its size in memory.
	maxTokenBytes = 512 << 10
	// maxOpenBytes limits the total size of the rows that are open at once.
	maxOpenBytes = 1 << 20
	// A cell takes up this much besides its text.
	cellBytes     = 100
	maxTableDepth = 64
	// Only the end of the text between two tables is kept.
	maxLooseBytes = 1 << 10
)

// Row is a table's row, or the text between two tables.
type Row struct {
	// Line counts the rows from 1.
	Line   int
	Cells  []Cell
	Hidden bool
	// Loose is set for text from outside the tables' cells, such as a title.
	Loose bool
	// Table counts the tables from 1.
	Table int
	// Merges has the merged cells that are now known to have ended.
	Merges []Merge
}

// Cell is a cell that is not empty.
type Cell struct {
	// Column is counted from 0.
	Column int
	Text   string
	// Number is the value behind the text, and Format the code of its number format, where Excel's markup gives them.
	Number, Format string

	columns, rows int
}

// Page is what has been seen of a page apart from its rows.
type Page struct {
	HasFrames, HasPasswordField, Date1904 bool
}

// Reader reads a page.
type Reader struct {
	Page

	tokens *html.Tokenizer
	// open has the tables that have begun and not ended, the innermost last.
	open      []*table
	openBytes int
	tables    int
	// skippedTag names the open element, such as script, whose text is left out.
	skippedTag string
	hidden     hiddenElement
	loose      []byte
	classes    classes
	placer     placer
	ready      []Row
	// closesRows is set once the page has shown that it writes </tr>.
	closesRows bool
	err        error
}

// NewReader reads a page in UTF-8.
func NewReader(text io.Reader) *Reader {
	tokens := html.NewTokenizer(text)
	tokens.SetMaxBuf(maxTokenBytes)
	return &Reader{tokens: tokens, classes: classes{}}
}

// Next returns the next row, which may be empty, or io.EOF.
func (r *Reader) Next() (Row, error) {
	for len(r.ready) == 0 && r.err == nil {
		r.readToken()
		if r.openBytes > maxOpenBytes || len(r.open) > maxTableDepth {
			r.err = ErrTooLarge
		}
	}
	if len(r.ready) == 0 {
		return Row{}, r.err
	}
	row := r.ready[0]
	r.ready = r.ready[1:]
	return row, nil
}

func (r *Reader) readToken() {
	switch kind := r.tokens.Next(); kind {
	case html.TextToken:
		r.readText()
	case html.StartTagToken, html.SelfClosingTagToken:
		r.startTag(kind == html.SelfClosingTagToken)
	case html.EndTagToken:
		r.endTag()
	case html.CommentToken: // Excel keeps its settings in one.
		r.Date1904 = r.Date1904 || date1904.Match(r.tokens.Raw())
	case html.ErrorToken:
		r.err = r.finish(r.tokens.Err())
	}
}

func (r *Reader) finish(err error) error {
	switch {
	case errors.Is(err, html.ErrBufferExceeded):
		return ErrTooLarge
	case !errors.Is(err, io.EOF):
		return err
	case r.closesRows && len(r.open) > 0 && r.innermost().inRow:
		return ErrCutShort
	}
	r.endTables()
	r.ready = append(r.ready, r.placer.end())
	return io.EOF
}
