package importing

import (
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

var (
	// RejectHeaders come before the file's own in a download of its rejected rows.
	RejectHeaders = sheet.RejectHeaders

	// ErrNotDone takes the job's state.
	ErrNotDone = problem.Define(problem.Conflict, "import_not_done",
		"only an import that is done has its rejected rows; this one is %s", "导入完成后才能下载被拒绝的行；当前状态为 %s")
	errRejectsExpired = problem.Define(problem.NotFound, "rejects_expired",
		"rejected rows are deleted after %d days, as they hold personal data", "被拒绝的行含有个人信息，已在 %d 天后删除")
)

// Rejects gathers a job's rejected rows, in any order. It must be closed.
type Rejects struct{ byLine *Sorter }

// NewRejects returns one that has none.
func NewRejects() Rejects { return Rejects{NewSorter()} }

// Add takes in a row.
func (r Rejects) Add(row sheet.Row, reason *problem.Problem) error {
	packed, err := json.Marshal(sheet.RejectedRow{Line: row.Line, Reason: reason, Cells: row.Cells})
	if err != nil {
		return err
	}
	return r.byLine.Add(fmt.Sprintf("%010d", row.Line), packed)
}

// Close forgets the rows.
func (r Rejects) Close() { r.byLine.Close() }

// SaveRejects stores a job's rejected rows.
func (f Files) SaveRejects(ctx context.Context, merchant ident.Merchant, job ident.ID, rejects Rejects) error {
	_, err := blob.Write(ctx, f, f.RejectsKey(merchant, job), func(out io.Writer) error {
		compressor := gzip.NewWriter(out)
		err := rejects.byLine.Each(func(packed []byte) error {
			_, err := compressor.Write(packed)
			return cmp.Or(err, ctx.Err())
		})
		return cmp.Or(err, compressor.Close())
	})
	return err
}

// StoredRejects is a job's rejected rows, in the order of the file. One call of either method releases it.
type StoredRejects struct{ file blob.File }

// OpenRejects takes how many rows the job rejected, since with none it has no file.
func (f Files) OpenRejects(ctx context.Context, merchant ident.Merchant, job ident.ID, count int) (rows StoredRejects, err error) {
	if count == 0 {
		return rows, nil
	}
	if rows.file, err = f.Open(ctx, f.RejectsKey(merchant, job)); errors.Is(err, blob.ErrNotFound) {
		err = errRejectsExpired.New(int(RejectsTTL / (24 * time.Hour)))
	}
	return rows, err
}

// WriteCSV writes the rows under the headers of their file.
func (s StoredRejects) WriteCSV(out io.Writer, headers []string, language problem.Language) error {
	defer s.close()
	table, err := sheet.NewCSV(out, slices.Concat(RejectHeaders, headers))
	if err != nil {
		return err
	}
	for row, err := range s.all {
		if err != nil {
			return err
		}
		cells := []any{row.Line, row.Reason.Code, row.Reason.Detail(language)}
		for _, cell := range row.Cells {
			cells = append(cells, cell)
		}
		if err := table.Write(cells...); err != nil {
			return err
		}
	}
	return table.Close()
}

// A page of very long rows ends early, after this much.
const maxPageBytes = 4 << 20

// Page returns some of the rows.
func (s StoredRejects) Page(ctx context.Context, request page.Request) (page.Of[sheet.RejectedRow], error) {
	defer s.close()
	after, err := page.After(request, 0)
	if err != nil {
		return page.Of[sheet.RejectedRow]{}, err
	}
	var found []sheet.RejectedRow
	wanted, bytes := request.Fetch(), 0
	for row, err := range s.all {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return page.Of[sheet.RejectedRow]{}, err
		}
		if row.Line <= after {
			continue
		}
		if bytes > maxPageBytes { // This row is only counted.
			row.Cells, request = nil, request.AtMost(len(found))
		}
		for _, cell := range row.Cells {
			bytes += len(cell)
		}
		found = append(found, row)
		if len(found) == wanted {
			break
		}
	}
	return page.Cut(request, found, func(row sheet.RejectedRow) int { return row.Line }), nil
}

func (s StoredRejects) all(yield func(sheet.RejectedRow, error) bool) {
	if s.file == nil {
		return
	}
	unpacked, err := gzip.NewReader(s.file)
	if err != nil {
		yield(sheet.RejectedRow{}, err)
		return
	}
	for rows := json.NewDecoder(unpacked); ; {
		var row sheet.RejectedRow
		if err := rows.Decode(&row); errors.Is(err, io.EOF) || !yield(row, err) {
			return
		}
	}
}

func (s StoredRejects) close() {
	if s.file != nil {
		_ = s.file.Close()
	}
}
