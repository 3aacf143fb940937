package importing

import (
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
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

// uploadGracePeriod is how long an upload may exist without a running job in normal operation: after it is stored and
// before its job is inserted, or after its job ends and before it is deleted.
const uploadGracePeriod = time.Minute

var errRowErased = problem.Define(problem.Invalid, "erased", "this row was of a customer who has since been erased", "此行对应的客户已被删除")

var errRowCleared = problem.Define(problem.Invalid, "erased",
	"this row's number could not be read, so it was cleared when a customer was erased; see the original file",
	"此行的号码无法识别，可能属于已删除的客户，因此已被清除；请查看原文件")

// Purge removes erased people from the imports that a merchant began before the ID before was made. The function matches
// reports whether a cell names such a person. While one of those imports is running, Purge reports false and must be
// repeated. It must not run concurrently with itself.
func (p *Pipeline) Purge(ctx context.Context, merchant ident.Merchant, before ident.ID, matches func(cell string) bool) (done bool, err error) {
	needed, err := p.Table.RunningUploads(ctx, p.DB)
	if err != nil {
		return false, fmt.Errorf("list running imports: %w", err)
	}
	done, err = p.Files.purgeUploads(ctx, merchant, before, needed)
	if err != nil {
		return false, fmt.Errorf("purge uploads: %w", err)
	}
	if !done {
		return false, nil
	}
	err = p.Files.purgeRejects(ctx, merchant, matches)
	for _, kind := range p.kinds {
		err = errors.Join(err, kind.purge(ctx, merchant, before))
	}
	return true, err
}

// purgeUploads deletes a merchant's uploads with IDs below before, which crashes have left behind. It reports false if one
// of them is still needed.
func (f Files) purgeUploads(ctx context.Context, merchant ident.Merchant, before ident.ID, needed []ident.ID) (done bool, err error) {
	uploads, err := blob.Older(ctx, f, path.Dir(f.UploadKey(merchant, before)), before)
	for _, upload := range uploads {
		if slices.Contains(needed, upload.ID()) || time.Since(upload.Modified) < uploadGracePeriod {
			return false, err
		}
		err = errors.Join(err, f.Delete(ctx, upload.Key))
	}
	return true, err
}

// purgeRejects blanks a merchant's rejected rows that have a matching cell. It also blanks those with an unreadable phone
// number, which could be anybody's. The blank rows remain, so that the job's counts stay true.
func (f Files) purgeRejects(ctx context.Context, merchant ident.Merchant, matches func(cell string) bool) error {
	files, err := f.List(ctx, path.Dir(f.RejectsKey(merchant, 0)))
	for _, file := range files {
		blankErr := f.blankRows(ctx, file.Key, matches)
		if !errors.Is(blankErr, blob.ErrNotFound) { // The file may have expired since it was listed.
			err = errors.Join(err, blankErr)
		}
	}
	return err
}

func (f Files) blankRows(ctx context.Context, key string, matches func(cell string) bool) error {
	found := false
	err := f.eachRejected(ctx, key, func(row sheet.RejectedRow) error {
		found = found || slices.ContainsFunc(row.Cells, matches) || hasUnreadablePhone(row)
		return nil
	})
	if err != nil || !found {
		return err
	}
	_, err = blob.Write(ctx, f, key, func(out io.Writer) error {
		compressor := gzip.NewWriter(out)
		rows := json.NewEncoder(compressor)
		err := f.eachRejected(ctx, key, func(row sheet.RejectedRow) error {
			if slices.ContainsFunc(row.Cells, matches) {
				clear(row.Cells)
				row.Reason = errRowErased.New() // The original reason may quote a cell.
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
