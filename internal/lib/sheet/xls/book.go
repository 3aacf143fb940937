// Package xls reads the cells of binary Excel workbooks, from Excel 2 to Excel 2003, in bounded memory.
//
// The format is BIFF: a stream of records, with the workbook's own first and then a substream for each sheet. Microsoft
// describes its last version in [MS-XLS].
package xls

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"golang.org/x/text/encoding"
)

// The errors for a file that cannot be read. Any other error comes from the storage.
var (
	ErrDamaged      = errors.New("xls: damaged")
	ErrEncrypted    = errors.New("xls: encrypted")
	ErrNotAWorkbook = errors.New("xls: a document of another kind")
	ErrUndecodable  = errors.New("xls: text that does not fit the code page")
	ErrTooLarge     = errors.New("xls: too large")
)

const (
	maxSheets      = 1000
	maxStyles      = 1 << 16
	maxFormatBytes = 1 << 20
)

// The versions of the format. Excel 95 writes the fifth, and Excel 97 and later the eighth.
const (
	biff2 = 2
	biff3 = 3
	biff4 = 4
	biff5 = 5
	biff8 = 8
)

// The types of substream, as its BOF record declares them.
const (
	substreamWorkbook  = 0x0005
	substreamWorksheet = 0x0010
)

// Book is an open workbook.
type Book struct {
	// Sheets leaves out charts and macros.
	Sheets   []Sheet
	Date1904 bool

	stream   *io.SectionReader
	version  int
	codePage int
	charsets func(codePage int) encoding.Encoding
	charset  *encoding.Decoder
	// styles has each style's format by its ID, and formats the codes of those that are not built in.
	styles      []int
	formats     map[int]string
	formatBytes int
	sharedStart int64
	// calculated is set if the program that saved the workbook is known to work out formulas.
	calculated bool
}

// Sheet is a worksheet.
type Sheet struct {
	Name   string
	Hidden bool

	start, end int64
}

// Is reports whether a file that begins with these eight bytes may be a workbook.
func Is(start []byte) bool {
	if bytes.HasPrefix(start, []byte(containerMagic)) {
		return true
	}
	// A first record is short, which tells it from UTF-16 text that begins with a tab.
	return len(start) >= 8 && isBOF(int(binary.LittleEndian.Uint16(start))) && start[2] <= 20 && start[3] == 0 &&
		slices.Contains([]uint16{substreamWorkbook, substreamWorksheet}, binary.LittleEndian.Uint16(start[6:]))
}

// Open reads a workbook's own records. Text from before Excel 97 is decoded by what charsets returns for the
// workbook's code page, which is 0 if it names none.
func Open(file io.ReaderAt, size int64, charsets func(codePage int) encoding.Encoding) (*Book, error) {
	stream, err := openStream(file, size)
	if err != nil {
		return nil, err
	}
	b := &Book{stream: stream, charsets: charsets, formats: map[int]string{}}
	r := readRecords(stream, 0, stream.Size())
	r.next()
	if !isBOF(r.id) {
		r.fail(ErrDamaged)
	}
	b.version = versionOf(r.id, r.number(2))
	substream := r.number(2)
	var starts []int64
	for r.next() && r.id != recordEOF {
		if r.id != recordBoundSheet {
			b.readSetting(r)
			continue
		}
		starts = append(starts, b.readSheet(r))
		if len(starts) > maxSheets {
			return nil, ErrTooLarge
		}
	}
	switch {
	case r.err != nil:
		return nil, r.err
	case substream == substreamWorksheet: // The file is one sheet, with the workbook's records among its own.
		b.Sheets = []Sheet{{Name: "Sheet1", end: stream.Size()}}
		return b, nil
	case substream != substreamWorkbook:
		return nil, ErrNotAWorkbook
	}
	return b, b.setSheetEnds(starts)
}

func versionOf(id, declared int) int {
	switch {
	case id == recordBOF2:
		return biff2
	case id == recordBOF3:
		return biff3
	case id == recordBOF4:
		return biff4
	case declared == 0x0600:
		return biff8
	}
	return biff5
}

// readSheet parses a BoundSheet record, adds the sheet if it is a worksheet, and returns its offset.
func (b *Book) readSheet(r *recordReader) int64 {
	start, state, kind := int64(r.number(4)), r.number(1), r.number(1)
	if name := b.text(r, 1); kind == 0 {
		b.Sheets = append(b.Sheets, Sheet{Name: name, Hidden: state&0x03 != 0, start: start})
	}
	return start
}

// setSheetEnds ends each sheet where the next begins, so that reading them all reads nothing twice.
func (b *Book) setSheetEnds(starts []int64) error {
	starts = append(starts, b.stream.Size())
	slices.Sort(starts)
	for i, sheet := range b.Sheets {
		at, _ := slices.BinarySearch(starts, sheet.start)
		if sheet.start >= b.stream.Size() || starts[at+1] == sheet.start {
			return ErrDamaged
		}
		b.Sheets[i].end = starts[at+1]
	}
	return nil
}
