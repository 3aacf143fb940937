package imports

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/customer/store"
	"github.com/hongyan-sms/hongyan/internal/field"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/sheet"
)

var (
	errPair      = problem.Define(problem.Invalid, "invalid_pair", "%.60q does not name a column after a colon", "%.60q 须在冒号后写明列名")
	errTwice     = problem.Define(problem.Invalid, "given_twice", "%.60q is given twice", "%.60q 重复出现")
	errType      = problem.Define(problem.Invalid, "invalid_type", "%.60q is not text, number or date", "%.60q 不是 text、number 或 date")
	errNeedsTag  = problem.Define(problem.Invalid, "tag_required", "choose the tag to replace", "请指定要替换的标签")
	errConsentAt = problem.Define(problem.Invalid, "invalid_consent_time",
		"%.40q is not a date such as 2026-05-01, with or without a time", "%.40q 不是有效的日期（如 2026-05-01，可带时间）")
)

// Request is what is asked of one import.
type Request struct {
	Filename      string   `query:"filename" doc:"A name to list the import under. A multipart upload brings its own."`
	DryRun        bool     `query:"dry_run" doc:"Report, and store nothing."`
	Tag           string   `query:"tag" doc:"Give every imported customer this tag."`
	ReplaceTag    bool     `query:"replace_tag" doc:"Also take the tag from everyone who is not in the file."`
	Confirm       bool     `query:"confirm" doc:"Go ahead although a snapshot, or replace_tag, would be refused as unsafe."`
	KeepRows      bool     `query:"keep_rows" doc:"Keep the rows for 6 hours, even in a dry run, for a campaign to go to."`
	FillBlanks    bool     `query:"fill_blanks" doc:"Keep the names and values that customers already have."`
	ConsentSource string   `query:"consent_source" doc:"How they agreed to marketing. It is for those whose consent is unrecorded."`
	ConsentAt     string   `query:"consent_at" doc:"When they did, as a date or a time."`
	Mapping       string   `query:"mapping" maxLength:"100" doc:"The name or ID of a saved mapping. The options below override it."`
	Map           []string `query:"map,explode" maxItems:"200" doc:"FIELD:HEADER, such as phone:Mobile or due_date:Due."`
	Types         []string `query:"type,explode" maxItems:"200" doc:"TYPE:HEADER, which makes a new attribute text, number or date."`
	Ignore        []string `query:"ignore,explode" maxItems:"200" doc:"The header of a column to leave out."`
	Encoding      string   `query:"encoding" maxLength:"40" doc:"Such as utf-8, gbk, big5 or windows-1252."`
	Sheet         string   `query:"sheet" maxLength:"100" doc:"The name of the workbook's sheet."`
	DateOrder     string   `query:"date_order" enum:"dmy,mdy,ymd" doc:"How to read 01/02/03."`
	DecimalMark   string   `query:"decimal_mark" enum:"point,comma" doc:"How to read 1,234."`
	HiddenRows    string   `query:"hidden_rows" enum:"skip,include" doc:"What becomes of the rows that a workbook hides, as a filter does."`
	importing.Recollection
}

func (s *Imports) optionsOf(ctx context.Context, merchant store.Merchant, r Request) (o store.ImportOptions, err error) {
	o = store.ImportOptions{
		DryRun: r.DryRun, KeepRows: r.KeepRows, FillBlanks: r.FillBlanks, Tag: strings.TrimSpace(r.Tag), ReplaceTag: r.ReplaceTag, Confirm: r.Confirm,
		FileEncoding: merchant.Encoding(), HiddenRows: r.HiddenRows, Recollection: r.Recollection,
	}
	if fault := directory.CheckTag(r.Tag); r.Tag != "" && fault != nil {
		return o, fault.At("tag")
	}
	if r.ReplaceTag && r.Tag == "" {
		return o, errNeedsTag.New().At("tag")
	}
	if o.Consent, err = r.consent(merchant, s.clock()); err != nil {
		return o, err
	}
	var saved Mapping
	if r.Mapping != "" {
		if saved, err = s.findMapping(ctx, merchant.ID, r.Mapping); err != nil {
			return o, problem.In("mapping", err)
		}
	}
	if o.ImportReading, err = r.reading(saved.ImportReading); err != nil {
		return o, err
	}
	return o, checkReading(o.ImportReading, "type")
}

func (r Request) consent(merchant store.Merchant, now time.Time) (directory.Consent, error) {
	consent := directory.Consent{Source: strings.TrimSpace(r.ConsentSource)}
	if r.ConsentAt != "" {
		zone, err := time.LoadLocation(merchant.Timezone)
		if err != nil {
			return consent, err
		}
		at, ok := sheet.Time(r.ConsentAt, sheet.YearFirst, zone)
		if !ok || strings.IndexByte(r.ConsentAt, '-') != len("2026") {
			return consent, errConsentAt.New(r.ConsentAt).At("consent_at")
		}
		consent.At = at.UTC()
	}
	if fault := checkConsent(consent, now); fault != nil {
		return consent, fault
	}
	return consent, nil
}

// checkConsent names the field at fault as an import spells it.
func checkConsent(consent directory.Consent, now time.Time) *problem.Problem {
	if fault := directory.CheckConsent(consent, now); fault != nil {
		return fault.At(strings.ReplaceAll(fault.Field, ".", "_"))
	}
	return nil
}

// reading lays the request over a saved reading, which keeps what it says of other fields and other columns.
func (r Request) reading(saved Reading) (Reading, error) {
	reading := Reading{
		Map: map[string]string{}, Types: map[string]field.Type{}, Ignore: r.Ignore,
		Encoding: cmp.Or(r.Encoding, saved.Encoding), Sheet: cmp.Or(r.Sheet, saved.Sheet),
		DateOrder: cmp.Or(r.DateOrder, saved.DateOrder), DecimalMark: cmp.Or(r.DecimalMark, saved.DecimalMark),
	}
	for _, pair := range r.Map {
		name, header, found := strings.Cut(pair, ":")
		if !found {
			return reading, errPair.New(pair).At("map").WithHint("give FIELD:HEADER")
		} else if _, repeated := reading.Map[name]; repeated {
			return reading, errTwice.New(name).At("map")
		}
		reading.Map[name] = header
	}
	for _, pair := range r.Types {
		kind, header, found := strings.Cut(pair, ":")
		if !found {
			return reading, errPair.New(pair).At("type").WithHint("give TYPE:HEADER")
		}
		reading.Types[header] = field.Type(kind)
	}
	fields, headers := slices.Collect(maps.Keys(reading.Map)), slices.AppendSeq(slices.Clone(r.Ignore), maps.Values(reading.Map))
	typed := slices.Collect(maps.Keys(reading.Types))
	for name, header := range saved.Map {
		if indexOfName(fields, name) < 0 && indexOfName(headers, header) < 0 {
			reading.Map[name] = header
		}
	}
	for _, header := range saved.Ignore {
		if indexOfName(headers, header) < 0 {
			reading.Ignore = append(reading.Ignore, header)
		}
	}
	for header, kind := range saved.Types {
		if indexOfName(typed, header) < 0 {
			reading.Types[header] = kind
		}
	}
	return reading, nil
}

// checkReading takes the name that the types go by in the caller's input.
func checkReading(reading Reading, typesInput string) error {
	var fields, headers []string
	for name, header := range reading.Map {
		if fault := directory.CheckAttributeName(name); fault != nil && !slices.Contains(allFields, field.Key(name)) {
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

func indexOfName(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return field.Key(other) == field.Key(name) })
}
