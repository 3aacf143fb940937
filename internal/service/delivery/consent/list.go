package consent

import (
	"io"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
)

// list is a file of numbers to block.
type list struct {
	file    *io.SectionReader
	options ImportOptions
	region  roster.Region
	// fileEncoding is the merchant's default for files that are not Unicode.
	fileEncoding string

	// headers and encoding are set by open, and hiddenRows by each.
	headers    roster.Headers
	encoding   string
	hiddenRows int
}

// listEntry is one number of a list, or a row without a valid number.
type listEntry struct {
	line   int
	phone  phone.Number
	reason string
	fault  *problem.Problem
	// notOptedOut is set if the row says that the person has not opted out.
	notOptedOut bool
}

func (l *list) open() (*sheet.Table, error) {
	table, err := sheet.Open(l.file, l.file.Size(), sheet.Options{
		Encoding: l.options.Encoding, Legacy: l.fileEncoding, Sheet: l.options.Sheet, Hidden: sheet.HiddenRows(l.options.HiddenRows),
	}, sheet.Landmarks{IsHeader: l.isHeader, IsGroup: roster.IsGroup, IsKey: l.region.IsPhone})
	if err != nil {
		return nil, err
	}
	l.headers = roster.HeadersOf(table)
	l.encoding = table.Encoding
	return table, nil
}

// each visits every entry, from the beginning of the file.
func (l *list) each(visit func(listEntry) error) error {
	table, err := l.open()
	if err != nil {
		return err
	}
	defer table.Close()
	reader, err := l.readerOf(table)
	if err != nil {
		return err
	}
	err = importing.EachRow(table, func(row sheet.Row) error {
		for _, entry := range reader.read(row) {
			if entry.fault != nil && entry.fault.Is(roster.ErrWhichCountry) {
				return entry.fault.At("country_column").WithHint("give its header if it does, and else %s", noCountryColumn)
			}
			if err := visit(entry); err != nil {
				return err
			}
		}
		return nil
	})
	l.hiddenRows = table.HiddenRows
	return err
}
