package importing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing/store"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// NoOrigin is the RejectsOf of a file that is to take nothing as mended rejects.
const NoOrigin = "none"

// Mended rejects are compared with those of the last imports.
const importsCompared, importsNamed = 200, 5

var (
	errWhoseRejects = problem.Define(problem.Invalid, "rejects_origin_ambiguous",
		"these are mended rejects, and may be those of %s; say which import they are from",
		"这是修改后的未导入行，可能来自 %s；请指明它们来自哪一次导入")
	errWhoseUnnamed = problem.Define(problem.Invalid, "rejects_origin_ambiguous",
		"these are mended rejects; say which import they are from", "这是修改后的未导入行；请指明它们来自哪一次导入")
	errMixedRejects = problem.Define(problem.Invalid, "rejects_origin_ambiguous",
		"not all of these rows were rejected by one import (see line %d); import the others by themselves, or say which import's options every row is to get",
		"这些行并非都来自同一次导入（见第 %d 行）；请将其余的行单独导入，或指明所有行都沿用哪一次导入的设置")
	errNoOrigin = problem.Define(problem.Invalid, "rejects_origin_not_found",
		"no import of this kind that is done has that ID and rejected rows", "找不到这次已完成且有未导入行的同类导入")
	errNotRejects = problem.Define(problem.Invalid, "not_rejects",
		"the file does not begin with the line, code and reason of rejected rows", "文件不是以行号、错误代码和原因开头的未导入行")
)

// origin returns the import whose mended rejects a file is, if there is one.
func (m Memory[Said, Own]) origin(ctx context.Context, q db.Querier, job Job, asked Recollection, names []string, table *sheet.Table,
) (none store.Answers, err error) {
	reasons := ReasonColumns(names)
	switch {
	case asked.RejectsOf == NoOrigin, asked.RejectsOf == "" && reasons == 0:
		return none, nil
	case reasons == 0:
		return none, errNotRejects.New().At("rejects_of")
	case asked.RejectsOf != "":
		named, err := m.table.Get(ctx, q, job.Merchant, job.Kind, ident.Parse(asked.RejectsOf))
		return named, db.OrElse(err, errNoOrigin.New().At("rejects_of"))
	}
	candidates, err := m.table.WithRejects(ctx, q, job.Merchant, job.Kind, importsCompared)
	if err != nil {
		return none, err
	}
	rows, err := readMended(table)
	if err != nil {
		return none, err
	}
	var found []suspect
	for _, candidate := range candidates {
		like, err := m.files.compareRejects(ctx, m.files.RejectsKey(job.Merchant, candidate.Import), rows)
		expired := errors.Is(err, blob.ErrNotFound)
		if err != nil && !expired {
			return none, err
		}
		sameHeaders := candidate.Headers == digestOf(names)
		if like.same > 0 || sameHeaders && (expired || like.atSameLine > 0 || len(rows.byLine) == 0 || rows.partial) {
			found = append(found, suspect{candidate, like, sameHeaders})
		}
	}
	return chooseOrigin(found, rows)
}

// suspect is an import that may have rejected some of the rows.
type suspect struct {
	store.Answers
	likeness
	sameHeaders bool
}

// chooseOrigin takes an import only if it rejected every row, and no row is more like another import's.
func chooseOrigin(found []suspect, rows *mendedRows) (none store.Answers, err error) {
	if len(found) == 0 {
		return none, nil
	}
	slices.SortStableFunc(found, func(a, b suspect) int { return b.alike - a.alike })
	best := slices.DeleteFunc(slices.Clone(found), func(s suspect) bool { return !s.sameHeaders || s.same == 0 || rows.stranger(s.likeness) != 0 })
	differs := func(other suspect) bool { return other.Said != best[0].Said || other.Own != best[0].Own }
	switch stranger := rows.stranger(found[0].likeness); {
	case rows.partial:
	case len(best) > 0 && slices.ContainsFunc(best, differs):
		found = best
	case len(best) > 0:
		return best[0].Answers, nil
	case found[0].same > 0 && stranger != 0:
		return none, withChoices(errMixedRejects.New(stranger), found)
	}
	return none, withChoices(askWhose(found), found)
}

func askWhose(found []suspect) *problem.Problem {
	var files []string
	for _, s := range found[:min(len(found), importsNamed)] {
		if name := fmt.Sprintf("%.40s", s.Filename); name != "" && !slices.Contains(files, name) {
			files = append(files, name)
		}
	}
	if files == nil {
		return errWhoseUnnamed.New()
	}
	return errWhoseRejects.New(strings.Join(files, ", "))
}

func withChoices(question *problem.Problem, found []suspect) error {
	var ids []string
	for _, s := range found[:min(len(found), importsNamed)] {
		ids = append(ids, s.Import.String())
	}
	return question.At("rejects_of").WithHint("give %s or %s", strings.Join(ids, ", "), NoOrigin)
}
