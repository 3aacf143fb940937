package loop

import (
	"context"
	"log/slog"
	"time"
)

// Watch is Run for a step whose last result stays in use while it fails. It logs only when the failures begin and end.
func Watch(ctx context.Context, log *slog.Logger, name string, interval time.Duration, step func(context.Context) error) {
	failing := false
	Run(ctx, log, name, interval, nil, func(ctx context.Context) (bool, error) {
		err := step(ctx)
		switch {
		case ctx.Err() != nil || failing == (err != nil):
		case failing:
			log.InfoContext(ctx, "it answers again", "work", name)
		default:
			log.WarnContext(ctx, "it does not answer, and its last answer stays in force", "work", name, "error", err)
		}
		failing = err != nil
		return false, nil //nolint:nilerr // The first of a run of errors has been logged.
	})
}
