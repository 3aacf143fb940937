package phone

import (
	"context"
	"slices"
	"strings"
)

type maskedKey struct{}

// ForMaskedReader marks work as done for somebody who sees only masked numbers, in a region's spellings.
func ForMaskedReader(ctx context.Context, region string) context.Context {
	return context.WithValue(ctx, maskedKey{}, region)
}

// Sight is what a search for a part of a text may find. For a masked reader that is only what the mask leaves, since
// otherwise they could spell out a number in a name, digit by digit. The zero Sight hides nothing.
type Sight struct{ part, region string }

// SightOf returns the sight of the work's reader. Letter case is ignored.
func SightOf(ctx context.Context, part string) Sight {
	if region, masked := ctx.Value(maskedKey{}).(string); masked && countDigits(part) > 0 {
		return Sight{strings.ToLower(strings.TrimSpace(part)), region}
	}
	return Sight{}
}

// Whole reports whether every match shows.
func (s Sight) Whole() bool { return s == Sight{} }

// Shows reports whether the reader may see that something matches, given the texts that were searched in it.
func (s Sight) Shows(texts ...string) bool {
	return s.Whole() || slices.ContainsFunc(texts, func(text string) bool {
		return strings.Contains(strings.ToLower(MaskTyped(text, s.region)), s.part)
	})
}
