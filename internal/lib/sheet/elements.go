package sheet

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

const (
	// The most that one tag or one run of text may have.
	maxTokenBytes = 2 * maxRowBytes
	// An attribute takes ten times its size in memory. Even a cell of nothing but equals signs has fewer than this.
	mostAttributes = 1 << 15
)

// tokenBudget fails a read that would let one token fill the memory.
type tokenBudget struct {
	io.Reader
	bytes, equalsSigns int
}

func (b *tokenBudget) Read(into []byte) (int, error) {
	if b.bytes > maxTokenBytes || b.equalsSigns > mostAttributes {
		return 0, errWorkbookTooLarge.New()
	}
	read, err := b.Reader.Read(into)
	b.bytes += read
	b.equalsSigns += bytes.Count(into[:read], []byte("="))
	return read, err
}

// elements streams the XML of a part.
type elements struct {
	decoder *xml.Decoder
	budget  *tokenBudget
	depth   int
}

// content is what a cell or a shared text holds.
type content struct {
	value, text       []byte
	hasText, formulas bool
}

func newElements(part io.Reader) *elements {
	bounded := &tokenBudget{Reader: part}
	return &elements{decoder: xml.NewDecoder(bounded), budget: bounded}
}

func (b *workbook) stream(part string) (*elements, error) {
	unpacked, err := b.openPart(part)
	return newElements(unpacked), err
}

func (b *workbook) eachElement(part string, visit func(xml.StartElement) error) error {
	all, err := b.stream(part)
	if err != nil {
		return err
	}
	return all.each(visit)
}

func (e *elements) each(visit func(xml.StartElement) error) (err error) {
	for err == nil {
		var element xml.StartElement
		if element, err = e.find(""); err == nil {
			err = visit(element)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// find moves to the next element of a name, or of any if none is given. It returns io.EOF at the sound end of the part.
func (e *elements) find(name string) (xml.StartElement, error) {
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

func (e *elements) token() (xml.Token, error) {
	e.budget.bytes, e.budget.equalsSigns = 0, 0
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
	return token, damaged(err)
}

// readContent reads the element just opened, and moves past its end. It leaves out the readings that Japanese Excel
// keeps beside a text.
func (e *elements) readContent(into *content) error {
	*into = content{value: into.value[:0], text: into.text[:0]}
	var inside string
	var reading bool
	for depth := e.depth; e.depth >= depth; {
		token, err := e.token()
		if err != nil {
			return damaged(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			inside = token.Name.Local
			reading = reading || inside == "rPh"
			into.hasText = into.hasText || inside == "t"
			into.formulas = into.formulas || inside == "f"
		case xml.EndElement:
			inside, reading = "", reading && token.Name.Local != "rPh"
		case xml.CharData:
			if inside == "v" {
				into.value = append(into.value, token...)
			} else if inside == "t" && !reading {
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
