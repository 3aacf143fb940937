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
const maxImportsCompared, maxImportsNamed = 200, 5

var (
	errAmbiguousOrigin = problem.Define(problem.Invalid, "rejects_origin_ambiguous",
		"these are mended rejects, and may be those of %s; say which import they are from",
		"这是修改后的未导入行，可能来自 %s；请指明它们来自哪一次导入")
	errAmbiguousOriginUnnamed = problem.Define(problem.Invalid, "rejects_origin_ambiguous",
		"these are mended rejects; say which import they are from", "这是修改后的未导入行；请指明它们来自哪一次导入")
	errMixedRejects = problem.Define(problem.Invalid, "rejects_origin_ambiguous",
		"not all of these rows were rejected by one import (see line %d); import the others by themselves, or say which import's options every row is to get",
		"这些行并非都来自同一次导入（见第 %d 行）；请将其余的行单独导入，或指明所有行都沿用哪一次导入的设置")
	errOriginNotFound = problem.Define(problem.Invalid, "rejects_origin_not_found",
		"no import of this kind that is done has that ID and rejected rows", "找不到这次已完成且有未导入行的同类导入")
	errNotRejects = problem.Define(problem.Invalid, "not_rejects",
		"the file does not begin with the line, code and reason of rejected rows", "文件不是以行号、错误代码和原因开头的未导入行")
)

// findOrigin returns the import whose mended rejects a file is, if there is one.
func (m History[Said, Own]) findOrigin(ctx context.Context, q db.Querier, job Job, asked HistoryOptions, names []string, table *sheet.Table,
) (none store.Answers, err error) {
	reasons := ReasonColumns(names)
	switch {
	case asked.RejectsOf == NoOrigin, asked.RejectsOf == "" && reasons == 0:
		return none, nil
	case reasons == 0:
		return none, errNotRejects.New().At("rejects_of")
	case asked.RejectsOf != "":
		named, err := m.table.Get(ctx, q, job.Merchant, job.Kind, ident.Parse(asked.RejectsOf))
		return named, db.OrElse(err, errOriginNotFound.New().At("rejects_of"))
	}
	candidates, err := m.table.ListWithRejects(ctx, q, job.Merchant, job.Kind, maxImportsCompared)
	if err != nil {
		return none, err
	}
	rows, err := readCorrectedRows(table)
	if err != nil {
		return none, err
	}
	var found []originCandidate
	for _, candidate := range candidates {
		like, err := m.files.compareRejects(ctx, m.files.RejectsKey(job.Merchant, candidate.Import), rows)
		expired := errors.Is(err, blob.ErrNotFound)
		if err != nil && !expired {
			return none, err
		}
		sameHeaders := candidate.HeadersDigest == headersDigest(names)
		if like.matched > 0 || sameHeaders && (expired || like.sameLine > 0 || len(rows.byLine) == 0 || rows.truncated) {
			found = append(found, originCandidate{candidate, like, sameHeaders})
		}
	}
	return chooseOrigin(found, rows)
}

// originCandidate is an import that may have rejected some of the rows.
type originCandidate struct {
	store.Answers
	similarity
	sameHeaders bool
}

// chooseOrigin takes an import only if it rejected every row, and no row is more like another import's.
func chooseOrigin(found []originCandidate, rows *correctedRows) (none store.Answers, err error) {
	if len(found) == 0 {
		return none, nil
	}
	slices.SortStableFunc(found, func(a, b originCandidate) int { return b.totalScore - a.totalScore })
	best := slices.DeleteFunc(slices.Clone(found), func(s originCandidate) bool {
		return !s.sameHeaders || s.matched == 0 || rows.firstUnmatchedLine(s.similarity) != 0
	})
	differs := func(other originCandidate) bool {
		return other.ByHeaders != best[0].ByHeaders || other.ForRejects != best[0].ForRejects
	}
	switch stranger := rows.firstUnmatchedLine(found[0].similarity); {
	case rows.truncated:
	case len(best) > 0 && slices.ContainsFunc(best, differs):
		found = best
	case len(best) > 0:
		return best[0].Answers, nil
	case found[0].matched > 0 && stranger != 0:
		return none, withChoices(errMixedRejects.New(stranger), found)
	}
	return none, withChoices(ambiguousOrigin(found), found)
}

func ambiguousOrigin(found []originCandidate) *problem.Problem {
	var files []string
	for _, s := range found[:min(len(found), maxImportsNamed)] {
		if name := fmt.Sprintf("%.40s", s.Filename); name != "" && !slices.Contains(files, name) {
			files = append(files, name)
		}
	}
	if files == nil {
		return errAmbiguousOriginUnnamed.New()
	}
	return errAmbiguousOrigin.New(strings.Join(files, ", "))
}

func withChoices(question *problem.Problem, found []originCandidate) error {
	var ids []string
	for _, s := range found[:min(len(found), maxImportsNamed)] {
		ids = append(ids, s.Import.String())
	}
	return question.At("rejects_of").WithHint("give %s or %s", strings.Join(ids, ", "), NoOrigin)
}
