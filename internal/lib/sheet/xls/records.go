package xls

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
)

// The records that are read, by their names in [MS-XLS]. Those that end in a number are of that version of BIFF.
const (
	recordInteger2    = 0x0002
	recordNumber2     = 0x0003
	recordLabel2      = 0x0004
	recordBoolErr2    = 0x0005
	recordFormula     = 0x0006
	recordString2     = 0x0007
	recordBOF2        = 0x0009
	recordEOF         = 0x000A
	recordFormat2     = 0x001E
	recordDate1904    = 0x0022
	recordFilePass    = 0x002F
	recordContinue    = 0x003C
	recordCodePage    = 0x0042
	recordBoundSheet  = 0x0085
	recordFilterMode  = 0x009B
	recordAutoFilter  = 0x009E
	recordMulRK       = 0x00BD
	recordRString     = 0x00D6
	recordXF          = 0x00E0
	recordMergedCells = 0x00E5
	recordSST         = 0x00FC
	recordLabelSST    = 0x00FD
	recordRecalcID    = 0x01C1
	recordNumber      = 0x0203
	recordLabel       = 0x0204
	recordBoolErr     = 0x0205
	recordFormula3    = 0x0206
	recordString      = 0x0207
	recordRow         = 0x0208
	recordBOF3        = 0x0209
	recordXF3         = 0x0243
	recordRK          = 0x027E
	recordFormula4    = 0x0406
	recordBOF4        = 0x0409
	recordFormat      = 0x041E
	recordXF4         = 0x0443
	recordBOF         = 0x0809
)

// A record's header is its ID and its length.
const headerBytes = 4

func isBOF(id int) bool {
	return id == recordBOF || id == recordBOF4 || id == recordBOF3 || id == recordBOF2
}

// recordReader reads one record after another. The first error sticks, and every field after it reads as zero.
type recordReader struct {
	source *bufio.Reader
	id     int
	// whole is the record with its header, and rest what has not been read of it. Both last until the next record.
	whole, rest []byte
	// start and end are the record's offsets.
	start, end int64
	err        error
}

// The longest record fits the buffer.
const bufferBytes = 128 << 10

func readRecords(stream io.ReaderAt, from, to int64) *recordReader {
	return &recordReader{source: bufio.NewReaderSize(io.NewSectionReader(stream, from, to-from), int(min(to-from, bufferBytes))), end: from}
}

// next moves to the next record. Every substream ends in an EOF record, so reaching the end of the data is an error.
func (r *recordReader) next() bool {
	if r.err != nil {
		return false
	}
	header, err := r.source.Peek(headerBytes)
	if err == nil {
		r.id = int(binary.LittleEndian.Uint16(header))
		r.whole, err = r.source.Peek(headerBytes + int(binary.LittleEndian.Uint16(header[2:])))
	}
	if errors.Is(err, io.EOF) || errors.Is(err, bufio.ErrBufferFull) {
		err = ErrDamaged
	}
	if err != nil {
		r.err = err
		return false
	}
	_, _ = r.source.Discard(len(r.whole)) // They are in the buffer.
	r.rest = r.whole[headerBytes:]
	r.start = r.end
	r.end += int64(len(r.whole))
	return true
}

// more reports whether the record has unread bytes, which may be in the records that continue it.
func (r *recordReader) more() bool {
	for len(r.rest) == 0 && r.err == nil {
		header, err := r.source.Peek(headerBytes)
		if err != nil && !errors.Is(err, io.EOF) {
			r.err = err
		}
		if err != nil || binary.LittleEndian.Uint16(header) != recordContinue {
			return false
		}
		r.next()
	}
	return r.err == nil
}

// take returns up to limit bytes, and fewer at the end of a record.
func (r *recordReader) take(limit int) (taken []byte) {
	if !r.more() {
		r.fail(ErrDamaged)
		return nil
	}
	count := min(limit, len(r.rest))
	taken, r.rest = r.rest[:count], r.rest[count:]
	return taken
}

func (r *recordReader) skip(count int) {
	for count > 0 && r.err == nil {
		count -= len(r.take(count))
	}
}

// bits reads a little-endian unsigned number of size bytes.
func (r *recordReader) bits(size int) (value uint64) {
	for done := 0; done < size && r.err == nil; {
		for _, b := range r.take(size - done) {
			value |= uint64(b) << (8 * done)
			done++
		}
	}
	return value
}

// number reads a count or an index of up to four bytes.
func (r *recordReader) number(size int) int { return int(r.bits(size)) } //nolint:gosec // Four bytes fit.

func (r *recordReader) word() uint16 { return uint16(r.bits(2)) } //nolint:gosec // Two bytes fit.

func (r *recordReader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}
