package sheet

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/problem"
)

// listParts refuses a workbook by the sizes that it declares. The zip reader holds each part to its word.
func listParts(file io.ReaderAt, size int64) (map[string]*zip.File, error) {
	bounded := &budget{ReaderAt: file, left: maxDirectoryBytes}
	archive, err := zip.NewReader(bounded, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // Nothing is unpacked to disk.
		return nil, damaged(err)
	}
	bounded.left = math.MaxInt64
	parts := map[string]*zip.File{}
	var unpacked uint64
	for _, part := range archive.File {
		if unpacked += min(part.UncompressedSize64, maxUnpackedBytes+1); unpacked > maxUnpackedBytes {
			return nil, errWorkbookTooLarge.New()
		}
		parts[partName(part.Name)] = part
	}
	return parts, nil
}

func partName(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

// openPart returns a reader that holds nothing but memory, and so needs no closing.
func (b *workbook) openPart(name string) (io.Reader, error) {
	if b.parts[name] == nil {
		return nil, errDamagedWorkbook.New()
	}
	content, err := b.parts[name].Open()
	return content, damaged(err)
}

// damaged blames the file for every error but the storage's own.
func damaged(err error) error {
	if err == nil || problem.From(err) != nil {
		return err
	}
	if failure, ok := errors.AsType[storageError](err); ok {
		return failure.error
	}
	return errDamagedWorkbook.New()
}

type storageError struct{ error }

// budget fails a read past a number of bytes, which keeps a crafted workbook from filling the memory.
type budget struct {
	io.Reader
	io.ReaderAt
	left int64
}

func (b *budget) Read(into []byte) (int, error) {
	if b.left <= 0 {
		return 0, errWorkbookTooLarge.New()
	}
	read, err := b.Reader.Read(into)
	b.left -= int64(read)
	return read, err
}

func (b *budget) ReadAt(into []byte, offset int64) (int, error) {
	if b.left -= int64(len(into)); b.left < 0 {
		return 0, errWorkbookTooLarge.New()
	}
	if offset < 0 {
		return 0, zip.ErrFormat
	}
	read, err := b.ReaderAt.ReadAt(into, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		err = storageError{err}
	}
	return read, err
}

// elements streams the XML of a part that is too large to read whole.
type elements struct {
	decoder *xml.Decoder
	budget  *budget
	depth   int
}

func (b *workbook) stream(name string) (*elements, error) {
	content, err := b.openPart(name)
	bounded := &budget{Reader: content}
	return &elements{decoder: xml.NewDecoder(bounded), budget: bounded}, err
}

// find moves to the next element of a name, or returns io.EOF at the sound end of the part.
func (e *elements) find(name string) (xml.StartElement, error) {
	for {
		e.budget.left = 8 * maxRowBytes // For the element's whole content, markup included.
		token, err := e.token()
		if err != nil {
			return xml.StartElement{}, err
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == name {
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

// text appends the value or the runs of text inside the element just opened, and moves past its end. It leaves out
// formulas, and the readings that Japanese Excel keeps beside a text.
func (e *elements) text(into []byte) (text []byte, uncalculated bool, err error) {
	var formula, value, wanted, reading bool
	for depth := e.depth; e.depth >= depth; {
		token, err := e.token()
		if err != nil {
			return nil, false, damaged(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			reading = reading || name == "rPh"
			wanted = !reading && (name == "v" || name == "t")
			formula = formula || name == "f"
		case xml.EndElement:
			reading, wanted = reading && token.Name.Local != "rPh", false
		case xml.CharData:
			if wanted {
				into, value = append(into, token...), true
			}
		}
	}
	return into, formula && !value, nil
}

func attribute(element xml.StartElement, name string) string {
	for _, attr := range element.Attr {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}
