package sheet

// Excel itself allows about 250 number formats and 65,000 styles. Other programs write many that are alike.
const (
	maxFormatCodes = 2048
	maxFormatIDs   = 1 << 14
	maxStyles      = 1 << 18
)

// cellStyles knows the number format of each of a workbook's styles. Its zero value is ready.
type cellStyles struct {
	byCode  map[string]*numberFormat
	byID    map[int]*numberFormat
	formats []int32
}

// defineFormat records a custom number format, such as 176 for #,##0.0.
func (s *cellStyles) defineFormat(id int, code string) error {
	if len(s.byCode) >= maxFormatCodes || len(s.byID) >= maxFormatIDs {
		return errWorkbookTooLarge.New()
	}
	if s.byCode == nil {
		s.byCode, s.byID = map[string]*numberFormat{}, map[int]*numberFormat{}
	}
	if len(code) > maxFormatCodeBytes {
		code = ""
	}
	if s.byCode[code] == nil {
		s.byCode[code] = parseFormat(code)
	}
	s.byID[id] = s.byCode[code]
	return nil
}

// addStyle appends the next style, given the ID of its number format.
func (s *cellStyles) addStyle(formatID int) error {
	if len(s.formats) >= maxStyles {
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
