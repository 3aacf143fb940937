package importing

import (
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// An upload is given its job, and deleted after that job's end, well within this time.
const uploadGracePeriod = time.Minute

var errRowErased = problem.Define(problem.Invalid, "erased", "this row was of a customer who has since been erased", "此行对应的客户已被删除")

var errRowCleared = problem.Define(problem.Invalid, "erased",
	"this row's number could not be read, so it was cleared when a customer was erased; see the original file",
	"此行的号码无法识别，可能属于已删除的客户，因此已被清除；请查看原文件")

// PurgeUploads deletes what crashes have left of a merchant's uploads from before an ID was made, and reports whether
// none is left. It keeps those that jobs need.
func (f Files) PurgeUploads(ctx context.Context, merchant ident.Merchant, before ident.ID, needed []ident.ID) (done bool, err error) {
	uploads, err := blob.Older(ctx, f, path.Dir(f.UploadKey(merchant, before)), before)
	for _, upload := range uploads {
		if slices.Contains(needed, upload.ID()) || time.Since(upload.Modified) < uploadGracePeriod {
			return false, err
		}
		err = errors.Join(err, f.Delete(ctx, upload.Key))
	}
	return true, err
}

// PurgeRejects blanks those of a merchant's rejected rows in which a cell names somebody, and those whose number could not
// be read, which may be anybody's. The lines stay, so that the counts hold. It must not run beside itself.
func (f Files) PurgeRejects(ctx context.Context, merchant ident.Merchant, names func(cell string) bool) error {
	files, err := f.List(ctx, path.Dir(f.RejectsKey(merchant, 0)))
	for _, file := range files {
		if failed := f.blankRows(ctx, file.Key, names); !errors.Is(failed, blob.ErrNotFound) { // It may just have expired.
			err = errors.Join(err, failed)
		}
	}
	return err
}

func (f Files) blankRows(ctx context.Context, key string, names func(cell string) bool) error {
	found := false
	err := f.eachRejected(ctx, key, func(row sheet.RejectedRow) error {
		found = found || slices.ContainsFunc(row.Cells, names) || hasUnreadablePhone(row)
		return nil
	})
	if err != nil || !found {
		return err
	}
	_, err = blob.Write(ctx, f, key, func(out io.Writer) error {
		compressor := gzip.NewWriter(out)
		rows := json.NewEncoder(compressor)
		err := f.eachRejected(ctx, key, func(row sheet.RejectedRow) error {
			if slices.ContainsFunc(row.Cells, names) {
				clear(row.Cells)
				row.Reason = errRowErased.New() // The old one may quote a cell.
			} else if hasUnreadablePhone(row) {
				clear(row.Cells)
				row.Reason = errRowCleared.New()
			}
			return rows.Encode(row)
		})
		return cmp.Or(err, compressor.Close())
	})
	return err
}

// hasUnreadablePhone reports whether a row was rejected for its number, or before its cells could be told apart.
func hasUnreadablePhone(row sheet.RejectedRow) bool {
	return strings.HasPrefix(row.Reason.Code, "phone_") || row.Malformed()
}

func (f Files) eachRejected(ctx context.Context, key string, visit func(sheet.RejectedRow) error) error {
	file, err := f.Open(ctx, key)
	if err != nil {
		return err
	}
	defer file.Close()
	for row, err := range (StoredRejects{file}).all {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return nil
}
