package session

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
)

// ResponseBit marks a command as a response. By itself, it is SMPP's generic_nack.
const ResponseBit = 1 << 31

// SMPP's longest field has 64 KiB.
const maxPDUSize = 68 << 10

// ErrLength is a length that no PDU can have, after which the start of the next PDU cannot be found.
var ErrLength = errors.New("a PDU has an impossible length")

// PDU is one request or response. CMPP has no Status in its header.
type PDU struct {
	Command, Status, Sequence uint32
	Body                      []byte
}

// Response returns the response to a request.
func (f PDU) Response(status uint32, body []byte) PDU {
	return PDU{Command: f.Command | ResponseBit, Status: status, Sequence: f.Sequence, Body: body}
}

func (d Dialect) headerSize() uint32 {
	if d.HasStatus {
		return 16
	}
	return 12
}

// Append appends a PDU's encoding to wire.
func (d Dialect) Append(wire []byte, f PDU) []byte {
	wire = binary.BigEndian.AppendUint32(wire, d.headerSize()+uint32(len(f.Body))) //nolint:gosec // A body is short.
	wire = binary.BigEndian.AppendUint32(wire, f.Command)
	if d.HasStatus {
		wire = binary.BigEndian.AppendUint32(wire, f.Status)
	}
	return append(binary.BigEndian.AppendUint32(wire, f.Sequence), f.Body...)
}

// Read reads the next PDU.
func (d Dialect) Read(stream io.Reader) (PDU, error) {
	var prefix [4]byte
	if _, err := io.ReadFull(stream, prefix[:]); err != nil {
		return PDU{}, err
	}
	length := binary.BigEndian.Uint32(prefix[:])
	if length < d.headerSize() || length > maxPDUSize {
		return PDU{}, ErrLength
	}
	rest := Cursor{Rest: make([]byte, length-4)}
	if _, err := io.ReadFull(stream, rest.Rest); err != nil {
		return PDU{}, err
	}
	f := PDU{Command: binary.BigEndian.Uint32(rest.Take(4))}
	if d.HasStatus {
		f.Status = binary.BigEndian.Uint32(rest.Take(4))
	}
	f.Sequence = binary.BigEndian.Uint32(rest.Take(4))
	f.Body = rest.Rest
	return f, nil
}

// Cursor reads the fields of a body. Past its end it gives zeros and sets Short, so a decoder need check only once.
type Cursor struct {
	Rest  []byte
	Short bool
}

// Take returns the next size bytes.
func (c *Cursor) Take(size int) []byte {
	if size > len(c.Rest) {
		c.Rest, c.Short = nil, true
		return make([]byte, size)
	}
	taken := c.Rest[:size:size]
	c.Rest = c.Rest[size:]
	return taken
}

// Byte reads one byte.
func (c *Cursor) Byte() byte { return c.Take(1)[0] }

// LengthPrefixed reads a length byte, and returns that many bytes.
func (c *Cursor) LengthPrefixed() []byte { return c.Take(int(c.Byte())) }

// CString reads text that ends in a zero.
func (c *Cursor) CString() string {
	text, rest, found := bytes.Cut(c.Rest, []byte{0})
	c.Rest, c.Short = rest, c.Short || !found
	return string(text)
}

// Padded reads text that is filled to a size with zeros or spaces.
func (c *Cursor) Padded(size int) string {
	text, _, _ := bytes.Cut(c.Take(size), []byte{0})
	return string(bytes.Trim(text, " "))
}
