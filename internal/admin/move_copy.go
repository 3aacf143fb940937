package admin

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/batch"
)

func (m *Moved) copyAll(ctx context.Context, source, target app.Config) error {
	if err := beginLoad(ctx, target); err != nil {
		return err
	}
	if err := m.copyDatabases(ctx, source, target); err != nil {
		return err
	}
	if target.S3 == "" {
		return nil
	}
	return source.WithFiles(ctx, func(folder app.FileStore) error {
		return target.WithFiles(ctx, func(bucket app.FileStore) error { return m.copyFiles(ctx, folder, bucket) })
	})
}

func (m *Moved) copyDatabases(ctx context.Context, source, target app.Config) error {
	return db.DumpAll(ctx, source.Locations(), func(dumps []db.Dump) error {
		for i, location := range target.Locations() {
			rows, err := dumps[i].CopyTo(ctx, location)
			if err != nil {
				return fmt.Errorf("copy the %s database: %w", location.Service, err)
			}
			m.Tables += len(dumps[i].Tables)
			m.Rows += rows
		}
		return target.Location("delivery").Inspect(ctx, func(ledger db.Inspection) error { return batch.ForgetHeartbeat(ctx, ledger.DB) })
	})
}

func (m *Moved) copyFiles(ctx context.Context, from, to blob.Store) error {
	files, err := from.List(ctx, "")
	if err != nil {
		return err
	}
	for _, file := range files {
		if err := copyFile(ctx, from, to, file.Key); err != nil {
			return fmt.Errorf("copy %s: %w", file.Key, err)
		}
		m.Files++
	}
	return nil
}

// copyFile copies one file, then reads the copy back and compares the checksums.
func copyFile(ctx context.Context, from, to blob.Store, key string) error {
	original, err := from.Open(ctx, key)
	if err != nil {
		return err
	}
	defer original.Close()
	sent, stored := sha256.New(), sha256.New()
	if _, err := to.Put(ctx, key, io.TeeReader(original, sent)); err != nil {
		return err
	}
	copied, err := to.Open(ctx, key)
	if err != nil {
		return err
	}
	defer copied.Close()
	if _, err := io.Copy(stored, copied); err != nil {
		return err
	}
	if !bytes.Equal(sent.Sum(nil), stored.Sum(nil)) {
		return errors.New("the copy differs")
	}
	return nil
}
