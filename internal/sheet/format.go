package sheet

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A spreadsheet keeps this many digits of a number.
const significantDigits = 15

// cellFormat is what a number cell's format says about its meaning.
type cellFormat struct {
	date, clock, percent bool
	// A format such as 00000 pads the digits, and one such as 0.00 the decimals. Nothing is ever rounded away.
	digits, decimals int
}

// Quoted text, escaped and padding characters, colours and locales, and the name of no format.
var formatDecoration = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general`)

func (b *workbook) readFormats(part string) error {
	if b.parts[part] == nil {
		return nil
	}
	type numberFormat struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []numberFormat `xml:"numFmts>numFmt"`
		Cells  []numberFormat `xml:"cellXfs>xf"`
	}
	if err := b.decode(part, &styles); err != nil {
		return err
	}
	custom := map[int]cellFormat{}
	for _, format := range styles.Custom {
		custom[format.ID] = customFormat(format.Code)
	}
	for _, style := range styles.Cells {
		format, ok := custom[style.ID]
		if !ok {
			format = builtInFormat(style.ID)
		}
		b.formats = append(b.formats, format)
	}
	return nil
}

// builtInFormat knows the formats that are stored by number alone, those of East Asian Excel and WPS among them.
func builtInFormat(id int) cellFormat {
	within := func(first, last int) bool { return first <= id && id <= last }
	clock := within(18, 21) || within(32, 35) || within(45, 47) || within(55, 56)
	format := cellFormat{clock: clock, date: !clock && (within(14, 22) || within(27, 36) || within(50, 58)), percent: within(9, 10)}
	if slices.Contains([]int{2, 4, 7, 8, 10, 39, 40, 43, 44}, id) {
		format.decimals = 2
	}
	return format
}

func customFormat(code string) cellFormat {
	code, _, _ = strings.Cut(formatDecoration.ReplaceAllString(strings.ToLower(code), ""), ";")
	switch {
	case strings.ContainsAny(code, "yd"), strings.Contains(code, "mmm"):
		return cellFormat{date: true}
	case strings.ContainsAny(code, "hs"):
		return cellFormat{clock: true}
	case strings.Trim(code, "0") == "":
		return cellFormat{digits: min(len(code), 2*significantDigits)}
	case strings.Contains(code, "e"):
		return cellFormat{}
	}
	_, fraction, _ := strings.Cut(code, ".")
	return cellFormat{percent: strings.Contains(code, "%"), decimals: min(strings.Count(fraction, "0"), significantDigits)}
}

// showNumber spells a number cell in the one way that reads back without doubt.
func (w *worksheet) showNumber(stored, style string) string {
	number, err := strconv.ParseFloat(strings.TrimSpace(stored), 64)
	if err != nil {
		return clean(stored)
	}
	var format cellFormat
	if index, _ := strconv.Atoi(style); index >= 0 && index < len(w.formats) {
		format = w.formats[index]
	}
	const firstSerialPastYear9999 = 2958466
	if (format.date || format.clock) && number >= 0 && number < firstSerialPastYear9999 {
		return w.showSerial(number, format)
	}
	text, unit := stored, ""
	if format.percent {
		number, unit = number*100, "%"
	}
	if format.percent || !isDigits(stored) { // 0.1 + 0.2 is stored as 0.30000000000000004.
		number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'e', significantDigits-1, 64), 64)
		text = strconv.FormatFloat(number, 'f', -1, 64)
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if isDigits(whole) {
		whole = zeros(format.digits-len(whole)) + whole
	}
	if fraction += zeros(format.decimals - len(fraction)); fraction == "" {
		return whole + unit
	}
	if w.mark == Comma {
		return whole + "," + fraction + unit
	}
	return whole + "." + fraction + unit
}

func zeros(count int) string { return strings.Repeat("0", max(count, 0)) }

func (w *worksheet) showSerial(serial float64, format cellFormat) string {
	const missingLeapDay = 60
	epoch := serialEpoch
	if w.date1904 {
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	} else if serial < missingLeapDay { // Spreadsheets count a 29 February 1900.
		epoch = epoch.AddDate(0, 0, 1)
	}
	moment := serialTime(epoch, serial)
	switch {
	case format.clock && serial < 1:
		return moment.Format(time.TimeOnly)
	case serial == 0 && !w.date1904: // What a formula makes of an empty date.
		return ""
	case moment.Unix()%secondsInDay == 0:
		return moment.Format(time.DateOnly)
	}
	return moment.Format(time.DateTime)
}

const secondsInDay = 24 * 60 * 60

func serialTime(epoch time.Time, serial float64) time.Time {
	return time.Unix(epoch.Unix()+int64(math.Round(serial*secondsInDay)), 0).UTC()
}

// serialEpoch is day 0 of a workbook's dates.
var serialEpoch = time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
