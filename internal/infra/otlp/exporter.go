// Package otlp records spans with OpenTelemetry's SDK, and exports them over HTTP as its standard variables say.
package otlp

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	oteltrace "go.opentelemetry.io/otel/trace"

	"github.com/hongyan-sms/hongyan/internal/infra/diagnostic"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
)

// How long a stop waits for the collector.
const shutdownTimeout = 2 * time.Second

// Exporter records one process's spans, and posts them to a collector.
type Exporter struct {
	client   otlptrace.Client
	buffer   *buffer
	provider *sdk.TracerProvider
	tracer   oteltrace.Tracer
	// sampling is set if the operator chose a sampler. Otherwise all is recorded, whatever a caller did.
	sampling bool
}

// Open returns an exporter to a collector's base URL or, with none, to the variables' endpoint. It returns nil if there
// is neither, and makes no connection. The attributes describe the process, unless the variables say otherwise.
func Open(ctx context.Context, base string, attributes map[string]string, log *slog.Logger) (*Exporter, []diagnostic.Issue) {
	to, issues := findDestination(base)
	if to == nil {
		return nil, issues
	}
	warnings := captureWarnings()
	client := otlptracehttp.NewClient(to.options...)
	exporter, err := otlptrace.New(ctx, client)
	if err != nil {
		otel.Handle(err)
		return nil, warnings()
	}
	var own []attribute.KeyValue
	for key, value := range attributes {
		own = append(own, attribute.String(key, value))
	}
	// The provider reads the variables again, and complains then.
	process, _ := resource.New(ctx, resource.WithTelemetrySDK(), resource.WithAttributes(own...), resource.WithFromEnv())
	e := &Exporter{client: client, buffer: newBuffer(exporter, to.host, log), sampling: variable("OTEL_TRACES_SAMPLER") != ""}
	e.provider = sdk.NewTracerProvider(sdk.WithResource(process), sdk.WithSpanProcessor(e.buffer))
	e.tracer = e.provider.Tracer("hongyan")
	return e, warnings()
}

// The library's logger and error handler belong to the process.
var captureMutex sync.Mutex

// captureWarnings collects the library's warnings about its variables, which it would otherwise print in the middle of
// the log.
func captureWarnings() (end func() []diagnostic.Issue) {
	captureMutex.Lock()
	var issues []diagnostic.Issue
	warn := func(text string) {
		issues = append(issues, diagnostic.Issue{Cause: "OpenTelemetry says: " + text, Remedy: "Mend the OTEL_ variable in question.", Warning: true})
	}
	otel.SetLogger(funcr.New(func(_, text string) { warn(text) }, funcr.Options{Verbosity: 1}))
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { warn(err.Error()) }))
	return func() []diagnostic.Issue {
		defer captureMutex.Unlock()
		otel.SetLogger(logr.Discard())
		otel.SetErrorHandler(otel.ErrorHandlerFunc(func(error) {})) // The buffer logs failed posts, without their URL.
		return issues
	}
}

// Record is a trace.Recorder.
func (e *Exporter) Record(parent trace.Position, name string) (trace.Position, func(error)) {
	under := parent.Span
	// A span that was not recorded would be a parent that nobody can find. A trace ID alone makes a further root.
	if !under.IsValid() || !under.IsSampled() && !e.sampling {
		id, _ := oteltrace.TraceIDFromHex(parent.Trace) // With no valid ID a new trace begins.
		under = oteltrace.SpanContext{}.WithTraceID(id)
	}
	_, span := e.tracer.Start(oteltrace.ContextWithSpanContext(context.Background(), under), name)
	return trace.Position{Trace: span.SpanContext().TraceID().String(), Span: span.SpanContext()}, func(err error) {
		if err != nil {
			span.SetStatus(codes.Error, codeOf(err))
		}
		span.End()
	}
}

// codeOf returns only a problem's code, since an error's text may quote a phone number. The log has the rest.
func codeOf(err error) string {
	if cause := problem.From(err); cause != nil {
		return cause.Code
	}
	return ""
}

// Dropped counts the spans that found the buffer full, or that the collector did not take.
func (e *Exporter) Dropped() int64 { return e.buffer.dropped.Load() }

// Check posts an empty list of spans, to see whether the collector would accept them.
func (e *Exporter) Check(ctx context.Context) []diagnostic.Issue {
	if err := e.client.UploadTraces(ctx, nil); err != nil {
		return []diagnostic.Issue{explain(e.buffer.host, err)}
	}
	return nil
}

// Stop posts what is left.
func (e *Exporter) Stop() {
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	_ = e.provider.Shutdown(ctx)
	_ = e.client.Stop(ctx) // It cuts off a post that hangs.
}
