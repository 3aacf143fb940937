package db

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
)

// A dump is its values one after another, each behind one of these bytes. Backups hold them, so they never change.
const (
	nullValue    = 'n'
	integerValue = 'i' // A varint.
	realValue    = 'r' // The bits of a double, as a uvarint.
	textValue    = 't' // Its length as a uvarint, and its bytes.
	blobValue    = 'b' // The same.
)

// maxValueSize is the most that MySQL takes in one statement by default.
const maxValueSize = 64 << 20

func appendValue(out []byte, value any) ([]byte, error) {
	switch value := value.(type) {
	case nil:
		return append(out, nullValue), nil
	case int64:
		return binary.AppendVarint(append(out, integerValue), value), nil
	case float64:
		return binary.AppendUvarint(append(out, realValue), math.Float64bits(value)), nil
	case string:
		return appendBytes(out, textValue, value)
	case []byte:
		return appendBytes(out, blobValue, value)
	default:
		return nil, fmt.Errorf("a %T cannot be dumped", value)
	}
}

func appendBytes[T string | []byte](out []byte, kind byte, value T) ([]byte, error) {
	if len(value) > maxValueSize {
		return nil, fmt.Errorf("a value of %d bytes cannot be dumped", len(value))
	}
	return append(binary.AppendUvarint(append(out, kind), uint64(len(value))), value...), nil
}

// readValue also returns the length of a text or a blob.
func readValue(in *bufio.Reader) (value any, length int, err error) {
	kind, err := in.ReadByte()
	if err != nil {
		return nil, 0, err
	}
	switch kind {
	case nullValue:
		return nil, 0, nil
	case integerValue:
		value, err = binary.ReadVarint(in)
		return value, 0, err
	case realValue:
		bits, err := binary.ReadUvarint(in)
		return math.Float64frombits(bits), 0, err
	case textValue:
		content, err := readBytes(in)
		return string(content), len(content), err
	case blobValue:
		content, err := readBytes(in)
		return content, len(content), err
	default:
		return nil, 0, fmt.Errorf("%q is no kind of value", kind)
	}
}

// readBytes never returns nil for no bytes, which would be stored as NULL.
func readBytes(in *bufio.Reader) ([]byte, error) {
	length, err := binary.ReadUvarint(in)
	if err != nil {
		return nil, err
	}
	if length > maxValueSize {
		return nil, fmt.Errorf("a value claims to have %d bytes", length)
	}
	content := make([]byte, length)
	_, err = io.ReadFull(in, content)
	return content, err
}
