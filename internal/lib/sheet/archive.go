package sheet

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// Limits on an xlsx archive: the size of its zip directory, and the number of its parts other than pictures.
const (
	maxDirectoryBytes = 2 << 20
	maxParts          = 8192
)

// listParts returns the parts of an xlsx archive by name, without its pictures. It refuses a workbook whose declared
// sizes are too large. Those sizes can be trusted, because the zip reader fails a part that unpacks to more than it
// declares.
func listParts(file io.ReaderAt, size int64) (map[string]*zip.File, error) {
	bounded := &limitedReaderAt{ReaderAt: file, remaining: maxDirectoryBytes}
	archive, err := zip.NewReader(bounded, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // Nothing is unpacked to disk.
		return nil, asDamaged(err)
	}
	bounded.remaining = math.MaxInt64
	parts := map[string]*zip.File{}
	var unpacked uint64
	for _, part := range archive.File {
		unpacked += min(part.UncompressedSize64, maxUnpackedBytes+1)
		if unpacked > maxUnpackedBytes {
			return nil, errWorkbookTooLarge.New()
		}
		if name := partName(part.Name); !strings.Contains(name, "media/") {
			parts[name] = part
		}
		if len(parts) > maxParts {
			return nil, errWorkbookTooLarge.New()
		}
	}
	archive.File = nil // Each part points to the archive, which would keep the pictures' entries in memory.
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
	return content, asDamaged(err)
}

// asDamaged reports err as a damaged workbook, unless it is already a problem or is a failure of the storage.
func asDamaged(err error) error {
	if err == nil || problem.From(err) != nil {
		return err
	}
	if cause, ok := errors.AsType[storageError](err); ok {
		return cause.error
	}
	return errDamagedWorkbook.New()
}

// storageError marks a failure to read or write the disk, which says nothing about the file's content.
type storageError struct{ error }

// limitedReaderAt fails a read past a number of bytes, which keeps a crafted workbook from filling the memory.
type limitedReaderAt struct {
	io.ReaderAt
	remaining int64
}

func (b *limitedReaderAt) ReadAt(into []byte, offset int64) (int, error) {
	if b.remaining -= int64(len(into)); b.remaining < 0 {
		return 0, errWorkbookTooLarge.New()
	}
	if offset < 0 {
		return 0, zip.ErrFormat
	}
	read, err := b.ReaderAt.ReadAt(into, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		err = storageError{err}
	}
	if declaresTooManyParts(into[:read]) {
		return 0, errWorkbookTooLarge.New()
	}
	return read, err
}

// declaresTooManyParts checks the entry count in a Zip64 end record, for which the zip reader allocates without a
// check.
func declaresTooManyParts(record []byte) bool {
	const recordBytes, countAt = 56, 32
	return len(record) == recordBytes && bytes.HasPrefix(record, []byte("PK\x06\x06")) &&
		binary.LittleEndian.Uint64(record[countAt:]) > maxDirectoryBytes
}
