package app

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/batch"
)

// Moved says what a move copied and verified.
type Moved struct {
	Tables, Files int
	Rows          int64
	// KeyFile holds the secret key, unless the configuration gave it.
	KeyFile string
	// Resumed is set if an earlier run had copied everything, and this one only ended it.
	Resumed bool
}

// Move copies the SQLite databases of the data folder to the MySQL that target names, and the files to its bucket, if
// it names one. At no moment can both copies be served: the target is marked as loading until the folder is marked as moved.
func Move(ctx context.Context, target Config, logOutput io.Writer) (moved Moved, err error) {
	if err := target.RequireRoles(Services...); err != nil {
		return moved, err
	}
	for _, place := range target.Locations() {
		if place.URL == "" {
			return moved, fmt.Errorf("give --database, the MySQL to move to; the %s service has none", place.Service)
		}
	}
	if _, err := target.CheckMySQL(ctx); err != nil {
		return moved, err
	}
	source := Config{Data: target.Data, SecretKey: target.SecretKey}
	if source.SecretKey == "" {
		moved.KeyFile = source.KeyFile()
	}
	if moved.Resumed, err = target.endMove(ctx); moved.Resumed || err != nil {
		return moved, err
	}
	if err := source.RequireInstalled(ctx); err != nil {
		return moved, err
	}
	lock := source.FolderLock()
	if locked, err := lock.TryLock(); !locked {
		return moved, cmp.Or(err, fmt.Errorf("%s is in use; stop the server, and every other command on it, first", source.Data))
	}
	defer lock.Close()
	if err := source.RequireNotMoved(); err != nil { // Another move may have just let go of the lock.
		return moved, err
	}
	node, err := OpenUnchecked(ctx, source, logOutput) // It tries the key, and brings the schemas up to date.
	if err != nil {
		return moved, err
	}
	defer node.Close()
	if err := node.checkLedger(ctx); err != nil { // If this folder is an old copy, its hold moves too.
		return moved, err
	}
	if err := target.requireEmpty(ctx, target.S3 != "", "data moves only into empty schemas and an empty prefix of a bucket"); err != nil {
		return moved, err
	}
	if err := moved.copyAll(ctx, node, target); err != nil {
		return moved, fmt.Errorf("the move did not finish; %s can still be served, or moved again: %w", source.Data, err)
	}
	if err := target.markMoved(); err != nil {
		return moved, err
	}
	if _, err := target.endMove(context.WithoutCancel(ctx)); err != nil {
		return moved, fmt.Errorf("all is copied, but the move must be run again to end it: %w", err)
	}
	return moved, nil
}

// endMove lifts the marks that are left on the target, if the data folder was moved there.
func (c Config) endMove(ctx context.Context) (lifted bool, _ error) {
	if mark, _ := os.ReadFile(c.MovedFile()); string(mark) != c.movedNote() {
		return false, nil
	}
	for _, place := range c.Locations() {
		loading, err := place.Loading(ctx)
		if loading {
			lifted, err = true, place.EndLoad(ctx)
		}
		if err != nil {
			return false, err
		}
	}
	return lifted, nil
}

func (m *Moved) copyAll(ctx context.Context, source *Node, target Config) error {
	for _, place := range target.Locations() {
		if err := place.BeginLoad(ctx); err != nil {
			return err
		}
	}
	err := db.DumpAll(ctx, source.config.Locations(), func(dumps []db.Dump) error {
		for i, place := range target.Locations() {
			rows, err := dumps[i].CopyTo(ctx, place)
			if err != nil {
				return fmt.Errorf("copy the %s database: %w", place.Service, err)
			}
			m.Tables, m.Rows = m.Tables+len(dumps[i].Tables), m.Rows+rows
		}
		return target.Location("delivery").Inspect(ctx, func(ledger db.Inspection) error { return batch.ForgetHeartbeat(ctx, ledger.DB) })
	})
	if err != nil || target.S3 == "" {
		return err
	}
	return target.WithFiles(ctx, func(bucket FileStore) error {
		files, err := source.files.List(ctx, "")
		for _, file := range files {
			if err := copyFile(ctx, source.files, bucket, file.Key); err != nil {
				return fmt.Errorf("copy %s: %w", file.Key, err)
			}
			m.Files++
		}
		return err
	})
}

// copyFile reads the copy back, and compares it.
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
	if _, err = io.Copy(stored, copied); err == nil && !bytes.Equal(sent.Sum(nil), stored.Sum(nil)) {
		return errors.New("the copy differs")
	}
	return err
}
