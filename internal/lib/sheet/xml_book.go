package sheet

import (
	"cmp"
	"strings"
)

const maxStyleIDBytes = 64

// xmlBook is an XML Spreadsheet 2003.
type xmlBook struct {
	markup
	infos    []sheetInfo
	filtered []bool
	date1904 bool
	// merged is set if any cell is merged. Only then does readLayout need a pass over the sheet.
	merged bool
	// styles has the number format of each style that has one, by its ID.
	styles map[string]*numberFormat
	// The sheets share tags, so that to sample them in order takes one pass.
	tags *xmlTags
}

func openXMLBook(m markup) (book, error) {
	b := &xmlBook{markup: m, styles: map[string]*numberFormat{}}
	tags, err := b.readTags()
	if err != nil {
		return nil, err
	}
	formats, style := markupFormats{}, ""
	for err == nil && tags.next() {
		switch last := len(b.infos) - 1; {
		case tags.opens("cell"):
			b.merged = b.merged || tags.count("mergeacross")+tags.count("mergedown") > 0
		case tags.opens("style"):
			style = tags.attribute("id")
			if b.styles[tags.attribute("parent")] != nil {
				b.styles[style] = b.styles[tags.attribute("parent")]
			}
		case tags.opens("numberformat"):
			b.styles[style], err = formats.parse(tags.attribute("format"))
		case tags.opens("date1904"):
			b.date1904 = true
		case tags.opens("worksheet"):
			b.infos = append(b.infos, sheetInfo{name: tags.attribute("name")})
			b.filtered = append(b.filtered, false)
		case tags.opens("filteron") && last >= 0:
			b.filtered[last] = true
		case tags.opens("visible") && last >= 0:
			b.infos[last].hidden = strings.Contains(tags.content(), "Hidden")
		case tags.closes("workbook"):
			return b, nil
		}
		if len(b.infos) > maxSheets || len(b.styles) > maxFormatIDs || len(style) > maxStyleIDBytes {
			err = errWorkbookTooLarge.New()
		}
	}
	return nil, cmp.Or(err, tags.err)
}

func (b *xmlBook) sheets() []sheetInfo { return b.infos }

func (b *xmlBook) openSheet(index int) (_ grid, err error) {
	if b.tags == nil || b.tags.sheets > index {
		if b.tags, err = b.readTags(); err != nil {
			return nil, err
		}
	}
	sheet := b.sheetAt(b.tags, index)
	return sheet, b.tags.err
}

func (b *xmlBook) Close() error { return nil }
