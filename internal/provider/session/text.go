package session

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// Coding is how the bytes of a text are to be read.
type Coding int

// The codings.
const (
	GSM Coding = iota
	// Latin1 also reads ASCII.
	Latin1
	UCS2
	GB
)

// Decode never fails: what it cannot read becomes U+FFFD.
func (c Coding) Decode(data []byte) string {
	decoder := charmap.ISO8859_1.NewDecoder()
	switch c {
	case GSM:
		// Eight bits show that the provider's default alphabet is not GSM after all.
		if !HasEightBits(data) {
			return sms.DecodeGSM(data)
		}
	case UCS2:
		decoder = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder()
	case GB:
		decoder = simplifiedchinese.GB18030.NewDecoder()
	}
	text, _ := decoder.Bytes(data)
	return strings.TrimRight(string(text), "\x00")
}

// HasEightBits is false for ASCII and for unpacked GSM.
func HasEightBits(data []byte) bool {
	return slices.ContainsFunc(data, func(b byte) bool { return b >= utf8.RuneSelf })
}

// EncodeUCS2 writes a character above U+FFFF as a surrogate pair, as handsets expect.
func EncodeUCS2(text string) []byte {
	data, _ := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(text)) // It replaces bad UTF-8.
	return data
}

// The elements of a user data header that number the parts of a long message.
const (
	shortReference = 0x00
	longReference  = 0x08
)

// EncodeParts encodes the parts of a message and, if there are several, starts each with a concatenation header.
func EncodeParts(parts []string, reference byte, encode func(string) []byte) [][]byte {
	contents := make([][]byte, len(parts))
	for i, part := range parts {
		if len(parts) > 1 {
			contents[i] = []byte{5, shortReference, 3, reference, byte(len(parts)), byte(i + 1)} //nolint:gosec // Send refuses more parts.
		}
		contents[i] = append(contents[i], encode(part)...)
	}
	return contents
}

// Segment is a reply, or one part of a long reply.
type Segment struct {
	From, OrFrom string
	// ID is the provider's, if it gives one.
	ID     string
	Coding Coding
	Data   []byte
	// The parts of a reply share Reference and Total. Index counts from 1.
	Reference    uint16
	Total, Index byte
}

// CutHeader takes the user data header off the start of Data.
func (p *Segment) CutHeader() (readable bool) {
	data := Cursor{Rest: p.Data}
	header := Cursor{Rest: data.LengthPrefixed()}
	for len(header.Rest) > 0 {
		switch element, value := header.Byte(), header.LengthPrefixed(); {
		case element == shortReference && len(value) == 3:
			p.Reference, p.Total, p.Index = uint16(value[0]), value[1], value[2]
		case element == longReference && len(value) == 4:
			p.Reference, p.Total, p.Index = binary.BigEndian.Uint16(value), value[2], value[3]
		}
	}
	p.Data = data.Rest
	return !data.Short && !header.Short
}

// replyOf joins bytes before it decodes them, since a handset may split a character between two segments.
func replyOf(segments ...*Segment) provider.Reply {
	reply := provider.Reply{From: segments[0].From, OrFrom: segments[0].OrFrom}
	var run []byte
	coding := segments[0].Coding
	for _, segment := range segments {
		if segment.Coding != coding {
			reply.Text += coding.Decode(run)
			run = nil
			coding = segment.Coding
		}
		run = append(run, segment.Data...)
	}
	reply.Text += coding.Decode(run)
	if id := segments[0].ID; id != "" { // With the checksum, an ID that is used again cannot hide another reply.
		reply.Reference = fmt.Sprintf("%s-%08x", id, crc32.ChecksumIEEE([]byte(reply.From+" "+reply.Text)))
	}
	return reply
}
