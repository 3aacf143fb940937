package sheet

import "strings"

// readMask takes in what the digits of a format say: the padding, the decimals and the scale.
func (s *section) readMask(p sectionParts) {
	s.scale = 3 * p.commas
	if s.kind == generalSection {
		return
	}
	whole, fraction, hasPoint := strings.Cut(p.mask, ".")
	s.fewestDecimals, s.mostDecimals = strings.Count(fraction, "0"), placeholders(fraction)
	// In 0\.0000 a dot is drawn into the whole number. With more literals it is a code, such as a French phone.
	if _, drawn, found := strings.Cut(whole, "_"); found && !hasPoint && !strings.ContainsAny(drawn, "_ ") && !strings.Contains(whole, " ") {
		s.scale += placeholders(drawn)
		s.fewestDecimals = strings.Count(drawn, "0")
	}
	if first := strings.Index(whole, "0"); first >= 0 && !hasPoint && s.scale == 0 && !s.percent && !strings.Contains(whole, ",") {
		s.digits = min(placeholders(whole[first:]), 2*significantDigits)
	}
}

func placeholders(mask string) int {
	return strings.Count(mask, "0") + strings.Count(mask, "#") + strings.Count(mask, "?")
}
