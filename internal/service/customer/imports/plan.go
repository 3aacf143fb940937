package imports

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

var (
	errTypeFixed = problem.Define(problem.Invalid, "attribute_type_differs",
		"the attribute %q is already %s; change its type before importing", "属性 %q 已是%s类型，请先修改其类型再导入")
	errRollBack = errors.New("a dry run defines nothing")
)

// plan settles each column's type, and then makes the job's first change: the new attributes, stored together with the
// layout. Whatever can refuse the file as a whole comes before that commit.
func (r *run) plan(ctx context.Context, a *analysis) error {
	if _, ambiguity := a.finish(); ambiguity != nil {
		return ambiguity
	}
	if err := r.checkReplacement(); err != nil {
		return err
	}
	if err := r.planKeptColumns(a); err != nil {
		return err
	}
	layout := &store.ImportLayout{Encoding: a.table.Encoding, Sheet: a.table.Sheet, HiddenRows: a.table.HiddenRows, Previous: r.inherited.PreviousImport}
	for at := range r.columns {
		if err := r.resolveColumn(at, a.Survey, a.known); err != nil {
			return err
		}
		if c := &r.columns[at]; c.isAttribute() {
			r.attributes = append(r.attributes, directory.Attribute{Name: c.attribute, Type: c.kind})
		}
		layout.Columns = append(layout.Columns, a.layoutOf(at))
	}
	layout.Remembered, r.inherited.detected = r.inherited.used.OrNil(), a.Shown()
	if r.job.Layout == nil {
		r.progress.Rejected, r.progress.Skipped = r.rejectedWithoutPhone, a.table.Skipped
	}
	return r.saveLayout(ctx, layout)
}

func (r *run) resolveColumn(at int, survey *sheet.Survey, known []directory.Attribute) (err error) {
	c, earlier, assumed := &r.columns[at], r.inherited.assumed, false
	if err := r.chooseType(c, at, survey, known); err != nil {
		return err
	}
	if c.kind == field.Date || c.role == consentAt {
		if assumed, err = c.resolveDateOrder(at, survey, earlier.DateOrder, r.region); assumed {
			r.inherited.used.AddOption("date_order", string(earlier.DateOrder))
		}
	} else if c.kind == field.Number {
		if c.mark, assumed, err = survey.DecimalMarkOr(earlier.DecimalMark, at); assumed {
			r.inherited.used.AddOption("decimal_mark", string(earlier.DecimalMark))
		}
	}
	return err
}

func indexOfAttribute(known []directory.Attribute, name string) int {
	return slices.IndexFunc(known, func(a directory.Attribute) bool { return sameName(a.Name, name) })
}

func (r *run) chooseType(c *column, at int, survey *sheet.Survey, known []directory.Attribute) error {
	if !c.isAttribute() {
		c.kind = ""
		return nil
	}
	existing := indexOfAttribute(known, c.attribute)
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
		c.attribute = ""
	}
	return nil
}

func (r *run) saveLayout(ctx context.Context, layout *store.ImportLayout) error {
	var defined []directory.Attribute
	define := func(tx *db.Tx) (err error) {
		defined, err = r.directory.Define(ctx, tx, r.job.Merchant, r.attributes)
		return err
	}
	if r.job.Options.DryRun { // It meets the same limits, and is rolled back.
		if err := r.db.Write(ctx, func(tx *db.Tx) error { return cmp.Or(define(tx), errRollBack) }); !errors.Is(err, errRollBack) {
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
