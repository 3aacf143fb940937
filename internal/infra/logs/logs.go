// Package logs writes JSON log lines that carry the trace ID and never a whole phone number.
package logs

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"sync/atomic"

	"github.com/hongyan-sms/hongyan/internal/lib/trace"
)

const traceKey = "trace_id"

// Drivers and gateways quote their input in errors, so anything that could be a number is masked, wherever it is.
var numberLike = regexp.MustCompile(`\b\d{8,17}\b`)

// New returns a logger that writes to out. The lines that belong to no trace, such as those of a start, share an ID.
func New(out io.Writer, level slog.Leveler) *slog.Logger {
	return slog.New(traced{slog.NewJSONHandler(out, &slog.HandlerOptions{Level: level, ReplaceAttr: mask}), &shared{trace: trace.New()}})
}

// Errors returns how many errors a logger from New has written.
func Errors(log *slog.Logger) int64 { return log.Handler().(traced).errors.Load() }

// TakeErrors is Errors since the last call.
func TakeErrors(log *slog.Logger) int64 { return log.Handler().(traced).untaken.Swap(0) }

func mask(_ []string, attr slog.Attr) slog.Attr {
	kind := attr.Value.Kind()
	if attr.Key == traceKey || kind != slog.KindString && kind != slog.KindAny {
		return attr
	}
	return slog.String(attr.Key, numberLike.ReplaceAllStringFunc(fmt.Sprint(attr.Value.Any()), func(digits string) string {
		return digits[:len(digits)-8] + "****" + digits[len(digits)-4:]
	}))
}

type traced struct {
	slog.Handler
	*shared
}

// shared is what a logger has in common with those made from it.
type shared struct {
	trace           string
	errors, untaken atomic.Int64
}

func (h traced) Handle(ctx context.Context, record slog.Record) error {
	if record.Level >= slog.LevelError {
		h.errors.Add(1)
		h.untaken.Add(1)
	}
	record.AddAttrs(slog.String(traceKey, cmp.Or(trace.ID(ctx), h.trace)))
	return h.Handler.Handle(ctx, record)
}

func (h traced) WithAttrs(attrs []slog.Attr) slog.Handler {
	return traced{h.Handler.WithAttrs(attrs), h.shared}
}

func (h traced) WithGroup(name string) slog.Handler {
	return traced{h.Handler.WithGroup(name), h.shared}
}
