package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/diagnostic"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/infra/s3"
)

const (
	fileSweepInterval = 10 * time.Minute
	// An upload that is unfinished after this long was left by a crash.
	maxUploadAge = 6 * time.Hour
)

// FileStore keeps files in the data folder, or in a bucket.
type FileStore interface {
	blob.Store
	fmt.Stringer
	Close() error
}

func (c Config) openFiles(ctx context.Context) (FileStore, error) {
	if c.S3 == "" {
		folder, err := blob.OpenFolder(filepath.Join(c.Data, "files"))
		if err != nil {
			return nil, err
		}
		return folder, nil
	}
	bucket, err := s3.Open(ctx, c.S3)
	if issue, known := diagnostic.FromError(err); known {
		err = issue
	}
	if err != nil {
		return nil, fmt.Errorf("--s3: %w", err)
	}
	return bucket, nil
}

// WithFiles opens the file store for the duration of use.
func (c Config) WithFiles(ctx context.Context, use func(FileStore) error) error {
	files, err := c.openFiles(ctx)
	if err != nil {
		return err
	}
	return errors.Join(use(files), files.Close())
}

func (n *Node) openFiles(ctx context.Context) (err error) {
	n.files, err = n.config.openFiles(ctx)
	if bucket, networked := n.files.(Backend); networked {
		n.backends["s3"] = bucket
	}
	return err
}

// sweepFiles deletes expired exports, abandoned uploads and old backups, until ctx ends.
func (n *Node) sweepFiles(ctx context.Context) {
	loop.Run(ctx, n.Log, "sweep files", fileSweepInterval, nil, func(ctx context.Context) (bool, error) {
		return false, errors.Join(n.Exports.Sweep(ctx, time.Now()), n.files.DropUnfinished(ctx, time.Now().Add(-maxUploadAge)), n.backups.Expire(ctx))
	})
}

// dropUnfinishedFiles runs when a standalone node starts. No other node is writing, so a crash left every half-written file.
func (n *Node) dropUnfinishedFiles(ctx context.Context) {
	if err := n.files.DropUnfinished(ctx, time.Now()); err != nil {
		n.Log.WarnContext(ctx, "half-written files are left for the next sweep", "error", err)
	}
}
