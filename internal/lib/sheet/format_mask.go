package sheet

import "strings"

// readMask records the padding (00000), the decimals (0.00) and the scale (0,,) of a section's digit placeholders.
func (s *section) readMask(p sectionParts) {
	s.scale = 3 * p.commas
	if s.kind == generalSection {
		return
	}
	whole, fraction, hasPoint := strings.Cut(p.mask, ".")
	s.minDecimals, s.maxDecimals = strings.Count(fraction, "0"), placeholders(fraction)
	// In 0\.0000, a literal dot is inserted into a whole number, which divides it by 10,000. A mask with more literals
	// is a code, such as a French phone number.
	if _, afterDot, found := strings.Cut(whole, "_"); found && !hasPoint && !strings.ContainsAny(afterDot, "_ ") && !strings.Contains(whole, " ") {
		s.scale += placeholders(afterDot)
		s.minDecimals = strings.Count(afterDot, "0")
	}
	if first := strings.Index(whole, "0"); first >= 0 && !hasPoint && s.scale == 0 && !s.percent && !strings.Contains(whole, ",") {
		s.digits = min(placeholders(whole[first:]), 2*significantDigits)
	}
}

func placeholders(mask string) int {
	return strings.Count(mask, "0") + strings.Count(mask, "#") + strings.Count(mask, "?")
}
