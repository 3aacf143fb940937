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
	// ErrWhichCountry asks the user what a column means. It concerns the whole file, and does not reject the row that
	// raises it.
	ErrWhichCountry = problem.Define(problem.Invalid, "country_column_ambiguous",
		"column %.60q has %.40q on line %d, beside a number with no country code; say whether it gives the phones' countries",
		"%.60q 列的值 %.40q（第 %d 行）旁是不带国家代码的号码；请指明该列是否为手机号所属的国家或地区")
	errNoCountry = problem.Define(problem.Invalid, "phone_country_unknown",
		"%.40q is not a country or its calling code, such as DE or +49", "%.40q 不是国家或地区，也不是国际区号（如 DE、+49）")

	domestic = regexp.MustCompile(`^(?:国内|國內|境内|本国|本地|(?i:domestic|local)|0+)$`)
	overseas = regexp.MustCompile(`^(?:海外|国外|國外|境外|外国|(?i:overseas|foreign|abroad|international))$`)
	cityCode = regexp.MustCompile(`^\(?0[1-9]\d{0,3}\)?-?$`)
)

// maxCachedOrigins limits the cache of parsed cells. A column of countries has few distinct values.
const maxCachedOrigins = 1000

// Countries reads phones beside the column, if any, that says where they are from.
type Countries struct {
	// Abroad counts the numbers that the column has placed in another country.
	Abroad int

	home   Region
	at     int
	header string
	kind   countryHeaderKind
	// certain is set if the user, the header or the values show that the column gives the phones' countries.
	certain bool
	origins map[string]origin
}

// origin is the country that one cell names. Its region is empty if the country is unknown.
type origin struct {
	region  Region
	certain bool
}

// Countries returns a reader that takes the phones' countries from column at. chosen says that the user picked the
// column, and not CountryColumn. If at is -1, all numbers are read in the region r.
func (r Region) Countries(headers Headers, at int, chosen bool, sample []sheet.Row) *Countries {
	if at < 0 {
		return &Countries{home: r, at: at}
	}
	c := &Countries{home: r, at: at, header: headers[at], kind: countryHeaderOf(headers[at]), origins: map[string]origin{}}
	isCountry := func(row sheet.Row) bool {
		return isMarkedCode(row.Cells[at]) || phone.RegionByCallingCode(row.Cells[at]) == string(r)
	}
	isCity := func(row sheet.Row) bool { return cityCode.MatchString(row.Cells[at]) }
	c.certain = chosen || c.kind == phoneCountryHeader || c.kind == areaCodeHeader && slices.ContainsFunc(sample, isCountry) && !slices.ContainsFunc(sample, isCity)
	return c
}

func (c *Countries) originOf(cell string) origin {
	found, known := c.origins[cell]
	if known {
		return found
	}
	switch called := Region(phone.RegionByCallingCode(cell)); {
	case sheet.IsPlaceholder(cell), domestic.MatchString(cell), c.kind == areaCodeHeader && cityCode.MatchString(cell):
		found.region = c.home
	case c.kind == phoneCountryHeader && cityCode.MatchString(cell): // 086 and 049
		found = origin{Region(phone.RegionByCallingCode(cell[1:])), true}
	default:
		found.region = cmp.Or(called, Region(phone.RegionByName(cell)))
		found.certain = c.certain || c.kind < unknownHeader && isMarkedCode(cell)
	}
	if len(c.origins) < maxCachedOrigins {
		c.origins[cell] = found
	}
	return found
}

// ReadPhone parses a row's number. A number with its own country code keeps it. If the row names another country, and
// the column may not be about the phones, the problem is ErrWhichCountry.
func (c *Countries) ReadPhone(row sheet.Row, phones int) (phone.Number, *problem.Problem) {
	cell := row.Cells[phones]
	if c.at < 0 {
		return c.home.ReadPhone(cell)
	}
	parsed := c.originOf(row.Cells[c.at])
	atHome, homeFault := c.home.ReadPhone(cell)
	if parsed.region == c.home || cell == "" || phone.HasCountryCode(cell) {
		return atHome, homeFault
	}
	abroad, fault := phone.Number(""), errNoCountry.New(row.Cells[c.at])
	if parsed.region != "" {
		abroad, fault = parsed.region.readNationalPhone(cell)
	}
	switch {
	case abroad != "" && abroad == atHome: // Canada beside the United States.
		return atHome, nil
	case parsed.certain, c.kind == residenceHeader && atHome == "" && parsed.region != "":
		c.Abroad++
		return abroad, fault
	case abroad != "", c.kind == residenceHeader && atHome != "" && overseas.MatchString(row.Cells[c.at]):
		return "", ErrWhichCountry.New(c.header, row.Cells[c.at], row.Line)
	}
	return atHome, homeFault
}

// readNationalPhone parses a number of the region. It also accepts one that begins with the calling code but lost its plus
// in a spreadsheet, such as 4915123456789.
func (r Region) readNationalPhone(cell string) (phone.Number, *problem.Problem) {
	number, fault := r.ReadPhone(cell)
	if fault != nil {
		if whole, _ := r.ReadPhone("+" + cell); whole.Region() == string(r) {
			return whole, nil
		}
	}
	return number, fault
}

// affectsAny reports whether the column changes how any of some rows is read.
func (c *Countries) affectsAny(rows []sheet.Row, phones int) bool {
	return slices.ContainsFunc(rows, func(row sheet.Row) bool {
		_, fault := c.ReadPhone(row, phones)
		return c.Abroad > 0 || fault != nil && fault.Is(ErrWhichCountry)
	})
}
