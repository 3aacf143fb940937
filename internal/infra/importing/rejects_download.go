package importing

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// maxPageBytes ends a page of very long rows early.
const maxPageBytes = 4 << 20

var (
	errNotDone = problem.Define(problem.Conflict, "import_not_done",
		"only an import that is done has its rejected rows; this one is %s", "导入完成后才能下载被拒绝的行；当前状态为 %s")
	errRejectsExpired = problem.Define(problem.NotFound, "rejects_expired",
		"rejected rows are deleted after %d days, as they hold personal data", "被拒绝的行含有个人信息，已在 %d 天后删除")
)

// Rejects returns a function that writes a job's rejected rows as CSV, in the order of the file. The caller must call
// that function, because it closes the stored file.
func (i *Importer[J]) Rejects(ctx context.Context, merchant ident.Merchant, id ident.ID, language problem.Language) (func(io.Writer) error, error) {
	rows, headers, err := i.openRejects(ctx, merchant, id)
	if err != nil {
		return nil, err
	}
	return func(out io.Writer) error { return rows.writeCSV(ctx, out, headers, language) }, nil
}

// RejectedRows returns a page of a job's rejected rows, in the order of the file.
func (i *Importer[J]) RejectedRows(ctx context.Context, merchant ident.Merchant, id ident.ID, request page.Request) (page.Of[sheet.RejectedRow], error) {
	rows, _, err := i.openRejects(ctx, merchant, id)
	if err != nil {
		return page.Of[sheet.RejectedRow]{}, err
	}
	return rows.page(ctx, request)
}

func (i *Importer[J]) openRejects(ctx context.Context, merchant ident.Merchant, id ident.ID) (rows storedRejects, headers []string, err error) {
	job, err := i.Get(ctx, merchant, id)
	if err != nil {
		return rows, nil, err
	}
	info := i.kind.Rejects(job)
	if !info.Available {
		return rows, nil, errNotDone.New(problem.State(i.kind.Shared(&job).State))
	}
	if info.Count == 0 {
		return rows, info.Headers, nil
	}
	files := i.pipeline.Files
	file, err := files.Open(ctx, files.RejectsKey(merchant, id))
	if errors.Is(err, blob.ErrNotFound) {
		return rows, nil, errRejectsExpired.New(int(RejectsTTL / (24 * time.Hour)))
	}
	return storedRejects{file}, info.Headers, err
}

func (s storedRejects) writeCSV(ctx context.Context, out io.Writer, headers []string, language problem.Language) error {
	defer s.close()
	table, err := sheet.NewCSV(out, slices.Concat(sheet.RejectHeaders, headers))
	if err != nil {
		return err
	}
	err = s.each(ctx, func(row sheet.RejectedRow) error {
		cells := []any{row.Line, row.Reason.Code, row.Reason.Detail(language)}
		for _, cell := range row.Cells {
			cells = append(cells, cell)
		}
		return table.Write(cells...)
	})
	if err != nil {
		return err
	}
	return table.Close()
}

func (s storedRejects) page(ctx context.Context, request page.Request) (page.Of[sheet.RejectedRow], error) {
	defer s.close()
	after, err := page.After(request, 0)
	if err != nil {
		return page.Of[sheet.RejectedRow]{}, err
	}
	var found []sheet.RejectedRow
	wanted := request.FetchLimit()
	bytes := 0
	err = s.each(ctx, func(row sheet.RejectedRow) error {
		if row.Line <= after {
			return nil
		}
		if bytes > maxPageBytes { // The page is full, so this row is only counted.
			row.Cells = nil
			request = request.AtMost(len(found))
		}
		for _, cell := range row.Cells {
			bytes += len(cell)
		}
		found = append(found, row)
		if len(found) == wanted {
			return errStop
		}
		return nil
	})
	if err != nil {
		return page.Of[sheet.RejectedRow]{}, err
	}
	return page.Cut(request, found, func(row sheet.RejectedRow) int { return row.Line }), nil
}
