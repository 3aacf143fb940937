package phone

import (
	"context"
	"slices"
	"strings"
)

type maskedKey struct{}

// ForMaskedReader marks ctx as serving a caller who may see only masked numbers. Numbers in free text are parsed in
// region.
func ForMaskedReader(ctx context.Context, region string) context.Context {
	return context.WithValue(ctx, maskedKey{}, region)
}

// SearchMask limits a substring search to the text that masking leaves visible. Without it, a caller who sees only
// masked numbers could discover a number inside a name digit by digit. The zero value hides nothing.
type SearchMask struct{ part, region string }

// SearchMaskFor returns the mask for a search for part by the caller in ctx. Letter case is ignored.
func SearchMaskFor(ctx context.Context, part string) SearchMask {
	if region, masked := ctx.Value(maskedKey{}).(string); masked && countDigits(part) > 0 {
		return SearchMask{strings.ToLower(strings.TrimSpace(part)), region}
	}
	return SearchMask{}
}

// HidesNothing reports whether every match is allowed.
func (s SearchMask) HidesNothing() bool { return s == SearchMask{} }

// Allows reports whether the caller may see a match, given the texts in which it was searched for.
func (s SearchMask) Allows(texts ...string) bool {
	return s.HidesNothing() || slices.ContainsFunc(texts, func(text string) bool {
		return strings.Contains(strings.ToLower(MaskTyped(text, s.region)), s.part)
	})
}
