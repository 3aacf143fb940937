package xls

import "golang.org/x/text/encoding"

// Before Excel 5 a format has no ID but its place in the list, and none is built in. They are numbered from here.
const firstListedFormat = 1 << 16

// readSetting takes in a record that holds for the whole workbook.
func (b *Book) readSetting(r *recordReader) {
	switch r.id {
	case recordFilePass:
		r.fail(ErrEncrypted)
	case recordCodePage:
		b.codePage, b.charset = r.number(2), nil
	case recordDate1904:
		b.Date1904 = r.number(2) == 1
	case recordRecalcID:
		b.calculated = true
	case recordSST:
		b.sharedStart = r.start
	case recordFormat, recordFormat2:
		b.readFormat(r)
	case recordXF:
		r.skip(2) // The font.
		b.styles = append(b.styles, r.number(2))
	case recordXF3, recordXF4:
		r.skip(1)
		b.styles = append(b.styles, firstListedFormat+r.number(1))
	}
	if len(b.styles) > maxStyles || len(b.formats) > maxStyles || b.formatBytes > maxFormatBytes {
		r.fail(ErrTooLarge)
	}
}

func (b *Book) readFormat(r *recordReader) {
	id := firstListedFormat + len(b.formats)
	if r.id == recordFormat && b.version >= biff5 {
		id = r.number(2)
	} else if r.id == recordFormat {
		r.skip(2)
	}
	if b.version != biff8 {
		b.formats[id] = b.text(r, 1)
	} else if length := r.number(2); length > 0 && len(r.rest) > 1 {
		b.formats[id] = unicodeText(r, min(length, len(r.rest)-1)) // Some programs count one character too many.
	}
	b.formatBytes += len(b.formats[id])
}

// Format is a number format. One with no code is built in, and has the same ID as in xlsx.
type Format struct {
	ID   int
	Code string
}

// Formats returns the number format of each style.
func (b *Book) Formats() []Format {
	styles := b.styles
	if len(styles) == 0 { // In Excel 2 a cell names its format, with no style between.
		for i := range len(b.formats) {
			styles = append(styles, firstListedFormat+i)
		}
	}
	formats := make([]Format, len(styles))
	for i, id := range styles {
		formats[i] = Format{ID: id, Code: b.formats[id]}
	}
	return formats
}

// decoder is asked for only once there is text that needs one.
func (b *Book) decoder() *encoding.Decoder {
	if b.charset == nil {
		b.charset = b.charsets(b.codePage).NewDecoder()
	}
	return b.charset
}
