package sheet

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

const (
	// The most markup that one row or one shared text may have.
	maxElementBytes = 8 * maxRowBytes
	// A tag takes many times its size in memory, so it has less room than a text.
	maxTagBytes = 64 << 10
)

// elements streams the XML of a part.
type elements struct {
	decoder *xml.Decoder
	budget  *budget
	depth   int
}

// content is what a cell or a shared text holds.
type content struct {
	value, text       []byte
	hasText, formulas bool
}

func (b *workbook) stream(part string) (*elements, error) {
	unpacked, err := b.openPart(part)
	bounded := &budget{Reader: unpacked}
	return &elements{decoder: xml.NewDecoder(bounded), budget: bounded}, err
}

func (b *workbook) eachElement(part string, visit func(xml.StartElement) error) error {
	all, err := b.stream(part)
	for err == nil {
		var element xml.StartElement
		if element, err = all.find(""); err == nil {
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
		e.budget.left = maxElementBytes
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
