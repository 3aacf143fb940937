package sheet

// Excel itself allows about 250 number formats and 65,000 styles. Other programs write many that are alike.
const (
	mostFormatCodes = 2048
	mostFormatIDs   = 1 << 14
	mostStyles      = 1 << 18
)

// cellStyles knows the number format of each of a workbook's styles. Its zero value is ready.
type cellStyles struct {
	byCode  map[string]*numberFormat
	byID    map[int]*numberFormat
	formats []int32
}

// defineFormat takes in a format of the workbook's own, such as 176 for #,##0.0.
func (s *cellStyles) defineFormat(id int, code string) error {
	if len(s.byCode) >= mostFormatCodes || len(s.byID) >= mostFormatIDs {
		return errWorkbookTooLarge.New()
	}
	if s.byCode == nil {
		s.byCode, s.byID = map[string]*numberFormat{}, map[int]*numberFormat{}
	}
	if len(code) > longestFormatCode {
		code = ""
	}
	if s.byCode[code] == nil {
		s.byCode[code] = parseFormat(code)
	}
	s.byID[id] = s.byCode[code]
	return nil
}

// addStyle takes in the next style, by the ID of its format.
func (s *cellStyles) addStyle(formatID int) error {
	if len(s.formats) >= mostStyles {
		return errWorkbookTooLarge.New()
	}
	s.formats = append(s.formats, int32(formatID)) //nolint:gosec // An ID out of range names no format either way.
	return nil
}

// formatOf returns the format of the style at an index, or nil for General.
func (s *cellStyles) formatOf(style int) *numberFormat {
	if style < 0 || style >= len(s.formats) {
		return nil
	}
	id := int(s.formats[style])
	if own, defined := s.byID[id]; defined {
		return own
	}
	return builtInFormat(id)
}
