package phone

import (
	"context"
	"strings"
)

type maskedKey struct{}

// ForMaskedReader marks work as done for somebody who sees only masked numbers, in a region's spellings.
func ForMaskedReader(ctx context.Context, region string) context.Context {
	return context.WithValue(ctx, maskedKey{}, region)
}

// Finder returns the test of a search for a part of a text. For a masked reader it finds only what the mask leaves,
// since otherwise they could spell out a number in a name, digit by digit.
func Finder(ctx context.Context, part string) func(text string) bool {
	region, masked := ctx.Value(maskedKey{}).(string)
	if !masked || countDigits(part) == 0 {
		return func(text string) bool { return strings.Contains(text, part) }
	}
	return func(text string) bool {
		return strings.Contains(text, part) && strings.Contains(MaskTyped(text, region), part)
	}
}
