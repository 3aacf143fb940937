package segment

import (
	"math/bits"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
)

// phoneKey packs a phone number into eight bytes that sort in the same order as its text. Each digit takes four bits
// and is stored as the digit plus one. The remaining bits are zero.
type phoneKey uint64

const (
	digitBits = 4
	keyDigits = 16 // E.164 allows 15.
)

func keyOf(number phone.Number) phoneKey {
	if number == "" {
		return 0
	}
	return packDigits(string(number[1:]))
}

func packDigits(digits string) (key phoneKey) {
	for i := range keyDigits {
		key <<= digitBits
		if i < len(digits) {
			key |= phoneKey(digits[i]-'0') + 1
		}
	}
	return key
}

func (k phoneKey) number() phone.Number {
	digits := append(make([]byte, 0, 1+keyDigits), '+')
	for ; k != 0; k <<= digitBits {
		digits = append(digits, '0'+byte(k>>(64-digitBits))-1)
	}
	return phone.Number(digits)
}

// mask has the bits of the key's digits set.
func (k phoneKey) mask() phoneKey {
	return ^phoneKey(0) << (bits.TrailingZeros64(uint64(k)) &^ (digitBits - 1))
}

func (k phoneKey) hasPrefix(start phoneKey) bool { return k&start.mask() == start }

// contains reports whether the digits of part occur anywhere in the number.
func (k phoneKey) contains(part phoneKey) bool {
	mask := part.mask()
	for ; k != 0; k <<= digitBits {
		if k&mask == part {
			return true
		}
	}
	return false
}
