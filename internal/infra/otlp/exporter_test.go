package otlp

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/otlp/otlptest"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
)

const (
	aliyunPath  = "/adapt_hunter2@abc_hunter2@def/api/otlp/traces"
	callersSpan = "00f067aa0ba902b7"
)

func setVariables(t *testing.T, pairs ...string) {
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv("OTEL_"+name, value)
	}
}

// export records the process's spans until the test ends.
func export(t *testing.T, base string, log io.Writer) *Exporter {
	e, issues := Open(t.Context(), base, map[string]string{"service.name": "hongyan", "service.version": "1"}, slog.New(slog.NewTextHandler(log, nil)))
	require.Empty(t, issues)
	t.Cleanup(trace.Record(e.Record))
	t.Cleanup(e.Stop)
	return e
}

func record(t *testing.T, spans int) {
	for range spans {
		_, end := trace.Start(t.Context(), "work")
		end(nil)
	}
}

func flush(t *testing.T, e *Exporter) { require.NoError(t, e.provider.ForceFlush(t.Context())) }

func TestSpansKeepTheirTraceAndHoldNoNumber(t *testing.T) {
	collector, id := otlptest.Start(t), trace.New()
	e := export(t, collector.URL, io.Discard)
	outer, endOuter := trace.Start(trace.Resume(t.Context(), "00-"+id+"-"+callersSpan+"-01"), "outer")
	_, endInner := trace.Start(outer, "inner")
	endInner(errors.New("no route to 13800138000"))
	endOuter(fmt.Errorf("wrapped: %w", &problem.Problem{Code: "insufficient_funds", English: "for 13800138000"}))
	_, end := trace.Start(trace.With(t.Context(), id), "stored")
	end(nil)
	_, end = trace.Start(trace.Resume(t.Context(), "00-"+id+"-"+callersSpan+"-00"), "unsampled")
	end(nil)
	_, end = trace.Start(trace.With(t.Context(), "not an ID"), "stray")
	end(nil)
	flush(t, e)

	spans := collector.Spans()
	require.Len(t, spans, 5)
	require.Regexp(t, "^[0-9a-f]{32}$", spans[4].Trace)
	require.Equal(t, "00-"+id+"-"+spans[1].ID+"-01", trace.Parent(outer))
	outerID := spans[1].ID
	for i := range spans {
		spans[i].ID, spans[i].Start, spans[i].End, spans[i].Resource = "", time.Time{}, time.Time{}, nil
	}
	require.Equal(t, []otlptest.Span{
		{Trace: id, Parent: outerID, Name: "inner", Failed: true},
		{Trace: id, Parent: callersSpan, Name: "outer", Failed: true, Message: "insufficient_funds"},
		{Trace: id, Name: "stored"},
		{Trace: id, Name: "unsampled"},
	}, spans[:4])
}

func TestEachWayOfNamingACollector(t *testing.T) {
	const json, protobuf, basic = "application/json", "application/x-protobuf", "Basic dXNlcjpodW50ZXIy"
	for _, each := range []struct{ flag, variable, path, encoding, authorization string }{
		{"http://HOST", "", "/v1/traces", json, ""},
		{"http://user:hunter2@HOST/otlp/v1/traces/", "", "/otlp/v1/traces", json, basic},
		{"http://HOST/flag", "EXPORTER_OTLP_TRACES_ENDPOINT=http://HOST/variable", "/flag/v1/traces", json, ""},
		{"http://HOST", "EXPORTER_OTLP_PROTOCOL=http/protobuf", "/v1/traces", protobuf, ""},
		{"", "EXPORTER_OTLP_ENDPOINT=http://user:hunter2@HOST/otlp", "/otlp/v1/traces", protobuf, basic},
		{"", "EXPORTER_OTLP_TRACES_ENDPOINT=http://HOST" + aliyunPath, aliyunPath, protobuf, ""},
	} {
		t.Run(each.flag+each.variable, func(t *testing.T) {
			collector := otlptest.Start(t)
			at := strings.NewReplacer("HOST", strings.TrimPrefix(collector.URL, "http://")).Replace
			setVariables(t, at(each.variable), "EXPORTER_OTLP_HEADERS=x-tenant=a%20b", "SERVICE_NAME=sms", "RESOURCE_ATTRIBUTES=region=hz")
			e := export(t, at(each.flag), io.Discard)
			record(t, 1)
			flush(t, e)
			post := collector.Posts()[0]
			require.Equal(t, []string{each.path, each.encoding, each.authorization, "a b"},
				[]string{post.Path, post.Header.Get("Content-Type"), post.Header.Get("Authorization"), post.Header.Get("X-Tenant")})
			require.Subset(t, collector.Spans()[0].Resource, map[string]string{"service.name": "sms", "region": "hz", "service.version": "1"})
		})
	}
}

