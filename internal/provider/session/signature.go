package session

import (
	"strings"
	"unicode/utf8"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
)

const atFront, atEnd = "front", "end"

func (c Config) signature() string { return strings.Trim(c.Signature, "【】[] ") }

// Split cuts a text as sms.Split does. If the gateway adds the signature, it cuts what the recipient will read and then
// takes the signature out, so that the parts are those billed and one of them has just the room for it.
func (c Config) Split(text string, mainland bool) (sms.Alphabet, []string) {
	body, signed := sms.CutSignature(text, c.signature())
	if !signed {
		return sms.Split(text, mainland)
	}
	signature := text[:len(text)-len(body)]
	if c.SignatureAt == atFront {
		alphabet, parts := sms.Split(text, mainland)
		parts[0] = strings.TrimPrefix(parts[0], signature)
		return alphabet, parts
	}
	alphabet, parts := sms.Split(body+signature, mainland)
	last := len(parts) - 1
	if len(parts[last]) > len(signature) || last == 0 {
		parts[last] = strings.TrimSuffix(parts[last], signature)
		return alphabet, parts
	}
	// The last part held only signature. It gets the body's last character, since a gateway may refuse an empty one.
	rest := strings.TrimSuffix(parts[last-1]+parts[last], signature)
	_, size := utf8.DecodeLastRuneInString(rest)
	parts[last-1], parts[last] = rest[:len(rest)-size], rest[len(rest)-size:]
	return alphabet, parts
}
