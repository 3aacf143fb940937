package sheet

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"
)

// readLayout has to unpack the whole sheet, since its merged ranges and its filter come after its rows.
func (w *worksheet) readLayout(into *layout) error {
	into.date1904 = w.date1904
	unpacked, err := w.openPart(w.part)
	if err != nil {
		return err
	}
	rest := bufio.NewReaderSize(unpacked, 64<<10)
	into.filtered, err = skipRows(rest)
	if errors.Is(err, io.EOF) {
		return nil // The sheet has no rows, or is truncated, which reading the rows will report.
	}
	if err != nil {
		return asDamaged(err)
	}
	visit := func(element xml.StartElement) error {
		switch element.Name.Local {
		case "mergeCell":
			return into.addMerge(areaOf(attribute(element, "ref")))
		case "filterColumn":
			into.filtered = true
		}
		return nil
	}
	tail := newElementReader(rest)
	tail.depth = 1
	if err := tail.each(visit); err != nil {
		return err
	}
	return w.eachTableElement(visit)
}

// eachTableElement goes through the sheet's tables, which have filters of their own.
func (w *worksheet) eachTableElement(visit func(xml.StartElement) error) error {
	links, err := w.relationsOf(w.part)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, link := range links {
		if link.kind == "table" && w.parts[link.part] != nil && !seen[link.part] {
			seen[link.part] = true
			if err := w.eachElement(link.part, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

// skipRows moves past </sheetData> by looking at bytes, which takes a fraction of the time that parsing them does.
// On its way it sees whether the sheet's properties say that it is filtered.
func skipRows(sheet *bufio.Reader) (filtered bool, err error) {
	const name = "sheetData"
	for first := true; ; first = false {
		window, err := sheet.Peek(sheet.Size())
		if first {
			filtered = bytes.Contains(window, []byte(` filterMode="1"`)) || bytes.Contains(window, []byte(` filterMode="true"`))
		}
		for from := 0; ; {
			at := bytes.Index(window[from:], []byte(name))
			if at < 0 {
				break
			}
			from += at + len(name)
			if endsTag(window[:from-len(name)]) {
				_, _ = sheet.Discard(from)
				_, err = sheet.ReadSlice('>')
				return filtered, err
			}
		}
		if err != nil {
			return false, err
		}
		_, _ = sheet.Discard(len(window) - maxPrefixBytes - len(name)) // The tag may lie across two windows.
	}
}

const maxPrefixBytes = 32

// endsTag reports whether some XML stops at </ or at </x:, just before the name in an end tag.
func endsTag(before []byte) bool {
	before = before[max(0, len(before)-maxPrefixBytes):]
	open := bytes.LastIndex(before, []byte("</"))
	if open < 0 {
		return false
	}
	prefix := before[open+len("</"):]
	return len(prefix) == 0 || prefix[len(prefix)-1] == ':' && !bytes.ContainsRune(prefix, '>')
}

// areaOf reads B2:C4. Anything else gives an area that addMerge passes over.
func areaOf(reference string) area {
	from, to, _ := strings.Cut(strings.ToUpper(strings.ReplaceAll(reference, "$", "")), ":")
	lineOf := func(cell string) int {
		line, _ := strconv.Atoi(strings.TrimLeft(cell, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
		return line
	}
	return area{top: lineOf(from), bottom: lineOf(to), left: columnOf(from, 0) - 1, right: columnOf(to, 0) - 1}
}