func TestThereIsNoExporterUnlessOneIsAskedForAndUnderstood(t *testing.T) {
	base := otlptest.Start(t).URL
	endpoint := "EXPORTER_OTLP_ENDPOINT=" + base
	for _, each := range []struct{ flag, variables, complaint string }{
		{"", "SERVICE_NAME=sms TRACES_EXPORTER=otlp", ""},
		{base, "SDK_DISABLED=TRUE", ""},
		{"", endpoint + " TRACES_EXPORTER=none", ""},
		{"", endpoint + " TRACES_EXPORTER=zipkin", "OTEL_TRACES_EXPORTER"},
		{"", endpoint + " EXPORTER_OTLP_PROTOCOL=grpc", "OTEL_EXPORTER_OTLP_PROTOCOL"},
		{"", "EXPORTER_OTLP_TRACES_ENDPOINT=collector" + aliyunPath, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT is not a URL"},
		{"", endpoint + "?token=hunter2", "has a ?"},
		{"http://user:hunter2@%zz", "", "not a URL"},
		{"grpc://user:hunter2@collector:4317", "", "not a URL"},
	} {
		t.Run(each.flag+each.variables, func(t *testing.T) {
			setVariables(t, strings.Fields(each.variables)...)
			e, issues := Open(t.Context(), each.flag, nil, nil)
			require.Nil(t, e)
			if each.complaint == "" {
				require.Empty(t, issues)
				return
			}
			require.ErrorContains(t, issues[0], each.complaint)
			require.NotContains(t, issues[0].Error(), "hunter2")
			require.Equal(t, each.flag == "", issues[0].Warning)
		})
	}
}

func TestAVariableThatTheLibraryIgnoresIsReported(t *testing.T) {
	setVariables(t, "EXPORTER_OTLP_HEADERS=Bearer hunter2", "TRACES_SAMPLER=sometimes")
	e, issues := Open(t.Context(), otlptest.Start(t).URL, nil, nil)
	defer e.Stop()
	require.Regexp(t, "OTEL_EXPORTER_OTLP_HEADERS.*sampler", fmt.Sprint(issues))
	require.NotContains(t, fmt.Sprint(issues), "hunter2")
}

func TestAChosenSamplerIsObeyedAndTheIDStays(t *testing.T) {
	collector, id := otlptest.Start(t), trace.New()
	setVariables(t, "TRACES_SAMPLER=parentbased_always_on")
	e := export(t, collector.URL, io.Discard)
	for _, flags := range []string{"-00", "-01"} {
		ctx, end := trace.Start(trace.Resume(t.Context(), "00-"+id+"-"+callersSpan+flags), flags)
		end(nil)
		require.Regexp(t, "^00-"+id+"-.{16}"+flags+"$", trace.Parent(ctx))
	}
	flush(t, e)
	require.Len(t, collector.Spans(), 1)
	require.Equal(t, "-01", collector.Spans()[0].Name)
}

func TestAFailureIsLoggedOnceAndWithoutTheToken(t *testing.T) {
	collector := otlptest.Start(t)
	collector.SetStatus(http.StatusNotFound)
	setVariables(t, "EXPORTER_OTLP_TRACES_ENDPOINT="+collector.URL+aliyunPath, "EXPORTER_OTLP_HEADERS=authentication=hunter2")
	var log strings.Builder
	e := export(t, "", &log)
	for range 2 {
		record(t, 3)
		flush(t, e)
	}
	require.EqualValues(t, 6, e.Dropped())
	refused := e.Check(t.Context())[0]
	require.ErrorContains(t, refused, "answered 404")

	collector.SetStatus(http.StatusOK)
	require.Empty(t, e.Check(t.Context()))
	record(t, 1)
	flush(t, e)
	require.Equal(t, 1, strings.Count(log.String(), "takes no traces"))
	require.Contains(t, log.String(), "takes traces again")
	require.NotContains(t, log.String()+refused.Error(), "hunter2")
}

func TestASilentCollectorHoldsUpNeitherWorkNorAStop(t *testing.T) {
	over := make(chan struct{})
	silent := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-over }))
	defer silent.Close()
	defer close(over)
	setVariables(t, "BSP_MAX_QUEUE_SIZE=10", "EXPORTER_OTLP_TIMEOUT=3600000", "BSP_EXPORT_TIMEOUT=3600000")
	e := export(t, silent.URL, io.Discard)
	record(t, 17)
	require.EqualValues(t, 7, e.Dropped())
	e.Stop()
}

func TestABadSizeOrDelayIsReported(t *testing.T) {
	setVariables(t, "BSP_SCHEDULE_DELAY=5s", "BSP_MAX_QUEUE_SIZE=lots")
	e, issues := Open(t.Context(), otlptest.Start(t).URL, nil, nil)
	defer e.Stop()
	require.Len(t, issues, 2)
	require.ErrorContains(t, issues[0], "OTEL_BSP_MAX_QUEUE_SIZE")
	require.ErrorContains(t, issues[1], "OTEL_BSP_SCHEDULE_DELAY")
}
