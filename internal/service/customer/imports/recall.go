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

// recollection is what a run has from an earlier import, and what it has used of that.
type recollection struct {
	store.ImportRecalled
	used Remembered
	// earlier settles only what the file leaves in doubt, and shown is what the file itself proves.
	earlier, shown sheet.Notation
}

// recall completes the run's options, now that the headers are known, with what was said of an earlier file.
func (r *run) recall(ctx context.Context, table *sheet.Table, known []directory.Attribute) (err error) {
	options, headers, recalled := &r.job.Options, r.columns.headers(), &r.recalled
	if options.ImportReading, err = withPairs(options.ImportReading, options.Pairs, r.columns); err != nil {
		return err
	}
	if importing.ReasonColumns(headers) > 0 { // They are a few of the tag's members, and not all.
		options.ReplaceTag = false
	}
	if r.job.Layout != nil {
		recalled.ImportRecalled = r.job.Layout.Recalled
	} else if recalled.ImportRecalled, err = r.answers.Recall(ctx, r.db, r.job.Job, options.Recollection, headers, table); err != nil {
		return err
	}
	recalled.used = Remembered{Import: recalled.Import, Rejects: recalled.Own != nil}
	recalled.earlier = sheet.Notation{DateOrder: sheet.DateOrder(recalled.Said.DateOrder), DecimalMark: sheet.DecimalMark(recalled.Said.DecimalMark)}
	said := r.columns.applicable(withCurrentNames(recalled.Said, known), known)
	if own := recalled.Own; own != nil {
		recalled.takeOwn(options)
		if r.columns.withHeader(own.Phone) >= 0 && !namesColumn(said, own.Phone) {
			said.Map[field.Phone] = own.Phone
		}
	}
	given := options.ImportReading
	options.ImportReading = overlay(given, said)
	for _, header := range headers[importing.ReasonColumns(headers):] {
		inherited := namesColumn(options.ImportReading, header) && !namesColumn(given, header) || hasType(said, header) && !hasType(given, header)
		if inherited && (namesColumn(recalled.Said.ImportReading, header) || hasType(said, header)) {
			recalled.used.Columns = append(recalled.used.Columns, header)
		}
	}
	return nil
}

// withCurrentNames follows the attributes that have been renamed, unless another has taken the old name.
func withCurrentNames(said store.ImportSaid, known []directory.Attribute) Reading {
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
	lacks := func(header string) bool { return all.withHeader(header) < 0 }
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

// takeOwn gives mended rejects what their import was asked to do with its rows.
func (c *recollection) takeOwn(options *store.ImportOptions) {
	own := c.Own
	c.earlier = sheet.Notation{DateOrder: cmp.Or(c.earlier.DateOrder, own.Shown.DateOrder), DecimalMark: cmp.Or(c.earlier.DecimalMark, own.Shown.DecimalMark)}
	if options.Tag == "" {
		options.Tag = own.Tag
		c.used.Took("tag", own.Tag)
	}
	if options.Consent == (directory.Consent{}) { // Whole, so that no source gets another's time.
		options.Consent = own.Consent
		c.used.Took(consentSource, own.Consent.Source)
		if !own.Consent.At.IsZero() {
			c.used.Took(consentAt, own.Consent.At.Format(time.RFC3339))
		}
	}
	if own.FillBlanks && !options.FillBlanks {
		options.FillBlanks = true
		c.used.Took("fill_blanks", "true")
	}
}

// learn keeps what was said of a file that has been imported.
func (r *run) learn(ctx context.Context, tx *db.Tx) error {
	options, earlier, shown := r.job.Options, r.recalled.earlier, r.recalled.shown
	said := store.ImportSaid{Attributes: map[string]ident.ID{}}
	said.ImportReading = Reading{
		Map: options.Map, Types: options.Types, Ignore: options.Ignore,
		DateOrder:   cmp.Or(options.DateOrder, unlessDisproved(earlier.DateOrder, shown.DateOrder)),
		DecimalMark: cmp.Or(options.DecimalMark, unlessDisproved(earlier.DecimalMark, shown.DecimalMark)),
	}
	for name := range options.Map {
		if at := indexOfAttribute(r.attributes, name); at >= 0 && !directory.IsImportField(name) {
			said.Attributes[name] = r.attributes[at].ID
		}
	}
	own := store.ImportOwn{
		Tag: options.Tag, Consent: options.Consent, FillBlanks: options.FillBlanks,
		Phone: r.columns[r.columns.withRole(field.Phone)].header, Shown: shown,
	}
	return r.answers.Learn(ctx, tx, r.job.Job, r.columns.headers(), r.progress.Rejected, said, own)
}

func unlessDisproved[T ~string](earlier, shown T) string {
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
