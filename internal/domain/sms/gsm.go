package sms

import "strings"

// The GSM 03.38 alphabet, in the order of its codes. The escape has a code, but is no character.
const (
	gsmAlphabet = "@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞ\x1bÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?" +
		"¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà"
	gsmEscape = 0x1b
)

var (
	gsmBasic = []rune(gsmAlphabet)
	// A character of the extension takes an escape before its code.
	gsmExtension = map[byte]rune{
		0x0a: '\f', 0x14: '^', 0x28: '{', 0x29: '}', 0x2f: '\\', 0x3c: '[', 0x3d: '~', 0x3e: ']', 0x40: '|', 0x65: '€',
	}
	gsmCodes = func() map[rune]string {
		codes := map[rune]string{}
		for code := range byte(0x80) {
			if code != gsmEscape {
				codes[gsmBasic[code]] = string([]byte{code})
			}
		}
		for code, r := range gsmExtension {
			codes[r] = string([]byte{gsmEscape, code})
		}
		return codes
	}()
)

// gsmUnits is 0 for a character that the alphabet lacks.
func gsmUnits(r rune) int {
	if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || ' ' <= r && r <= '?' { // Fast path for common ASCII.
		return 1
	}
	return len(gsmCodes[r])
}

// EncodeGSM gives each 7-bit code a byte of its own, as SMPP carries them. A character that the alphabet lacks becomes ?.
func EncodeGSM(text string) []byte {
	codes := make([]byte, 0, len(text))
	for _, r := range text {
		code, known := gsmCodes[r]
		if !known {
			code = "?"
		}
		codes = append(codes, code...)
	}
	return codes
}

// DecodeGSM undoes EncodeGSM. As on a handset, an escape before a code that the extension lacks is passed over.
func DecodeGSM(codes []byte) string {
	var text strings.Builder
	for i, code := range codes {
		extended, known := gsmExtension[code]
		switch {
		case code == gsmEscape:
		case known && i > 0 && codes[i-1] == gsmEscape:
			text.WriteRune(extended)
		case int(code) < len(gsmBasic):
			text.WriteRune(gsmBasic[code])
		default:
			text.WriteByte('?')
		}
	}
	return text.String()
}
