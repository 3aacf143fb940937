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

// SearchMask is what a search for a part of a text may find. For a masked reader that is only what the mask leaves, since
// otherwise they could spell out a number in a name, digit by digit. The zero Sight hides nothing.
type SearchMask struct{ part, region string }

// SearchMaskFor returns the sight of the work's reader. Letter case is ignored.
func SearchMaskFor(ctx context.Context, part string) SearchMask {
	if region, masked := ctx.Value(maskedKey{}).(string); masked && countDigits(part) > 0 {
		return SearchMask{strings.ToLower(strings.TrimSpace(part)), region}
	}
	return SearchMask{}
}

// HidesNothing reports whether every match shows.
func (s SearchMask) HidesNothing() bool { return s == SearchMask{} }

// Allows reports whether the reader may see that something matches, given the texts that were searched in it.
func (s SearchMask) Allows(texts ...string) bool {
	return s.HidesNothing() || slices.ContainsFunc(texts, func(text string) bool {
		return strings.Contains(strings.ToLower(MaskTyped(text, s.region)), s.part)
	})
}
