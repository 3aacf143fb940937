package roster

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// CountryCode is the field of an import that says where its phones are from.
const CountryCode = "country_code"

var (
	// ErrWhichCountry is a question about the whole file, and no fault of the row that raises it.
	ErrWhichCountry = problem.Define(problem.Invalid, "country_column_ambiguous",
		"column %.60q has %.40q on line %d, beside a number with no country code; say whether it gives the phones' countries",
		"%.60q 列的值 %.40q（第 %d 行）旁是不带国家代码的号码；请指明该列是否为手机号所属的国家或地区")
	errNoCountry = problem.Define(problem.Invalid, "phone_country_unknown",
		"%.40q is not a country or its calling code, such as DE or +49", "%.40q 不是国家或地区，也不是国际区号（如 DE、+49）")

	domestic = regexp.MustCompile(`^(?:国内|國內|境内|本国|本地|(?i:domestic|local)|0+)$`)
	overseas = regexp.MustCompile(`^(?:海外|国外|國外|境外|外国|(?i:overseas|foreign|abroad|international))$`)
	cityCode = regexp.MustCompile(`^\(?0[1-9]\d{0,3}\)?-?$`)
)

// A column of countries has few values, and each is looked up once.
const mostPlacesKept = 1000

// Countries reads phones beside the column, if any, that says where they are from.
type Countries struct {
	// Abroad counts the numbers that the column has placed in another country.
	Abroad int

	home   Region
	at     int
	header string
	kind   countryHeader
	// sure is set if a person, the header or the values have said that the column is about the phones.
	sure   bool
	places map[string]place
}

// place is what one cell says. It has no region if that is not known.
type place struct {
	region Region
	sure   bool
}

// Countries takes the column from CountryColumn or, if chosen, from a person. With -1 all numbers are read in the region.
func (r Region) Countries(headers Headers, at int, chosen bool, sample []sheet.Row) *Countries {
	if at < 0 {
		return &Countries{home: r, at: at}
	}
	c := &Countries{home: r, at: at, header: headers[at], kind: countryHeaderOf(headers[at]), places: map[string]place{}}
	isCountry := func(row sheet.Row) bool {
		return isMarkedCode(row.Cells[at]) || phone.RegionByCallingCode(row.Cells[at]) == string(r)
	}
	isCity := func(row sheet.Row) bool { return cityCode.MatchString(row.Cells[at]) }
	c.sure = chosen || c.kind == ofPhones || c.kind == ofAreas && slices.ContainsFunc(sample, isCountry) && !slices.ContainsFunc(sample, isCity)
	return c
}

func (c *Countries) placeOf(cell string) place {
	found, known := c.places[cell]
	if known {
		return found
	}
	switch called := Region(phone.RegionByCallingCode(cell)); {
	case sheet.IsPlaceholder(cell), domestic.MatchString(cell), c.kind == ofAreas && cityCode.MatchString(cell):
		found.region = c.home
	case c.kind == ofPhones && cityCode.MatchString(cell): // 086 and 049
		found = place{Region(phone.RegionByCallingCode(cell[1:])), true}
	default:
		found.region = cmp.Or(called, Region(phone.RegionByName(cell)))
		found.sure = c.sure || c.kind < unknownHeader && isMarkedCode(cell)
	}
	if len(c.places) < mostPlacesKept {
		c.places[cell] = found
	}
	return found
}

// ReadPhone reads a row's number. One with its own country code keeps that. The problem may be ErrWhichCountry.
func (c *Countries) ReadPhone(row sheet.Row, phones int) (phone.Number, *problem.Problem) {
	cell := row.Cells[phones]
	if c.at < 0 {
		return c.home.ReadPhone(cell)
	}
	said := c.placeOf(row.Cells[c.at])
	atHome, homeFault := c.home.ReadPhone(cell)
	if said.region == c.home || cell == "" || phone.HasCountryCode(cell) {
		return atHome, homeFault
	}
	abroad, fault := phone.Number(""), errNoCountry.New(row.Cells[c.at])
	if said.region != "" {
		abroad, fault = said.region.readOwnPhone(cell)
	}
	switch {
	case abroad != "" && abroad == atHome: // Canada beside the United States.
		return atHome, nil
	case said.sure, c.kind == ofPeople && atHome == "" && said.region != "":
		c.Abroad++
		return abroad, fault
	case abroad != "", c.kind == ofPeople && atHome != "" && overseas.MatchString(row.Cells[c.at]):
		return "", ErrWhichCountry.New(c.header, row.Cells[c.at], row.Line)
	}
	return atHome, homeFault
}

// readOwnPhone also takes a number that repeats the region's calling code, and has lost its plus to a spreadsheet.
func (r Region) readOwnPhone(cell string) (phone.Number, *problem.Problem) {
	number, fault := r.ReadPhone(cell)
	if fault != nil {
		if whole, _ := r.ReadPhone("+" + cell); whole.Region() == string(r) {
			return whole, nil
		}
	}
	return number, fault
}

// matter reports whether the column changes how any of some rows is read.
func (c *Countries) matter(rows []sheet.Row, phones int) bool {
	return slices.ContainsFunc(rows, func(row sheet.Row) bool {
		_, fault := c.ReadPhone(row, phones)
		return c.Abroad > 0 || fault != nil && fault.Is(ErrWhichCountry)
	})
}
