package sheet

import (
	"bytes"
	"errors"
	"io"
	"strconv"

	"golang.org/x/net/html"
)

// A tag or a text has room for the 32,767 characters that a cell may have.
const maxXMLTokenBytes = 512 << 10

// xmlTags goes through the tags of an xmlBook. It uses the tokenizer for HTML, because exporters paste their XML
// together and leave an & as it is. So names are in lower case.
type xmlTags struct {
	tokens *html.Tokenizer
	kind   html.TokenType
	name   []byte
	// attributes has names and values by turns.
	attributes [][]byte
	// sheets counts the sheets that have begun.
	sheets int
	err    error
}

func (b *xmlBook) readTags() (*xmlTags, error) {
	text, err := b.text()
	if err != nil {
		return nil, err
	}
	tokens := html.NewTokenizer(text)
	tokens.SetMaxBuf(maxXMLTokenBytes)
	tokens.AllowCDATA(true)
	return &xmlTags{tokens: tokens}, nil
}

// next moves to the next tag or text. As the workbook's end tag comes first, the end of the file is an error.
func (x *xmlTags) next() bool {
	if x.err != nil {
		return false
	}
	x.kind = x.tokens.Next()
	x.name, x.attributes = nil, x.attributes[:0]
	x.tokens.NextIsNotRawText()
	switch err := x.tokens.Err(); {
	case errors.Is(err, io.EOF):
		x.err = errPageCutShort.New()
	case errors.Is(err, html.ErrBufferExceeded):
		x.err = errMarkupTooLarge.New()
	case err != nil:
		x.err = err
	case x.kind != html.TextToken:
		x.readTag()
	}
	return x.err == nil
}

func (x *xmlTags) readTag() {
	name, more := x.tokens.TagName()
	x.name = localName(name)
	for more {
		var value []byte
		name, value, more = x.tokens.TagAttr()
		x.attributes = append(x.attributes, localName(name), value)
	}
	if x.opens("worksheet") {
		x.sheets++
	}
}

func localName(name []byte) []byte { return name[bytes.IndexByte(name, ':')+1:] }

func (x *xmlTags) opens(name string) bool {
	return x.kind != html.EndTagToken && string(x.name) == name
}

func (x *xmlTags) closes(name string) bool {
	return x.kind != html.StartTagToken && string(x.name) == name
}

// attribute returns a value of the tag. One that is too long to be a name or a format is cut short.
func (x *xmlTags) attribute(name string) string {
	for i := 0; i < len(x.attributes); i += 2 {
		if value := x.attributes[i+1]; string(x.attributes[i]) == name {
			return string(value[:min(len(value), maxFormatCodeBytes+1)])
		}
	}
	return ""
}

// count returns an attribute that counts rows or columns, or 0.
func (x *xmlTags) count(name string) int {
	value := x.attribute(name)
	if value == "" {
		return 0
	}
	count, _ := strconv.Atoi(value)
	return min(max(count, 0), MaxRows)
}

// content returns the text inside the element just opened, and moves to its end.
func (x *xmlTags) content() string {
	var text []byte
	for name := string(x.name); !x.closes(name) && x.next(); {
		if x.kind == html.TextToken {
			text = append(text, x.tokens.Text()...)
		}
		if len(text) > maxRowBytes {
			x.err = errMarkupTooLarge.New()
		}
	}
	return string(text)
}
