package sheet_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf16"
)

// These write the records of a binary workbook, which needs no container to be read.

// record packs its fields in order. An int takes two bytes.
func record(id uint16, fields ...any) []byte {
	var body []byte
	for _, field := range fields {
		switch field := field.(type) {
		case int:
			body = binary.LittleEndian.AppendUint16(body, uint16(field))
		case string:
			body = append(body, field...)
		default:
			body, _ = binary.Append(body, binary.LittleEndian, field)
		}
	}
	header, _ := binary.Append(nil, binary.LittleEndian, []uint16{id, uint16(len(body))})
	return append(header, body...)
}

func wideChars(text string) []uint16 { return utf16.Encode([]rune(text)) }

func substream(version, holds int, records ...[]byte) []byte {
	return slices.Concat(record(0x809, version, holds, 0, 0), bytes.Join(records, nil), record(0x0A))
}

// biff8 returns a workbook of one sheet.
func biff8(globals []byte, cells ...[]byte) []byte {
	head := func(sheetStart int) []byte {
		return substream(0x600, 0x05, globals, record(0x85, uint32(sheetStart), 0, "\x01\x00S"))
	}
	return append(head(len(head(0))), substream(0x600, 0x10, cells...)...)
}

func numberRecord(row, column int, value float64) []byte { return record(0x203, row, column, 0, value) }

func phoneRecord(row int) []byte { return numberRecord(row, 0, 13800138000+float64(row)) }

func labelRecord(row, column int, text string) []byte {
	return record(0x204, row, column, 0, len(wideChars(text)), "\x01", wideChars(text))
}

func sharedRecord(row, column, index int) []byte {
	return record(0xFD, row, column, 0, uint32(index))
}

func formulaRecord(row, column int, result any) []byte {
	return record(0x06, row, column, 0, result, 0, uint32(0), 0)
}

func styleRecord(format int) []byte { return record(0xE0, 0, format, make([]byte, 16)) }
