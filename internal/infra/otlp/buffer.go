package otlp

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"regexp"
	"strconv"
	"sync/atomic"
	"time"

	sdk "go.opentelemetry.io/otel/sdk/trace"

	"github.com/hongyan-sms/hongyan/internal/infra/diagnostic"
)

const defaultQueueSize, defaultDelayMillis = 8192, 1000

// The library has no error types for these cases, so its text is matched.
var (
	statusInError   = regexp.MustCompile(`failed to send to \S+: (\d{3})`)
	rejectedInError = regexp.MustCompile(`\((\d+) spans rejected\)$`)
)

// buffer is the library's batching, with a count of what is lost. Ending a span never waits for the collector.
type buffer struct {
	sdk.SpanProcessor
	host             string
	log              *slog.Logger
	capacity         int64
	waiting, dropped atomic.Int64
	failing          atomic.Bool
}

func newBuffer(exporter sdk.SpanExporter, host string, log *slog.Logger) *buffer {
	capacity := numberOr("OTEL_BSP_MAX_QUEUE_SIZE", defaultQueueSize)
	b := &buffer{host: host, log: log, capacity: int64(capacity)}
	b.SpanProcessor = sdk.NewBatchSpanProcessor(countingExporter{exporter, b}, sdk.WithMaxQueueSize(capacity),
		sdk.WithBatchTimeout(time.Duration(numberOr("OTEL_BSP_SCHEDULE_DELAY", defaultDelayMillis))*time.Millisecond))
	return b
}

// OnEnd counts and drops a span that would not fit, which the library would drop silently.
func (b *buffer) OnEnd(span sdk.ReadOnlySpan) {
	if b.waiting.Add(1) > b.capacity {
		b.waiting.Add(-1)
		b.dropped.Add(1)
		return
	}
	b.SpanProcessor.OnEnd(span)
}

// countingExporter posts spans to the collector, and updates the buffer's counts.
type countingExporter struct {
	sdk.SpanExporter
	buffer *buffer
}

// ExportSpans logs only when the failures begin and end.
func (o countingExporter) ExportSpans(ctx context.Context, spans []sdk.ReadOnlySpan) error {
	b := o.buffer
	defer b.waiting.Add(-int64(len(spans)))
	err := o.SpanExporter.ExportSpans(ctx, spans)
	if err == nil {
		if b.failing.Swap(false) {
			b.log.InfoContext(ctx, "the collector takes traces again", "host", b.host)
		}
		return nil
	}
	lost := int64(len(spans))
	if some := rejectedInError.FindStringSubmatch(err.Error()); some != nil {
		lost, _ = strconv.ParseInt(some[1], 10, 64)
	}
	b.dropped.Add(lost)
	if lost > 0 && !b.failing.Swap(true) {
		why := explain(b.host, err)
		b.log.WarnContext(ctx, "the collector takes no traces", "host", b.host, "error", why.Cause, "cure", why.Remedy)
	}
	return nil
}

// explain repeats none of the library's text, which quotes the URL and the answer. Either may hold a token.
func explain(host string, err error) diagnostic.Issue {
	why := diagnostic.Issue{Cause: "it is busy or silent, or rejects spans", Remedy: "Check that the collector runs, and takes OTLP over HTTP at that port.", Warning: true}
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		why.Cause = failed.Error()
	} else if failed, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		why.Cause, why.Remedy = failed.Error(), "If a private CA signed its certificate, name that CA's PEM file in OTEL_EXPORTER_OTLP_CERTIFICATE."
	} else if status := statusInError.FindStringSubmatch(err.Error()); status != nil {
		why.Cause = "it answered " + status[1]
		why.Remedy = "Check the token and the path. A URL that does not end in " + tracesPath + ", such as Aliyun's, goes in " + endpointVariable + "."
	}
	why.Cause = host + ": " + why.Cause
	return why
}
