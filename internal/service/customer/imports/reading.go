package imports

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

var (
	errPair  = problem.Define(problem.Invalid, "invalid_pair", "%.60q does not name a column after a colon", "%.60q 须在冒号后写明列名")
	errTwice = problem.Define(problem.Invalid, "given_twice", "%.60q is given twice", "%.60q 重复出现")
	errType  = problem.Define(problem.Invalid, "invalid_type", "%.60q is not text, number or date", "%.60q 不是 text、number 或 date")
)

// reading parses the request's options for reading the file. A value of map with several colons is returned unsplit in
// pairs, because only the file's headers show where to split it.
func (r Request) reading() (reading Reading, pairs []string, err error) {
	reading = Reading{
		Map: map[string]string{}, Types: map[string]field.Type{}, Ignore: r.Ignore,
		Encoding: r.Encoding, Sheet: r.Sheet, DateOrder: r.DateOrder, DecimalMark: r.DecimalMark,
	}
	for _, pair := range r.Map {
		name, header, found := strings.Cut(pair, ":")
		switch _, repeated := reading.Map[name]; {
		case !found:
			return reading, nil, errPair.New(pair).At("map").WithHint("give FIELD:HEADER")
		case strings.Contains(header, ":"):
			pairs = append(pairs, pair)
		case repeated:
			return reading, nil, errTwice.New(name).At("map")
		default:
			reading.Map[name] = header
		}
	}
	for _, pair := range r.Types {
		kind, header, found := strings.Cut(pair, ":")
		if !found {
			return reading, nil, errPair.New(pair).At("type").WithHint("give TYPE:HEADER")
		}
		reading.Types[header] = field.Type(kind)
	}
	return reading, pairs, nil
}

// resolvePairs adds pairs to a reading. It splits each at the first colon that is followed by one of the file's headers.
func resolvePairs(reading Reading, pairs []string, all columns) (Reading, error) {
	split := Reading{Map: map[string]string{}}
	for _, pair := range pairs {
		headers := possibleHeaders(pair)
		header := headers[max(0, slices.IndexFunc(headers, func(h string) bool { return all.indexOfHeader(h) >= 0 }))]
		name := strings.TrimSuffix(pair, ":"+header)
		if _, repeated := split.Map[name]; repeated {
			return reading, errTwice.New(name).At("map")
		}
		split.Map[name] = header
	}
	return overlay(split, reading), validateReading(split, "type")
}

// possibleHeaders returns what follows each colon, the longest first.
func possibleHeaders(pair string) (endings []string) {
	for at, character := range pair {
		if character == ':' {
			endings = append(endings, pair[at+1:])
		}
	}
	return endings
}

// overlay merges two readings. Top wins, and below applies to the fields and columns that top does not mention.
func overlay(top, below Reading) Reading {
	both := Reading{
		Map: map[string]string{}, Types: map[string]field.Type{}, Ignore: slices.Clone(top.Ignore),
		Encoding: cmp.Or(top.Encoding, below.Encoding), Sheet: cmp.Or(top.Sheet, below.Sheet),
		DateOrder: cmp.Or(top.DateOrder, below.DateOrder), DecimalMark: cmp.Or(top.DecimalMark, below.DecimalMark),
	}
	fields := slices.Collect(maps.Keys(top.Map))
	for name, header := range below.Map {
		if indexOfName(fields, name) < 0 && !namesColumn(top, header) {
			both.Map[name] = header
		}
	}
	for _, header := range below.Ignore {
		if !namesColumn(top, header) {
			both.Ignore = append(both.Ignore, header)
		}
	}
	for header, kind := range below.Types {
		if !hasType(top, header) {
			both.Types[header] = kind
		}
	}
	maps.Copy(both.Map, top.Map)
	maps.Copy(both.Types, top.Types)
	return both
}

// validateReading checks a reading. typesInput is the name of the types in the caller's input, for a problem to point at.
func validateReading(reading Reading, typesInput string) error {
	var fields, headers []string
	for name, header := range reading.Map {
		if fault := directory.CheckAttributeName(name); fault != nil && !directory.IsImportField(name) {
			return fault.At("map")
		}
		if indexOfName(fields, name) >= 0 {
			return errTwice.New(name).At("map")
		}
		if indexOfName(headers, header) >= 0 || indexOfName(reading.Ignore, header) >= 0 {
			return errTwice.New(header).At("map")
		}
		fields, headers = append(fields, name), append(headers, header)
	}
	for _, kind := range reading.Types {
		if kind != field.Text && kind != field.Number && kind != field.Date {
			return errType.New(kind).At(typesInput)
		}
	}
	return sheet.CheckEncoding(reading.Encoding)
}
