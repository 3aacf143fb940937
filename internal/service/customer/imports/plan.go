package imports

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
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

// plan decides each column's type, and then makes the job's first change: it stores the new attributes together with the
// layout. Every check that can refuse the whole file comes before that commit.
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
	layout.Remembered = r.inherited.used.OrNil()
	r.inherited.detected = a.DetectedNotation()
	if r.job.Layout == nil {
		r.progress.Rejected = r.rejectedWithoutPhone
		r.progress.Skipped = a.table.Skipped
	}
	return r.saveLayout(ctx, layout)
}

// resolveColumn decides a column's type, and its date order or decimal mark.
func (r *run) resolveColumn(at int, survey *sheet.Survey, known []directory.Attribute) error {
	c := &r.columns[at]
	if err := r.chooseType(c, at, survey, known); err != nil {
		return err
	}
	fallback := r.inherited.assumed
	switch {
	case c.kind == field.Date || c.role == consentAt:
		usedFallback, err := c.resolveDateOrder(at, survey, fallback.DateOrder, r.region)
		if usedFallback {
			r.inherited.used.AddOption("date_order", string(fallback.DateOrder))
		}
		return err
	case c.kind == field.Number:
		mark, usedFallback, err := survey.DecimalMarkOr(fallback.DecimalMark, at)
		c.mark = mark
		if usedFallback {
			r.inherited.used.AddOption("decimal_mark", string(fallback.DecimalMark))
		}
		return err
	}
	return nil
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
	case earlier != nil && at < len(earlier.Columns): // A resumed job keeps the types with which its counts were made.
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
	if c.kind == "" { // An empty column creates no attribute, because no value shows its type.
		c.attribute = ""
	}
	return nil
}

// saveLayout defines the attributes that the file fills, and stores the layout in the same transaction.
func (r *run) saveLayout(ctx context.Context, layout *store.ImportLayout) error {
	var defined []directory.Attribute
	define := func(tx *db.Tx) (err error) {
		defined, err = r.directory.Define(ctx, tx, r.job.Merchant, r.attributes)
		return err
	}
	if r.job.Options.DryRun { // A dry run must hit the same limits, so it defines the attributes and rolls back.
		if err := r.db.Write(ctx, func(tx *db.Tx) error { return cmp.Or(define(tx), errRollBack) }); !errors.Is(err, errRollBack) {
			return err
		}
	}
	err := importing.Commit(ctx, r.claim, &r.progress, func(tx *db.Tx, _ *store.ImportProgress) error {
		if !r.job.Options.DryRun {
			if err := define(tx); err != nil {
				return err
			}
		}
		return r.claim.SaveLayout(ctx, tx, layout)
	})
	if err != nil {
		return err
	}
	for i, attribute := range defined {
		attribute.Type = r.attributes[i].Type // If the merchant has changed the type meanwhile, the directory refuses the rows.
		r.attributes[i] = attribute
	}
	return nil
}
