package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/failpoint"
	"github.com/hongyan-sms/hongyan/internal/infra/keyring"
	"github.com/hongyan-sms/hongyan/internal/service/ops/backup"
)

// The service and the table that hold the data keys, which the secret key encrypts.
const keyringService, keyTable = "delivery", "delivery_keys"

// Restored says what a restore did.
type Restored struct {
	backup.Manifest
	UnknownMessages int64
	FailedLaunches  int
	HeldKeys        int64
}

// Restore loads a backup into empty databases, holds all sending, jobs and keys, ends all logins and links, and leaves
// nothing unfinished that could be sent again. The file and the key are checked before anything is written.
// From the first write to the last the databases are marked: app.Open refuses them, and another Restore starts over.
func Restore(ctx context.Context, config app.Config, path string, logOutput io.Writer) (Restored, error) {
	if err := config.RequireRoles(app.Services...); err != nil {
		return Restored{}, err
	}
	archive, err := openArchive(ctx, path)
	if err != nil {
		return Restored{}, err
	}
	defer archive.Close()
	config.SecretKey, err = archive.matchingKey(ctx, config)
	if err != nil {
		return Restored{}, err
	}
	if err := os.MkdirAll(config.Data, 0o700); err != nil {
		return Restored{}, err
	}
	lock := flock.New(filepath.Join(config.Data, "restore.lock"))
	if locked, err := lock.TryLock(); !locked {
		return Restored{}, cmp.Or(err, fmt.Errorf("another restore into %s is running", config.Data))
	}
	defer lock.Close()
	if _, err := config.CheckMySQL(ctx); err != nil {
		return Restored{}, err
	}
	if err := requireEmpty(ctx, config, "a restore goes only into an empty data folder and empty schemas"); err != nil {
		return Restored{}, err
	}
	restored, err := archive.restore(ctx, config, logOutput)
	if err != nil {
		return Restored{}, fmt.Errorf("the restore did not finish, and must be run again: %w", err)
	}
	return restored, nil
}

// matchingKey finds the secret key, and tries it on a scratch copy of the backup's data keys.
func (a *archive) matchingKey(ctx context.Context, config app.Config) (string, error) {
	name, text := "secret-key", config.SecretKey
	if text == "" {
		content, err := os.ReadFile(config.KeyFile())
		if errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("a backup does not hold its secret key; give --secret-key, or put the old secret.key in %s", config.Data)
		}
		if err != nil {
			return "", err
		}
		name, text = config.KeyFile(), string(content)
	}
	secret, err := app.ParseKey(name, text)
	if err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp("", "hongyan-restore-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	saved, _ := a.Service(keyringService)
	saved.Tables = slices.DeleteFunc(slices.Clone(saved.Tables), func(table db.Table) bool { return table.Name != keyTable })
	database, err := a.loadService(ctx, app.Config{Data: scratch}, saved)
	if err != nil {
		return "", err
	}
	_, err = keyring.Open(ctx, database, keyringService, secret)
	if errors.Is(err, keyring.ErrWrongKey) {
		err = fmt.Errorf("%w; a backup needs the key that was in force when it was made", err)
	}
	return text, errors.Join(err, database.Close())
}

func (a *archive) restore(ctx context.Context, config app.Config, logOutput io.Writer) (Restored, error) {
	if err := beginLoad(ctx, config); err != nil {
		return Restored{}, err
	}
	for _, saved := range a.Services {
		database, err := a.loadService(ctx, config, saved)
		if err != nil {
			return Restored{}, err
		}
		if err := database.Close(); err != nil {
			return Restored{}, err
		}
	}
	if err := config.WithFiles(ctx, func(files app.FileStore) error { return a.loadFiles(ctx, files) }); err != nil {
		return Restored{}, err
	}
	failpoint.Reach("restore.loaded")
	node, err := app.OpenUnchecked(ctx, config, logOutput) // This migrates the data on from the backup's versions.
	if err != nil {
		return Restored{}, err
	}
	restored := Restored{Manifest: a.Manifest}
	if err := errors.Join(restored.makeSafe(ctx, node), node.Close()); err != nil {
		return Restored{}, err
	}
	for _, location := range config.Locations() {
		if err := location.EndLoad(context.WithoutCancel(ctx)); err != nil {
			return Restored{}, err
		}
	}
	return restored, nil
}

// makeSafe stops all that may have been sent, revoked or changed since the backup was made, and counts it in r.
func (r *Restored) makeSafe(ctx context.Context, node *app.Node) (err error) {
	r.FailedLaunches, err = node.Campaign.Restored(ctx, math.MaxInt64)
	if err != nil {
		return fmt.Errorf("fail unfinished launches: %w", err)
	}
	r.UnknownMessages, err = node.Delivery.Batches.HoldAfterRestore(ctx)
	if err != nil {
		return fmt.Errorf("mark unfinished messages as unknown: %w", err)
	}
	r.HeldKeys, err = node.Customer.Merchants.HoldKeys(ctx)
	if err != nil {
		return fmt.Errorf("hold API keys: %w", err)
	}
	return errors.Join(
		node.Customer.Accounts.EndLoginsAndLinks(ctx),
		node.BeginEpochs(ctx),
		node.Schedule.Restored(ctx),
		node.Assets.DeleteWithoutFiles(ctx),
		node.MarkSearchStale(ctx),
	)
}

// loadService loads one service's tables. It returns the database open, and still at the backup's version.
func (a *archive) loadService(ctx context.Context, config app.Config, saved backup.SavedService) (*db.DB, error) {
	schema, _ := app.SchemaOf(saved.Name)
	database, err := db.Open(ctx, config.Source(saved.Name), schema.UpTo(saved.Version))
	if err != nil {
		return nil, err
	}
	for _, table := range saved.Tables {
		name := backup.TableEntry(saved.Name, table.Name)
		if err := a.read(name, func(rows io.Reader) error { return database.Load(ctx, table, rows) }); err != nil {
			return nil, errors.Join(fmt.Errorf("load %s: %w", name, err), database.Close())
		}
	}
	return database, nil
}

func (a *archive) loadFiles(ctx context.Context, files blob.Store) error {
	for _, name := range a.fileEntries() {
		err := a.read(name, func(content io.Reader) error {
			_, err := files.Put(ctx, strings.TrimPrefix(name, backup.FilesPrefix), content)
			return errors.Join(err, ctx.Err())
		})
		if err != nil {
			return fmt.Errorf("load %q: %w", name, err)
		}
	}
	return nil
}
