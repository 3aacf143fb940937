package sheet

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

const (
	// maxTokenBytes limits one tag or one run of text.
	maxTokenBytes = 2 * maxRowBytes
	// maxAttributes limits the attributes of one tag, each of which takes ten times its size in memory. They are
	// counted by their equals signs, and even a cell of nothing but those has fewer.
	maxAttributes = 1 << 15
)

// tokenLimiter fails a read that would let one token fill the memory.
type tokenLimiter struct {
	io.Reader
	bytes, equalsSigns int
}

func (b *tokenLimiter) Read(into []byte) (int, error) {
	if b.bytes > maxTokenBytes || b.equalsSigns > maxAttributes {
		return 0, errWorkbookTooLarge.New()
	}
	read, err := b.Reader.Read(into)
	b.bytes += read
	b.equalsSigns += bytes.Count(into[:read], []byte("="))
	return read, err
}

// elementReader streams the XML of a part.
type elementReader struct {
	decoder *xml.Decoder
	limiter *tokenLimiter
	depth   int
}

// cellContent is what a cell or a shared text holds.
type cellContent struct {
	value, text         []byte
	hasText, hasFormula bool
}

func newElementReader(part io.Reader) *elementReader {
	bounded := &tokenLimiter{Reader: part}
	return &elementReader{decoder: xml.NewDecoder(bounded), limiter: bounded}
}

func (b *workbook) stream(part string) (*elementReader, error) {
	unpacked, err := b.openPart(part)
	return newElementReader(unpacked), err
}

func (b *workbook) eachElement(part string, visit func(xml.StartElement) error) error {
	all, err := b.stream(part)
	if err != nil {
		return err
	}
	return all.each(visit)
}

func (e *elementReader) each(visit func(xml.StartElement) error) error {
	for {
		element, err := e.find("")
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := visit(element); err != nil {
			return err
		}
	}
}

// find moves to the next element with the name, or to any element if name is empty. It returns io.EOF at the end of a
// complete part.
func (e *elementReader) find(name string) (xml.StartElement, error) {
	for {
		token, err := e.token()
		if err != nil {
			return xml.StartElement{}, err
		}
		if start, ok := token.(xml.StartElement); ok && (name == "" || start.Name.Local == name) {
			return start, nil
		}
	}
}

func (e *elementReader) token() (xml.Token, error) {
	e.limiter.bytes, e.limiter.equalsSigns = 0, 0
	token, err := e.decoder.RawToken()
	switch token.(type) {
	case xml.StartElement:
		e.depth++
	case xml.EndElement:
		e.depth--
	}
	if errors.Is(err, io.EOF) && e.depth == 0 {
		return nil, io.EOF
	}
	return token, asDamaged(err)
}

// readContent reads the element just opened, and moves past its end. It leaves out the phonetic guides (rPh) that
// Japanese Excel stores beside a text.
func (e *elementReader) readContent(into *cellContent) error {
	*into = cellContent{value: into.value[:0], text: into.text[:0]}
	var inside string
	var inPhonetic bool
	for depth := e.depth; e.depth >= depth; {
		token, err := e.token()
		if err != nil {
			return asDamaged(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			inside = token.Name.Local
			inPhonetic = inPhonetic || inside == "rPh"
			into.hasText = into.hasText || inside == "t"
			into.hasFormula = into.hasFormula || inside == "f"
		case xml.EndElement:
			inside = ""
			inPhonetic = inPhonetic && token.Name.Local != "rPh"
		case xml.CharData:
			if inside == "v" {
				into.value = append(into.value, token...)
			} else if inside == "t" && !inPhonetic {
				into.text = append(into.text, token...)
			}
		}
		if len(into.value)+len(into.text) > maxTokenBytes {
			return errWorkbookTooLarge.New()
		}
	}
	return nil
}

func attribute(element xml.StartElement, name string) string {
	for _, attr := range element.Attr {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}

func isTrue(value string) bool { return value == "1" || strings.EqualFold(value, "true") }
