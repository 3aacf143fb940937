package imports

import (
	"slices"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
)

// findCountries assigns the column that says where the phones are from. It returns nil if there is none.
func findCountries(c columns, table *sheet.Table, region roster.Region) *roster.Countries {
	if !c.has(phoneField) {
		return nil
	}
	chosen := c.has(roster.CountryCode)
	if !chosen {
		free := slices.Clone(c.names)
		for at := range free {
			if c.fieldAt(at) != "" || slices.Contains(c.decided, at) {
				free[at] = ""
			}
		}
		at := region.CountryColumn(free, table.Sample, c.of[phoneField])
		if at < 0 {
			return nil
		}
		c.of[roster.CountryCode] = at
	}
	return region.Countries(c.names, c.of[roster.CountryCode], chosen, table.Sample)
}

// readPhone gives a row's phone its country code. The error is a question about the whole file.
func (c columns) readPhone(row *sheet.Row, countries *roster.Countries) error {
	if countries == nil || textOrBlank(c.cell(row.Cells, phoneField)) == "" {
		return nil
	}
	number, fault := countries.ReadPhone(*row, c.of[phoneField])
	switch {
	case fault == nil:
		row.Cells[c.of[phoneField]] = string(number)
	case fault.Is(roster.ErrWhichCountry):
		return fault.At("map").WithHint("give map=country_code:%[1]s or ignore=%[1]s", c.names[c.of[roster.CountryCode]])
	default:
		row.Fault = fault.At(phoneField)
	}
	return nil
}
