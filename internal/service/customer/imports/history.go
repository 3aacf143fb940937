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

// inherited is what a run inherits from an earlier import.
type inherited struct {
	store.PreviousImport
	// used is the part that was applied, for showing to the user.
	used Remembered
	// assumed is the notation to fall back on where the file is ambiguous. detected is the one that the file itself proves.
	assumed, detected sheet.Notation
}

// applyHistory completes the run's options with those of an earlier import. It needs the file's headers.
func (r *run) applyHistory(ctx context.Context, table *sheet.Table, known []directory.Attribute) (err error) {
	options := &r.job.Options
	headers := r.columns.headers()
	options.ImportReading, err = resolvePairs(options.ImportReading, options.Pairs, r.columns)
	if err != nil {
		return err
	}
	reasons := importing.ReasonColumns(headers)
	if reasons > 0 { // Corrected rejects hold only a few of the tag's members.
		options.ReplaceTag = false
	}
	previous, err := r.previousImport(ctx, table)
	if err != nil {
		return err
	}
	byHeaders := previous.ByHeaders
	r.inherited = inherited{
		PreviousImport: previous,
		used:           Remembered{Import: previous.Import, Rejects: previous.ForRejects != nil},
		assumed:        sheet.Notation{DateOrder: sheet.DateOrder(byHeaders.DateOrder), DecimalMark: sheet.DecimalMark(byHeaders.DecimalMark)},
	}
	remembered := r.columns.applicable(withCurrentNames(byHeaders, known), known)
	if previous.ForRejects != nil {
		r.inherited.applyRejectsOptions(options)
		if header := previous.ForRejects.Phone; r.columns.indexOfHeader(header) >= 0 && !namesColumn(remembered, header) {
			remembered.Map[field.Phone] = header
		}
	}
	given := options.ImportReading
	options.ImportReading = overlay(given, remembered)
	for _, header := range headers[reasons:] {
		inheritsField := namesColumn(options.ImportReading, header) && !namesColumn(given, header)
		inheritsType := hasType(remembered, header) && !hasType(given, header)
		chosenByUser := namesColumn(byHeaders.ImportReading, header) || hasType(remembered, header)
		if (inheritsField || inheritsType) && chosenByUser {
			r.inherited.used.Columns = append(r.inherited.used.Columns, header)
		}
	}
	return nil
}

// previousImport looks in the history, unless the job is resumed and has stored what it inherited.
func (r *run) previousImport(ctx context.Context, table *sheet.Table) (store.PreviousImport, error) {
	if r.job.Layout != nil {
		return r.job.Layout.Previous, nil
	}
	return r.history.Lookup(ctx, r.db, r.job.Job, r.job.Options.HistoryOptions, r.columns.headers(), table)
}

// withCurrentNames updates the names of renamed attributes, unless another attribute has taken the old name.
func withCurrentNames(byHeaders store.ImportByHeaders, known []directory.Attribute) Reading {
	reading := byHeaders.ImportReading
	reading.Map = maps.Clone(byHeaders.Map)
	for name, id := range byHeaders.Attributes {
		at := slices.IndexFunc(known, func(a directory.Attribute) bool { return a.ID == id })
		if at >= 0 && indexOfAttribute(known, name) < 0 && indexOfName(slices.Collect(maps.Keys(reading.Map)), known[at].Name) < 0 {
			reading.Map[known[at].Name] = byHeaders.Map[name]
			delete(reading.Map, name)
		}
	}
	return reading
}

// applicable returns the part of a remembered reading that applies to these columns. A type applies only while its attribute
// still has it, because changing or deleting the attribute was the user's later decision.
func (all columns) applicable(byHeaders Reading, known []directory.Attribute) Reading {
	lacks := func(header string) bool { return all.indexOfHeader(header) < 0 }
	kept := Reading{Map: map[string]string{}, Types: map[string]field.Type{}, Ignore: slices.DeleteFunc(slices.Clone(byHeaders.Ignore), lacks)}
	attributes := map[string]string{}
	for name, header := range byHeaders.Map {
		if !lacks(header) {
			kept.Map[name] = header
			attributes[field.Key(header)] = name
		}
	}
	for header, kind := range byHeaders.Types {
		if at := indexOfAttribute(known, cmp.Or(attributes[field.Key(header)], header)); at >= 0 && known[at].Type == kind && !lacks(header) {
			kept.Types[header] = kind
		}
	}
	return kept
}

// applyRejectsOptions gives corrected rejects the tag, consent and other options of the import that rejected them.
func (i *inherited) applyRejectsOptions(options *store.ImportOptions) {
	forRejects := i.ForRejects
	i.assumed = sheet.Notation{DateOrder: cmp.Or(i.assumed.DateOrder, forRejects.Notation.DateOrder), DecimalMark: cmp.Or(i.assumed.DecimalMark, forRejects.Notation.DecimalMark)}
	if options.Tag == "" {
		options.Tag = forRejects.Tag
		i.used.AddOption("tag", forRejects.Tag)
	}
	if options.Consent == (directory.Consent{}) { // The source and the time are inherited together, or not at all.
		options.Consent = forRejects.Consent
		i.used.AddOption(consentSource, forRejects.Consent.Source)
		if !forRejects.Consent.At.IsZero() {
			i.used.AddOption(consentAt, forRejects.Consent.At.Format(time.RFC3339))
		}
	}
	if forRejects.FillBlanks && !options.FillBlanks {
		options.FillBlanks = true
		i.used.AddOption("fill_blanks", "true")
	}
}

// saveHistory records the import's options, for later files to inherit.
func (r *run) saveHistory(ctx context.Context, tx *db.Tx) error {
	options := r.job.Options
	assumed, detected := r.inherited.assumed, r.inherited.detected
	byHeaders := store.ImportByHeaders{Attributes: map[string]ident.ID{}}
	byHeaders.ImportReading = Reading{
		Map: options.Map, Types: options.Types, Ignore: options.Ignore,
		DateOrder:   cmp.Or(options.DateOrder, unlessContradicted(assumed.DateOrder, detected.DateOrder)),
		DecimalMark: cmp.Or(options.DecimalMark, unlessContradicted(assumed.DecimalMark, detected.DecimalMark)),
	}
	for name := range options.Map {
		if at := indexOfAttribute(r.attributes, name); at >= 0 && !directory.IsImportField(name) {
			byHeaders.Attributes[name] = r.attributes[at].ID
		}
	}
	forRejects := store.ImportForRejects{
		Tag: options.Tag, Consent: options.Consent, FillBlanks: options.FillBlanks,
		Phone: r.columns[r.columns.indexOfRole(field.Phone)].header, Notation: detected,
	}
	return r.history.Save(ctx, tx, r.job.Job, r.columns.headers(), r.progress.Rejected, byHeaders, forRejects)
}

// unlessContradicted returns an assumed notation, or "" if the file has proved a different one.
func unlessContradicted[T ~string](assumed, detected T) string {
	if detected != "" && detected != assumed {
		return ""
	}
	return string(assumed)
}

// namesColumn reports whether a reading maps or ignores a column.
func namesColumn(reading Reading, header string) bool {
	return indexOfName(reading.Ignore, header) >= 0 || indexOfName(slices.Collect(maps.Values(reading.Map)), header) >= 0
}

func hasType(reading Reading, header string) bool {
	return indexOfName(slices.Collect(maps.Keys(reading.Types)), header) >= 0
}
