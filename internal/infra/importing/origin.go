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

// NoOrigin is the value of RejectsOf that keeps a file from being treated as the corrected rejects of any import.
const NoOrigin = "none"

const (
	// maxImportsCompared is how many of the latest imports are searched for the origin of corrected rejects.
	maxImportsCompared = 200
	// maxImportsNamed is how many candidates a problem lists.
	maxImportsNamed = 5
)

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

// findOrigin returns the import whose corrected rejects a file is, or the zero value if there is none.
func (h History[ByHeaders, ForRejects]) findOrigin(ctx context.Context, q db.Querier, job Job, options HistoryOptions, names []string, table *sheet.Table,
) (none store.Answers, err error) {
	reasons := ReasonColumns(names)
	switch {
	case options.RejectsOf == NoOrigin, options.RejectsOf == "" && reasons == 0:
		return none, nil
	case reasons == 0:
		return none, errNotRejects.New().At("rejects_of")
	case options.RejectsOf != "":
		named, err := h.table.Get(ctx, q, job.Merchant, job.Kind, ident.Parse(options.RejectsOf))
		return named, db.OrElse(err, errOriginNotFound.New().At("rejects_of"))
	}
	latest, err := h.table.ListWithRejects(ctx, q, job.Merchant, job.Kind, maxImportsCompared)
	if err != nil {
		return none, fmt.Errorf("list imports with rejects: %w", err)
	}
	rows, err := readCorrectedRows(table)
	if err != nil {
		return none, err
	}
	var candidates []originCandidate
	for _, earlier := range latest {
		similar, err := h.files.compareRejects(ctx, h.files.RejectsKey(job.Merchant, earlier.Import), rows)
		expired := errors.Is(err, blob.ErrNotFound)
		if err != nil && !expired {
			return none, fmt.Errorf("compare with the rejects of import %s: %w", earlier.Import, err)
		}
		sameHeaders := earlier.HeadersDigest == headersDigest(names)
		inconclusive := expired || similar.sameLine > 0 || len(rows.byLine) == 0 || rows.truncated
		if similar.matched > 0 || sameHeaders && inconclusive {
			candidates = append(candidates, originCandidate{earlier, similar, sameHeaders})
		}
	}
	return chooseOrigin(candidates, rows)
}

// originCandidate is an import that may have rejected some of the rows.
type originCandidate struct {
	store.Answers
	similarity
	sameHeaders bool
}

// chooseOrigin accepts an import only if it rejected every row, and no row matches another import's rejects better.
// Otherwise it returns a problem that asks the user to choose.
func chooseOrigin(candidates []originCandidate, rows *correctedRows) (none store.Answers, err error) {
	if len(candidates) == 0 {
		return none, nil
	}
	slices.SortStableFunc(candidates, func(a, b originCandidate) int { return b.totalScore - a.totalScore })
	if rows.truncated {
		return none, withChoices(ambiguousOrigin(candidates), candidates)
	}
	fullMatches := slices.DeleteFunc(slices.Clone(candidates), func(c originCandidate) bool {
		return !c.sameHeaders || c.matched == 0 || rows.firstUnmatchedLine(c.similarity) != 0
	})
	if len(fullMatches) > 0 {
		best := fullMatches[0]
		hasOtherOptions := func(c originCandidate) bool { return c.ByHeaders != best.ByHeaders || c.ForRejects != best.ForRejects }
		if slices.ContainsFunc(fullMatches, hasOtherOptions) {
			return none, withChoices(ambiguousOrigin(fullMatches), fullMatches)
		}
		return best.Answers, nil
	}
	if line := rows.firstUnmatchedLine(candidates[0].similarity); candidates[0].matched > 0 && line != 0 {
		return none, withChoices(errMixedRejects.New(line), candidates)
	}
	return none, withChoices(ambiguousOrigin(candidates), candidates)
}

func ambiguousOrigin(candidates []originCandidate) *problem.Problem {
	var files []string
	for _, c := range candidates[:min(len(candidates), maxImportsNamed)] {
		if name := fmt.Sprintf("%.40s", c.Filename); name != "" && !slices.Contains(files, name) {
			files = append(files, name)
		}
	}
	if files == nil {
		return errAmbiguousOriginUnnamed.New()
	}
	return errAmbiguousOrigin.New(strings.Join(files, ", "))
}

func withChoices(question *problem.Problem, candidates []originCandidate) error {
	var ids []string
	for _, c := range candidates[:min(len(candidates), maxImportsNamed)] {
		ids = append(ids, c.Import.String())
	}
	return question.At("rejects_of").WithHint("give %s or %s", strings.Join(ids, ", "), NoOrigin)
}
