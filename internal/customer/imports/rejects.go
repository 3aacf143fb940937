package imports

import (
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/sheet"
)

var (
	// rejectHeaders come before the file's own.
	rejectHeaders = []string{"line", "code", "reason"}

	errNotDone = problem.Define(problem.Conflict, "import_not_done",
		"only an import that is done has its rejected rows; this one is %s", "导入完成后才能下载被拒绝的行；当前状态为 %s")
	errRejectsExpired = problem.Define(problem.NotFound, "rejects_expired",
		"rejected rows are deleted after %d days, as they hold personal data", "被拒绝的行含有个人信息，已在 %d 天后删除")
)

// rejectedRow is stored as JSON, with its reason in every language.
type rejectedRow struct {
	Line   int              `json:"line"`
	Reason *problem.Problem `json:"reason"`
	Cells  []string         `json:"cells"`
}

func (r *run) reject(row sheet.Row, reason *problem.Problem) error {
	packed, err := json.Marshal(rejectedRow{Line: row.Line, Reason: reason, Cells: row.Cells})
	if err != nil {
		return err
	}
	return r.rejects.add(uint64(row.Line), packed) //nolint:gosec // Lines count from 1.
}

func (r *run) saveRejects(ctx context.Context) error {
	if r.progress.Rejected == 0 {
		return nil
	}
	content, feed := io.Pipe()
	var feeding sync.WaitGroup
	feeding.Go(func() {
		packer := gzip.NewWriter(feed)
		err := r.rejects.each(func(packed []byte) error {
			_, err := packer.Write(packed)
			return cmp.Or(err, ctx.Err())
		})
		feed.CloseWithError(cmp.Or(err, packer.Close()))
	})
	_, err := r.files.Put(ctx, rejectsKey(r.job), content)
	_ = content.CloseWithError(err) // It never fails.
	feeding.Wait()
	return err
}

// Download writes a file. What could be refused has been by then, so an error means that the file is incomplete.
type Download func(out io.Writer) error

// Rejects returns a job's rejected rows as a CSV, in the order of the file. The download must be run, to release it.
func (s *Imports) Rejects(ctx context.Context, merchant ident.Merchant, id ident.ID, language problem.Language) (Download, error) {
	job, err := s.Get(ctx, merchant, id)
	if err != nil {
		return nil, err
	}
	if job.State != Done {
		return nil, errNotDone.New(job.State)
	}
	headers := slices.Clone(rejectHeaders)
	for _, c := range job.Layout.Columns {
		headers = append(headers, c.Header)
	}
	var stored blob.File
	if job.Progress.Rejected > 0 {
		if stored, err = s.files.Open(ctx, rejectsKey(job)); errors.Is(err, blob.ErrNotFound) {
			return nil, errRejectsExpired.New(int(RejectsKeptFor / (24 * time.Hour)))
		} else if err != nil {
			return nil, err
		}
	}
	return func(out io.Writer) error {
		table, err := sheet.NewCSV(out, headers)
		if stored != nil {
			defer stored.Close()
			if err == nil {
				err = copyRejects(table, stored, language)
			}
		}
		if err != nil {
			return err
		}
		return table.Close()
	}, nil
}

func copyRejects(table sheet.Writer, stored io.Reader, language problem.Language) error {
	unpacked, err := gzip.NewReader(stored)
	if err != nil {
		return err
	}
	for rows := json.NewDecoder(unpacked); ; {
		var row rejectedRow
		if err := rows.Decode(&row); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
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
}
