package imports

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/customer/store"
	"github.com/hongyan-sms/hongyan/internal/field"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/sheet"
)

var (
	errTypeFixed = problem.Define(problem.Invalid, "attribute_type_differs",
		"the attribute %q is already %s; change its type before importing", "属性 %q 已是%s类型，请先修改其类型再导入")
	errRehearsed = errors.New("a dry run defines nothing")
)

// plan settles each column's type, and then makes the job's first change: the new attributes, stored together with the
// layout. Whatever can refuse the file as a whole comes before that commit.
func (r *run) plan(ctx context.Context, table *sheet.Table, survey *sheet.Survey) error {
	if err := r.checkReplacement(); err != nil {
		return err
	}
	known, err := r.directory.Attributes(ctx, r.job.Merchant)
	if err != nil {
		return err
	}
	if err := r.planOwnColumns(survey, known); err != nil {
		return err
	}
	layout := &store.ImportLayout{Encoding: table.Encoding, Sheet: table.Sheet}
	for at := range r.columns {
		if err := r.settleColumn(at, survey, known); err != nil {
			return err
		}
		c := r.columns[at]
		if c.isAttribute {
			r.attributes = append(r.attributes, directory.Attribute{Name: c.field, Type: c.kind})
		}
		layout.Columns = append(layout.Columns, c.layout())
	}
	if r.job.Layout == nil {
		r.progress.Rejected, r.progress.Skipped = r.unplaced, table.Skipped
	}
	return r.begin(ctx, layout)
}

func (r *run) settleColumn(at int, survey *sheet.Survey, known []directory.Attribute) error {
	c := &r.columns[at]
	c.keepAttribute(known)
	err := r.chooseType(c, at, survey, known)
	switch {
	case err != nil:
	case c.kind == field.Number:
		c.mark, err = survey.DecimalMark(at)
	case c.kind == field.Date, c.field == consentAt:
		c.order, err = survey.DateOrder(at)
	}
	return err
}

func indexOfAttribute(known []directory.Attribute, name string) int {
	return slices.IndexFunc(known, func(a directory.Attribute) bool { return field.Key(a.Name) == field.Key(name) })
}

func (r *run) chooseType(c *column, at int, survey *sheet.Survey, known []directory.Attribute) error {
	if !c.isAttribute {
		c.kind = ""
		return nil
	}
	existing := indexOfAttribute(known, c.field)
	switch earlier := r.job.Layout; {
	case earlier != nil && at < len(earlier.Columns): // The counts so far were made with these types.
		c.kind, c.note = earlier.Columns[at].Type, earlier.Columns[at].Note
	case existing >= 0 && cmp.Or(c.kind, known[existing].Type) != known[existing].Type:
		return errTypeFixed.New(known[existing].Name, known[existing].Type.Noun()).At("type")
	case existing >= 0:
		c.kind = known[existing].Type
	case c.kind == "":
		if err := survey.CheckSerials(at); err != nil {
			return err
		}
		c.kind, c.note = survey.Type(at)
	}
	if c.kind == "" { // An empty column would fix a type that no value has shown.
		c.field, c.isAttribute = "", false
	}
	return nil
}

func (r *run) begin(ctx context.Context, layout *store.ImportLayout) error {
	var defined []directory.Attribute
	define := func(tx *db.Tx) (err error) {
		defined, err = r.directory.Define(ctx, tx, r.job.Merchant, r.attributes)
		return err
	}
	if r.job.Options.DryRun { // It meets the same limits, and is rolled back.
		if err := r.db.Write(ctx, func(tx *db.Tx) error { return cmp.Or(define(tx), errRehearsed) }); !errors.Is(err, errRehearsed) {
			return err
		}
	}
	err := r.commit(ctx, func(tx *db.Tx, _ *store.ImportProgress) error {
		if !r.job.Options.DryRun {
			if err := define(tx); err != nil {
				return err
			}
		}
		return r.claim.Begin(ctx, tx, layout, r.rowsRead.Load())
	})
	for i, attribute := range defined {
		attribute.Type = r.attributes[i].Type // If the merchant has changed it meanwhile, the directory refuses the rows.
		r.attributes[i] = attribute
	}
	return err
}

// commit runs work and stores the progress that it made in one transaction, which fails if the job has been lost.
func (r *run) commit(ctx context.Context, work func(*db.Tx, *store.ImportProgress) error) error {
	var progress store.ImportProgress
	err := r.db.Write(ctx, func(tx *db.Tx) error {
		progress = r.progress
		if err := work(tx, &progress); err != nil {
			return err
		}
		return r.claim.Advance(ctx, tx, progress)
	})
	if err == nil {
		r.progress = progress
	}
	return err
}
