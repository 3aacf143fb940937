package importing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing/store"
	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/sheet"
)

// NoOrigin is the RejectsOf of a file that is to take nothing as mended rejects.
const NoOrigin = "none"

const (
	// The first rows of mended rejects are compared with those of the last imports.
	rowsCompared, importsCompared = 50, 200
	importsNamed                  = 5
)

var (
	errWhoseRejects = problem.Define(problem.Invalid, "rejects_origin_ambiguous",
		"these are mended rejects, and may be those of %s; say which import they are from",
		"这是修改后的未导入行，可能来自 %s；请指明它们来自哪一次导入")
	errNoOrigin = problem.Define(problem.Invalid, "rejects_origin_not_found",
		"no import of this kind that is done has that ID and rejected rows", "找不到这次已完成且有未导入行的同类导入")
	errNotRejects = problem.Define(problem.Invalid, "not_rejects",
		"the file does not begin with the line, code and reason of rejected rows", "文件不是以行号、错误代码和原因开头的未导入行")
)

// origin returns the import whose mended rejects a file is, if there is one.
func (m Memory[Said, Own]) origin(ctx context.Context, q db.Querier, job Job, asked Recollection, names []string, sample []sheet.Row,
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
	rows, headers := byFormerLine(sample), digestOf(names)
	var best, possible []store.Answers
	mostAlike := 0
	for _, candidate := range candidates {
		found, err := m.files.compareRejects(ctx, m.files.RejectsKey(job.Merchant, candidate.Import), rows)
		sameHeaders, expired := candidate.Headers == headers, errors.Is(err, blob.ErrNotFound)
		switch whole := sameHeaders && found.same > 0 && found.same == len(rows); {
		case err != nil && !expired:
			return none, err
		case whole && found.alike > mostAlike:
			best, mostAlike = []store.Answers{candidate}, found.alike
		case whole && found.alike == mostAlike:
			best = append(best, candidate)
		case found.same > 0, sameHeaders && (expired || found.atSameLine > 0 || len(rows) == 0):
			possible = append(possible, candidate)
		}
	}
	differs := func(other store.Answers) bool { return other.Said != best[0].Said || other.Own != best[0].Own }
	switch {
	case best != nil && slices.ContainsFunc(best, differs):
		return none, askWhose(best)
	case best != nil:
		return best[0], nil
	case possible != nil:
		return none, askWhose(possible)
	}
	return none, nil
}

func askWhose(candidates []store.Answers) error {
	var files, ids []string
	for _, c := range candidates[:min(len(candidates), importsNamed)] {
		files = append(files, strings.TrimSpace(fmt.Sprintf("%.40s (%s)", c.Filename, c.Import.Time().UTC().Format("2006-01-02 15:04 MST"))))
		ids = append(ids, c.Import.String())
	}
	return errWhoseRejects.New(strings.Join(files, ", ")).At("rejects_of").WithHint("give %s or %s", strings.Join(ids, ", "), NoOrigin)
}

// byFormerLine returns the cells of the first rows by the line at which they were rejected. One that was added has none.
func byFormerLine(sample []sheet.Row) map[int][]string {
	rows := map[int][]string{}
	for _, row := range sample {
		if line, err := strconv.Atoi(strings.TrimSuffix(row.Cells[0], ".0")); err == nil {
			rows[line] = row.Cells
		}
	}
	lines := slices.Sorted(maps.Keys(rows))
	for _, line := range lines[min(len(lines), rowsCompared):] {
		delete(rows, line)
	}
	return rows
}

// likeness compares mended rows with an import's rejects.
type likeness struct {
	// atSameLine counts the rows that it rejected at that line with that code, and same those that still look like them.
	atSameLine, same int
	// alike counts their reasons and cells that are unchanged.
	alike int
}

func (f Files) compareRejects(ctx context.Context, key string, mended map[int][]string) (found likeness, err error) {
	last := slices.Max(append(slices.Collect(maps.Keys(mended)), 0))
	passed := errors.New("past the last row")
	err = f.eachRejected(ctx, key, func(stored sheet.RejectedRow) error {
		if stored.Line > last {
			return passed
		}
		if cells, listed := mended[stored.Line]; listed {
			found.add(stored, cells)
		}
		return nil
	})
	if errors.Is(err, passed) {
		err = nil
	}
	return found, err
}

func (l *likeness) add(stored sheet.RejectedRow, cells []string) {
	code, reason, own := cells[1], cells[2], cells[len(RejectHeaders):]
	erased := stored.Reason.Is(errRowErased) || stored.Reason.Is(errRowCleared)
	if !erased && cmp.Or(code, stored.Reason.Code) != stored.Reason.Code {
		return
	}
	l.atSameLine++
	filled, kept := 0, 0
	for _, cell := range stored.Cells {
		if cell != "" {
			filled++
		}
		if cell != "" && slices.Contains(own, cell) {
			kept++
		}
	}
	if !erased && (kept > 0 || filled <= 1) { // A row of one cell keeps nothing once it is mended.
		l.same, l.alike = l.same+1, l.alike+kept
	}
	if reason == stored.Reason.Detail(problem.English) || reason == stored.Reason.Detail(problem.Chinese) {
		l.alike++
	}
}
