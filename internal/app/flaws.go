package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/hongyan-sms/hongyan/internal/infra/flaw"
)

// heed is what a start does with the flaws of what a flag names. It refuses those that the doctor calls faults.
func heed(ctx context.Context, log *slog.Logger, flag string, flaws []flaw.Flaw) (refusal error) {
	for _, found := range flaws {
		if found.Tolerable {
			log.WarnContext(ctx, "a server needs attention", "server", flag, "cause", found.Cause, "cure", found.Cure)
		} else {
			refusal = errors.Join(refusal, fmt.Errorf("--%s: %w", flag, found))
		}
	}
	return refusal
}

func (d Doctor) reportFlaws(check string, flaws []flaw.Flaw) {
	for _, found := range flaws {
		if found.Tolerable {
			d.warn(check, found.Cause, found.Cure)
		} else {
			d.fail(check, found.Cause, found.Cure)
		}
	}
}
