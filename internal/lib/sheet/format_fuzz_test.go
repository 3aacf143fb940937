package sheet

import (
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// Whatever its format, a cell that reads as a number is the stored one, but for its rounding and a scale that is reported.
func FuzzNumberFormat(f *testing.F) {
	for _, code := range []string{
		`#,##0.00_);[Red]\(#,##0.0\);"-"??;@`, `[>=10000]0\.0,"万";General`, `[$€-407]0.0,,`, `0"."0000`, `0.0,"K"`, "0.0%", "[h]:mm", "d-mmm", "# ?/8",
	} {
		f.Add(-123456.785, code)
	}
	f.Fuzz(func(t *testing.T, stored float64, code string) {
		var seen columnFormat
		format := parseFormat(code)
		text := new(displayRows).formatNumber(strconv.FormatFloat(stored, 'G', -1, 64), format, &seen)
		digits, isNumber := Number(text, Point)
		s := format.sectionFor(stored)
		addsMeaning := s.kind == literalSection || s.hasUnit || dialPrefix.MatchString(s.prefix)
		if !isNumber || addsMeaning {
			return
		}
		read, err := strconv.ParseFloat(string(digits)+"e"+strconv.Itoa(seen.scale), 64)
		require.NoError(t, err)
		if format.reversesSign() {
			read = -read
		}
		require.InDelta(t, stored, read, 0.5+math.Abs(stored)*1e-14, "%s shows %s", code, text)
	})
}
