package imports

import (
	"context"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

var (
	errNeedsTag  = problem.Define(problem.Invalid, "tag_required", "choose the tag to replace", "请指定要替换的标签")
	errConsentAt = problem.Define(problem.Invalid, "invalid_consent_time",
		"%.40q is not a date such as 2026-05-01, with or without a time", "%.40q 不是有效的日期（如 2026-05-01，可带时间）")
)

// Request is the options of one import, as the API receives them.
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
	Map           []string `query:"map,explode" maxItems:"200" doc:"FIELD:HEADER, such as phone:Mobile, country_code:Country or due_date:Due."`
	Types         []string `query:"type,explode" maxItems:"200" doc:"TYPE:HEADER, which makes a new attribute text, number or date."`
	Ignore        []string `query:"ignore,explode" maxItems:"200" doc:"The header of a column to leave out."`
	Encoding      string   `query:"encoding" maxLength:"40" doc:"Such as utf-8, gbk, big5 or windows-1252."`
	Sheet         string   `query:"sheet" maxLength:"100" doc:"The name of the workbook's sheet."`
	DateOrder     string   `query:"date_order" enum:"dmy,mdy,ymd" doc:"How to read 01/02/03."`
	DecimalMark   string   `query:"decimal_mark" enum:"point,comma" doc:"How to read 1,234."`
	HiddenRows    string   `query:"hidden_rows" enum:"skip,include" doc:"What becomes of the rows that a workbook hides, as a filter does."`
	importing.HistoryOptions
}

func (s *Imports) parseOptions(ctx context.Context, merchant store.Merchant, r Request) (o store.ImportOptions, err error) {
	o = store.ImportOptions{
		DryRun: r.DryRun, KeepRows: r.KeepRows, FillBlanks: r.FillBlanks, Tag: strings.TrimSpace(r.Tag), ReplaceTag: r.ReplaceTag, Confirm: r.Confirm,
		FileEncoding: merchant.Encoding(), HiddenRows: r.HiddenRows, HistoryOptions: r.HistoryOptions,
	}
	if fault := directory.CheckTag(r.Tag); r.Tag != "" && fault != nil {
		return o, fault.At("tag")
	}
	if r.ReplaceTag && r.Tag == "" {
		return o, errNeedsTag.New().At("tag")
	}
	o.Consent, err = r.consent(merchant, s.clock())
	if err != nil {
		return o, err
	}
	var saved Mapping
	if r.Mapping != "" {
		saved, err = s.findMapping(ctx, merchant.ID, r.Mapping)
		if err != nil {
			return o, problem.In("mapping", err)
		}
	}
	given, pairs, err := r.reading()
	if err != nil {
		return o, err
	}
	o.ImportReading = overlay(given, saved.ImportReading)
	o.Pairs = pairs
	return o, validateReading(o.ImportReading, "type")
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
	if fault := validateConsent(consent, now); fault != nil {
		return consent, fault
	}
	return consent, nil
}

// validateConsent reports a problem under the import's name for the field, such as consent_at for consent.at.
func validateConsent(consent directory.Consent, now time.Time) *problem.Problem {
	if fault := directory.CheckConsent(consent, now); fault != nil {
		return fault.At(strings.ReplaceAll(fault.Field, ".", "_"))
	}
	return nil
}
