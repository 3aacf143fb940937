package roster

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// countryHeaderKind classifies a header by how likely its column is to give the phones' countries, the likeliest first.
type countryHeaderKind int

const (
	phoneCountryHeader countryHeaderKind = iota
	// areaCodeHeader may hold the code of a country or of a city.
	areaCodeHeader
	// residenceHeader says where people are, which their phones need not be.
	residenceHeader
	unknownHeader
	unrelatedHeader
)

var (
	codeHeaders = regexp.MustCompile(`^(?:phone|mobile|tel|sms|手机号?|电话)?(?:` +
		`country(?:region)?(?:calling|dial(?:l?ing)?|phone)?(?:code|prefix)|(?:international)?(?:calling|dial(?:l?ing)?)(?:code|prefix)|(?:idd|isd)(?:code)?|` +
		`(?:国家|国际|国别)(?:或?地区)?(?:电话|长途)?(?:代码|代号|编码|区号|区码|冠码|码)|国码|ländervorwahl|landesvorwahl)$|` +
		`^(?:phone|mobile|sms)country$|^手机号?(?:所属)?国家$`)
	areaHeaders    = regexp.MustCompile(`^(?:phone|mobile|tel|手机号?|电话)?(?:areacode|区号|区码|vorwahl)$|^(?:phone|mobile|手机号?|电话)(?:prefix|code|前缀)$`)
	countryHeaders = regexp.MustCompile(`^(?:address|home|所在|所属|居住)?(?:country(?:or)?(?:region|name)?(?:code)?|(?:国家|国别)(?:或?地区|名称|代码)?|land|pays|país|pais)$`)
	// Under these, a few countries may stand among cities and provinces.
	placeHeaders = regexp.MustCompile(`^(?:(?:所在|所属)?(?:地区|地區|区域)|所在地|region|location)$`)
	// The values of these may look like countries, as the states CA and DE and the languages DE and FR do.
	unrelatedHeaders = regexp.MustCompile(`state|province|lang|locale|name|initial|dept|department|grade|destination|origin|` +
		`省|州|语言|語言|姓名|昵称|等级|产地|產地|目的|线路|意向`)
	traditional = strings.NewReplacer("國", "国", "際", "际", "區", "区", "/", "")
)

func countryHeaderOf(header string) countryHeaderKind {
	party, plain := partyOf(header)
	plain = traditional.Replace(normalize(plain))
	switch {
	case header == "":
		return unrelatedHeader
	case party != noParty && countryHeaders.MatchString(plain): // Shipping Country Code is that of an address.
		return residenceHeader
	case codeHeaders.MatchString(plain):
		return phoneCountryHeader
	case areaHeaders.MatchString(plain):
		return areaCodeHeader
	case countryHeaders.MatchString(plain):
		return residenceHeader
	case unrelatedHeaders.MatchString(plain):
		return unrelatedHeader
	}
	return unknownHeader
}

// IsCountryCodeHeader reports whether a header, such as 国际区号, is surely that of the phones' countries.
func IsCountryCodeHeader(header string) bool { return countryHeaderOf(header) == phoneCountryHeader }

// CountryColumn finds the column that is likeliest to say where the phones are from, by its header or else by its values.
// It returns -1 if there is none. The headers of columns that have another use must be empty.
func (r Region) CountryColumn(headers Headers, sample []sheet.Row, phones int) int {
	type candidate struct{ at, rank int }
	var candidates []candidate
	for at, header := range headers {
		kind := countryHeaderOf(header)
		if at == phones || kind == unrelatedHeader {
			continue
		}
		if kind == unknownHeader && !placeHeaders.MatchString(Plain(header)) && !holdsCountries(sample, at) && !r.holdsBareCodes(header, sample, at, phones) {
			continue
		}
		rank := int(kind)
		if !r.Countries(headers, at, false, sample).affectsAny(sample, phones) { // An empty column must not hide one that is filled.
			rank += int(unrelatedHeader)
		}
		candidates = append(candidates, candidate{at, rank})
	}
	if candidates == nil {
		return -1
	}
	return slices.MinFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.rank, b.rank) }).at
}

// holdsCountries reports whether most of a column's values are countries. A bare 49 may as well be an age.
func holdsCountries(sample []sheet.Row, at int) bool {
	const maxValues = 50
	countries, values := 0, 0
	for _, row := range sample {
		if cell := row.Cells[at]; values < maxValues && !sheet.IsPlaceholder(cell) {
			values++
			if isCountryName(cell) || isMarkedCode(cell) {
				countries++
			}
		}
	}
	return countries > 0 && countries*2 >= values
}

// isCountryName reports whether a cell names a country. A code counts only in capitals, and NO is taken for the answer,
// not for Norway.
func isCountryName(cell string) bool {
	isWord := len(cell) <= len("DEU") && (cell != strings.ToUpper(cell) || cell == "NO")
	return !isWord && phone.RegionByName(cell) != ""
}

// isMarkedCode reports whether a cell is a calling code with its prefix, such as +49 or 0049.
func isMarkedCode(cell string) bool {
	return (phone.HasCountryCode(cell) || strings.Contains(cell, "+")) && phone.RegionByCallingCode(cell) != ""
}
