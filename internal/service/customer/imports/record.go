package imports

import (
	"encoding/binary"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// cellSeparator occurs in no cell, because the reader drops control characters.
const cellSeparator = "\x1f"

// record is a row whose phone has been parsed. It is packed into bytes for the sorter.
type record struct {
	sheet.Row
	phone phone.Number
}

func (r record) appendTo(packed []byte) []byte {
	packed = append(binary.AppendVarint(packed, int64(r.Line)), r.phone...)
	for _, cell := range r.Cells {
		packed = append(append(packed, cellSeparator...), cell...)
	}
	return packed
}

func unpack(packed []byte) record {
	line, size := binary.Varint(packed)
	parts := strings.Split(string(packed[size:]), cellSeparator)
	return record{Row: sheet.Row{Line: int(line), Cells: parts[1:]}, phone: phone.Number(parts[0])}
}
