package phone

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/nyaruka/phonenumbers"
	"golang.org/x/text/language"
	"golang.org/x/text/language/display"
)

var (
	// A calling code stands alone, or has a plus beside a name, as in Germany (+49) or +1-242.
	callingCode = regexp.MustCompile(`^\(?(?:00 ?)?([1-9]\d{0,2})(?:\.0)?\)?$|^\D*\+ ?0*([1-9]\d{0,2})(?:-\d{3})?\D*$`)
	notLetters  = regexp.MustCompile(`\PL+`)

	otherNames = map[string]string{
		"CN": "中国大陆 中國大陸 中国内地 大陆 大陸 内地 中华人民共和国 prc mainlandchina chinamainland",
		"HK": "香港 中国香港 中國香港 hongkong", "MO": "澳门 澳門 中国澳门 中國澳門 macau macao", "TW": "台湾 台灣 臺灣 中国台湾 中國台灣",
		"US": "america unitedstatesofamerica", "GB": "uk greatbritain britain england scotland wales", "AE": "uae 阿联酋",
		"KR": "korea republicofkorea", "NL": "holland thenetherlands", "ID": "印尼", "AU": "澳洲", "RU": "russianfederation",
	}

	regionsByName = sync.OnceValue(func() map[string]string {
		regions := map[string]string{}
		for _, dictionary := range []*display.Dictionary{
			display.German, display.French, display.Spanish, display.Italian, display.Portuguese, display.Dutch,
			display.Japanese, display.Korean, display.TraditionalChinese, display.SimplifiedChinese, display.English,
		} {
			for code := range phonenumbers.GetSupportedRegions() {
				if region, err := language.ParseRegion(code); err == nil {
					regions[lettersOf(dictionary.Regions().Name(region))] = code
					regions[lettersOf(region.ISO3())], regions[lettersOf(code)] = code, code
				}
			}
		}
		for code, names := range otherNames {
			for name := range strings.FieldsSeq(names) {
				regions[name] = code
			}
		}
		delete(regions, "")
		return regions
	})
)

func lettersOf(name string) string { return notLetters.ReplaceAllString(strings.ToLower(name), "") }

// RegionByCallingCode returns the region of a calling code such as +49, 0049 or 49, or "". If several regions share the
// code it returns the main one, in which the numbers of the others can be parsed too.
func RegionByCallingCode(input string) string {
	match := callingCode.FindStringSubmatch(normalize(input))
	if match == nil {
		return ""
	}
	code, _ := strconv.Atoi(match[1] + match[2]) // They are digits.
	if region := phonenumbers.GetRegionCodeForCountryCode(code); KnownRegion(region) {
		return region
	}
	return ""
}

// RegionByName returns the region of a name such as DE, DEU, Germany or 德国, or "".
func RegionByName(name string) string {
	if len(name) > maxInputBytes || strings.ContainsAny(name, "0123456789") {
		return ""
	}
	return regionsByName()[lettersOf(normalize(name))]
}

// HasCountryCode reports whether a number is spelled with + or 00, so that no region matters to it.
func HasCountryCode(input string) bool {
	text := strings.TrimLeft(normalize(input), "( ")
	return strings.HasPrefix(text, "+") || strings.HasPrefix(text, "00")
}
