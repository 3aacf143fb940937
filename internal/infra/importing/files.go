package importing

import (
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

const (
	// RejectsTTL is short, because rejected rows hold personal data, also of people who never became customers.
	RejectsTTL = 7 * 24 * time.Hour
	// OrphanedUploadTTL is the age at which an upload with no running job must have been left by a crash.
	OrphanedUploadTTL = time.Hour
)

// Files is the folder in which one service's jobs keep their uploads and their rejected rows.
type Files struct {
	blob.Store
	Folder string
}

// UploadKey returns the blob key of an upload.
func (f Files) UploadKey(merchant ident.Merchant, upload ident.ID) string {
	return path.Join(f.Folder, merchant.String(), "uploads", upload.String())
}

// RejectsKey returns the blob key of a job's rejected rows.
func (f Files) RejectsKey(merchant ident.Merchant, job ident.ID) string {
	return path.Join(f.Folder, merchant.String(), "rejects", job.String())
}

// saveUpload stores an upload, unless it is too large.
func (f Files) saveUpload(ctx context.Context, merchant ident.Merchant, content io.Reader) (upload ident.ID, size int64, err error) {
	upload = ident.New()
	key := f.UploadKey(merchant, upload)
	size, err = f.Put(ctx, key, io.LimitReader(content, sheet.MaxFileBytes+1))
	if err != nil {
		return 0, 0, err
	}
	if size > sheet.MaxFileBytes {
		return 0, 0, errors.Join(sheet.ErrFileTooLarge.New(sheet.MaxFileBytes>>20), f.Delete(ctx, key))
	}
	return upload, size, nil
}

// deleteExpired deletes old rejects, and old uploads that are not among the needed ones.
func (f Files) deleteExpired(ctx context.Context, now time.Time, needed []ident.ID) error {
	files, err := f.List(ctx, f.Folder)
	for _, file := range files {
		id := file.ID()
		expired := now.Sub(id.Time()) > RejectsTTL // The job's age counts, because an erasure rewrites the file.
		if path.Base(path.Dir(file.Key)) == "uploads" {
			expired = now.Sub(file.Modified) > OrphanedUploadTTL
		}
		if expired && !slices.Contains(needed, id) {
			err = errors.Join(err, f.Delete(ctx, file.Key))
		}
	}
	return err
}
