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

// The most that a workbook may spend on its list of parts, and the most parts that it may have beside its pictures.
const (
	maxDirectoryBytes = 2 << 20
	mostParts         = 8192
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
		if name := partName(part.Name); !strings.Contains(name, "media/") {
			parts[name] = part
		}
		if len(parts) > mostParts {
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
	io.ReaderAt
	left int64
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
	if declaresTooManyParts(into[:read]) {
		return 0, errWorkbookTooLarge.New()
	}
	return read, err
}

// declaresTooManyParts looks at the end record of a large archive, whose count the zip reader allocates for on trust.
func declaresTooManyParts(record []byte) bool {
	const recordBytes, countAt = 56, 32
	return len(record) == recordBytes && bytes.HasPrefix(record, []byte("PK\x06\x06")) &&
		binary.LittleEndian.Uint64(record[countAt:]) > maxDirectoryBytes
}
