package admin

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/service/ops/backup"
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
func Move(ctx context.Context, target app.Config, logOutput io.Writer) (moved Moved, err error) {
	if err := checkMoveTarget(ctx, target); err != nil {
		return moved, err
	}
	source := app.Config{Data: target.Data, SecretKey: target.SecretKey}
	if source.SecretKey == "" {
		moved.KeyFile = source.KeyFile()
	}
	moved.Resumed, err = finishMove(ctx, target)
	if err != nil || moved.Resumed {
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
	if err := source.RequireNotMoved(); err != nil { // Another move may have just released the lock.
		return moved, err
	}
	node, err := app.OpenUnchecked(ctx, source, logOutput) // This tests the key, and migrates the schemas.
	if err != nil {
		return moved, err
	}
	defer node.Close()
	if err := node.Delivery.HoldIfOldCopy(ctx); err != nil { // If this folder is an old copy, its hold moves with the data.
		return moved, err
	}

	if err := requireEmptyMoveTarget(ctx, target); err != nil {
		return moved, err
	}
	if err := moved.copyAll(ctx, source, target); err != nil {
		return moved, fmt.Errorf("the move did not finish; %s can still be served, or moved again: %w", source.Data, err)
	}
	if err := markMoved(target); err != nil {
		return moved, err
	}
	if _, err := finishMove(context.WithoutCancel(ctx), target); err != nil {
		return moved, fmt.Errorf("all is copied, but the move must be run again to end it: %w", err)
	}
	return moved, nil
}

func checkMoveTarget(ctx context.Context, target app.Config) error {
	if err := target.RequireRoles(app.Services...); err != nil {
		return err
	}
	for _, location := range target.Locations() {
		if location.URL == "" {
			return fmt.Errorf("give --database, the MySQL to move to; the %s service has none", location.Service)
		}
	}
	_, err := target.CheckMySQL(ctx)
	return err
}

func requireEmptyMoveTarget(ctx context.Context, target app.Config) error {
	const advice = "data moves only into empty schemas and an empty prefix of a bucket"
	if target.S3 != "" {
		return requireEmpty(ctx, target, advice)
	}
	_, err := requireEmptyDatabases(ctx, target, advice) // Without a bucket the files stay where they are.
	return err
}

// movedMarker is the content of the data folder's marker. It names each target schema, without its password.
func movedMarker(target app.Config) string {
	var schemas []string
	for _, location := range target.Locations() {
		schema, _, _ := strings.Cut(location.URL[strings.LastIndex(location.URL, "@")+1:], "?")
		schemas = append(schemas, schema)
	}
	return "moved to MySQL at " + strings.Join(slices.Compact(schemas), ", ") + "\n"
}

func markMoved(target app.Config) error {
	return backup.CreateFile(target.MovedFile(), func(out io.Writer) error {
		_, err := io.WriteString(out, movedMarker(target))
		return err
	})
}

// finishMove clears the target's loading marks, if the data folder is marked as moved there. It reports whether any were left.
func finishMove(ctx context.Context, target app.Config) (cleared bool, _ error) {
	if marker, _ := os.ReadFile(target.MovedFile()); string(marker) != movedMarker(target) {
		return false, nil
	}
	for _, location := range target.Locations() {
		loading, err := location.Loading(ctx)
		if err != nil {
			return false, err
		}
		if !loading {
			continue
		}
		if err := location.EndLoad(ctx); err != nil {
			return false, err
		}
		cleared = true
	}
	return cleared, nil
}
