package imports

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// inherited is what a run has from an earlier import, and what it has used of that.
type inherited struct {
	store.PreviousImport
	used Remembered
	// assumed settles only what the file leaves in doubt, and shown is what the file itself proves.
	assumed, detected sheet.Notation
}

// applyHistory completes the run's options, now that the headers are known, with what was said of an earlier file.
func (r *run) applyHistory(ctx context.Context, table *sheet.Table, known []directory.Attribute) (err error) {
	options, headers, recalled := &r.job.Options, r.columns.headers(), &r.inherited
	if options.ImportReading, err = resolvePairs(options.ImportReading, options.Pairs, r.columns); err != nil {
		return err
	}
	if importing.ReasonColumns(headers) > 0 { // They are a few of the tag's members, and not all.
		options.ReplaceTag = false
	}
	if r.job.Layout != nil {
		recalled.PreviousImport = r.job.Layout.Previous
	} else if recalled.PreviousImport, err = r.history.Lookup(ctx, r.db, r.job.Job, options.HistoryOptions, headers, table); err != nil {
		return err
	}
	recalled.used = Remembered{Import: recalled.Import, Rejects: recalled.ForRejects != nil}
	recalled.assumed = sheet.Notation{DateOrder: sheet.DateOrder(recalled.ByHeaders.DateOrder), DecimalMark: sheet.DecimalMark(recalled.ByHeaders.DecimalMark)}
	said := r.columns.applicable(withCurrentNames(recalled.ByHeaders, known), known)
	if own := recalled.ForRejects; own != nil {
		recalled.applyRejectsOptions(options)
		if r.columns.indexOfHeader(own.Phone) >= 0 && !namesColumn(said, own.Phone) {
			said.Map[field.Phone] = own.Phone
		}
	}
	given := options.ImportReading
	options.ImportReading = overlay(given, said)
	for _, header := range headers[importing.ReasonColumns(headers):] {
		inherited := namesColumn(options.ImportReading, header) && !namesColumn(given, header) || hasType(said, header) && !hasType(given, header)
		if inherited && (namesColumn(recalled.ByHeaders.ImportReading, header) || hasType(said, header)) {
			recalled.used.Columns = append(recalled.used.Columns, header)
		}
	}
	return nil
}

// withCurrentNames follows the attributes that have been renamed, unless another has taken the old name.
func withCurrentNames(said store.ImportByHeaders, known []directory.Attribute) Reading {
	reading := said.ImportReading
	reading.Map = maps.Clone(said.Map)
	for name, id := range said.Attributes {
		at := slices.IndexFunc(known, func(a directory.Attribute) bool { return a.ID == id })
		if at >= 0 && indexOfAttribute(known, name) < 0 && indexOfName(slices.Collect(maps.Keys(reading.Map)), known[at].Name) < 0 {
			reading.Map[known[at].Name] = said.Map[name]
			delete(reading.Map, name)
		}
	}
	return reading
}

// applicable returns what a reading says of these columns. A type holds only while its attribute still has it, since
// whoever has retyped or deleted that has spoken later.
func (all columns) applicable(said Reading, known []directory.Attribute) Reading {
	lacks := func(header string) bool { return all.indexOfHeader(header) < 0 }
	kept := Reading{Map: map[string]string{}, Types: map[string]field.Type{}, Ignore: slices.DeleteFunc(slices.Clone(said.Ignore), lacks)}
	attributes := map[string]string{}
	for name, header := range said.Map {
		if !lacks(header) {
			kept.Map[name], attributes[field.Key(header)] = header, name
		}
	}
	for header, kind := range said.Types {
		if at := indexOfAttribute(known, cmp.Or(attributes[field.Key(header)], header)); at >= 0 && known[at].Type == kind && !lacks(header) {
			kept.Types[header] = kind
		}
	}
	return kept
}

// applyRejectsOptions gives mended rejects what their import was asked to do with its rows.
func (c *inherited) applyRejectsOptions(options *store.ImportOptions) {
	own := c.ForRejects
	c.assumed = sheet.Notation{DateOrder: cmp.Or(c.assumed.DateOrder, own.Notation.DateOrder), DecimalMark: cmp.Or(c.assumed.DecimalMark, own.Notation.DecimalMark)}
	if options.Tag == "" {
		options.Tag = own.Tag
		c.used.AddOption("tag", own.Tag)
	}
	if options.Consent == (directory.Consent{}) { // Whole, so that no source gets another's time.
		options.Consent = own.Consent
		c.used.AddOption(consentSource, own.Consent.Source)
		if !own.Consent.At.IsZero() {
			c.used.AddOption(consentAt, own.Consent.At.Format(time.RFC3339))
		}
	}
	if own.FillBlanks && !options.FillBlanks {
		options.FillBlanks = true
		c.used.AddOption("fill_blanks", "true")
	}
}

// saveHistory keeps what was said of a file that has been imported.
func (r *run) saveHistory(ctx context.Context, tx *db.Tx) error {
	options, earlier, shown := r.job.Options, r.inherited.assumed, r.inherited.detected
	said := store.ImportByHeaders{Attributes: map[string]ident.ID{}}
	said.ImportReading = Reading{
		Map: options.Map, Types: options.Types, Ignore: options.Ignore,
		DateOrder:   cmp.Or(options.DateOrder, unlessContradicted(earlier.DateOrder, shown.DateOrder)),
		DecimalMark: cmp.Or(options.DecimalMark, unlessContradicted(earlier.DecimalMark, shown.DecimalMark)),
	}
	for name := range options.Map {
		if at := indexOfAttribute(r.attributes, name); at >= 0 && !directory.IsImportField(name) {
			said.Attributes[name] = r.attributes[at].ID
		}
	}
	own := store.ImportForRejects{
		Tag: options.Tag, Consent: options.Consent, FillBlanks: options.FillBlanks,
		Phone: r.columns[r.columns.indexOfRole(field.Phone)].header, Notation: shown,
	}
	return r.history.Save(ctx, tx, r.job.Job, r.columns.headers(), r.progress.Rejected, said, own)
}

func unlessContradicted[T ~string](earlier, shown T) string {
	if shown != "" && shown != earlier {
		return ""
	}
	return string(earlier)
}

func namesColumn(reading Reading, header string) bool {
	return indexOfName(reading.Ignore, header) >= 0 || indexOfName(slices.Collect(maps.Values(reading.Map)), header) >= 0
}

func hasType(reading Reading, header string) bool {
	return indexOfName(slices.Collect(maps.Keys(reading.Types)), header) >= 0
}
