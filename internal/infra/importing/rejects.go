package importing

import (
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// Rejects collects rejected rows in any order, and gives them back in the order of the file. It must be closed.
type Rejects struct {
	// Limit is optional. Rows that are added after that many are only counted.
	Limit int

	count  int
	byLine *Sorter
}

// NewRejects returns an empty collection.
func NewRejects() *Rejects { return &Rejects{byLine: NewSorter()} }

// Add records a row, and why it was rejected.
func (r *Rejects) Add(row sheet.Row, reason *problem.Problem) error {
	r.count++
	if r.Limit > 0 && r.count > r.Limit {
		return nil
	}
	encoded, err := json.Marshal(sheet.RejectedRow{Line: row.Line, Reason: reason, Cells: row.Cells})
	if err != nil {
		return err
	}
	return r.byLine.Add(fmt.Sprintf("%010d", row.Line), encoded)
}

// Count returns how many rows were added.
func (r *Rejects) Count() int { return r.count }

// Rows returns the rows in memory, so it is for a collection that has a Limit.
func (r *Rejects) Rows() ([]sheet.RejectedRow, error) {
	var rows []sheet.RejectedRow
	err := r.byLine.Each(func(encoded []byte) error {
		rows = append(rows, sheet.RejectedRow{})
		return json.Unmarshal(encoded, &rows[len(rows)-1])
	})
	return rows, err
}

// Close discards the rows.
func (r *Rejects) Close() { r.byLine.Close() }

// saveRejects stores a job's rejected rows, as a gzipped stream of JSON objects.
func (f Files) saveRejects(ctx context.Context, merchant ident.Merchant, job ident.ID, rejects *Rejects) error {
	_, err := blob.Write(ctx, f, f.RejectsKey(merchant, job), func(out io.Writer) error {
		compressor := gzip.NewWriter(out)
		err := rejects.byLine.Each(func(encoded []byte) error {
			_, err := compressor.Write(encoded)
			return cmp.Or(err, ctx.Err())
		})
		return cmp.Or(err, compressor.Close())
	})
	return err
}

// errStop is returned by a visitor of rows that needs no more of them.
var errStop = errors.New("no more rows are needed")

// eachRejected visits the rows that are stored under a key.
func (f Files) eachRejected(ctx context.Context, key string, visit func(sheet.RejectedRow) error) error {
	file, err := f.Open(ctx, key)
	if err != nil {
		return err
	}
	defer file.Close()
	return storedRejects{file}.each(ctx, visit)
}

// storedRejects is an open file of rejected rows. The file is nil for a job that rejected none.
type storedRejects struct{ file blob.File }

func (s storedRejects) close() {
	if s.file != nil {
		_ = s.file.Close()
	}
}

// each visits the rows in the order of the imported file, until visit returns errStop or fails.
func (s storedRejects) each(ctx context.Context, visit func(sheet.RejectedRow) error) error {
	if s.file == nil {
		return nil
	}
	decompressor, err := gzip.NewReader(s.file)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(decompressor)
	for ctx.Err() == nil {
		var row sheet.RejectedRow
		err := decoder.Decode(&row)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		err = visit(row)
		if errors.Is(err, errStop) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
