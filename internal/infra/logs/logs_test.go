package logs_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/logs"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
)

func TestLinesCarryTheTraceAndMaskPhones(t *testing.T) {
	var out bytes.Buffer
	logs.New(&out, slog.LevelInfo).With("to", phone.Number("+8613800138000")).ErrorContext(
		trace.With(t.Context(), "abc"), "no route to 13800138000",
		"error", errors.New("Duplicate entry '7-+447400123456'"), "rows", 12345678)

	var line map[string]any
	require.NoError(t, json.Unmarshal(out.Bytes(), &line))
	delete(line, "time")
	require.Equal(t, map[string]any{
		"level": "ERROR", "msg": "no route to 138****8000", "to": "+86138****8000",
		"error": "Duplicate entry '7-+4474****3456'", "rows": 12345678.0, "trace_id": "abc",
	}, line)
}
