package managed_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/infra/keyring"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/ops"
	"github.com/hongyan-sms/hongyan/internal/service/ops/flow"
	"github.com/hongyan-sms/hongyan/internal/service/ops/managed"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

type fixture struct {
	*managed.Copier
	t   *testing.T
	ops *ops.Service
	log bytes.Buffer
	// content is absent if it is empty.
	content string
	failure error
	secrets managed.Secrets
}

func start(t *testing.T) *fixture {
	service, err := ops.Open(t.Context(), dbtest.Open(t, ops.Schema), make([]byte, keyring.KeySize))
	require.NoError(t, err)
	w := &fixture{t: t, ops: service}
	w.Copier = managed.New(managed.Deps{
		Ops: service, Log: slog.New(slog.NewTextHandler(&w.log, nil)), DataID: "hongyan.yaml",
		Read: func(context.Context) (string, bool, error) { return w.content, w.content != "", w.failure },
		SetSecrets: func(_ context.Context, secrets managed.Secrets) (map[ident.ID]*problem.Problem, error) {
			w.secrets = secrets
			return nil, nil
		},
	})
	return w
}

func (w *fixture) publish(content string) (ops.LiveSettings, []alert.Condition) {
	w.content = content
	require.ErrorIs(w.t, w.CopySettings(w.t.Context()), w.failure)
	require.NoError(w.t, w.CopySecrets(w.t.Context()))
	listed, err := w.ops.List(w.t.Context())
	require.NoError(w.t, err)
	conditions, err := w.Conditions(w.t.Context())
	require.NoError(w.t, err)
	return listed, conditions
}

func TestTheDataIDIsTheWholeOfTheSettings(t *testing.T) {
	w := start(t)
	standard := w.ops.Settings()
	_, conditions := w.publish("\ufeff# 设置\r\nlog_level: debug\r\nretry_delays: [1s, 1m]\r\nnormal:\r\n  codes_per_day: 7\r\npromotion.codes_per_day: 9\r\nlaunch_lease:\r\n" +
		"channels:\r\n  abc:\r\n    password: 007\r\n    headers: {X-Key: 1e3}\r\n")
	require.Empty(t, conditions)
	want := standard
	want.LogLevel, want.RetryDelays = slog.LevelDebug, []time.Duration{time.Second, time.Minute}
	want.Flow.Normal[flow.CodesPerDay], want.Flow.Promotion[flow.CodesPerDay] = 7, 9
	require.Equal(t, want, w.ops.Settings())
	require.Equal(t, managed.Secrets{ident.Parse("abc"): []byte(`{"headers":{"X-Key":"1e3"},"password":"007"}`)}, w.secrets)

	w.publish("# nothing")
	require.Equal(t, standard, w.ops.Settings())
	require.Empty(t, w.secrets)
	w.publish("# still nothing")
	history, err := w.ops.History(t.Context(), page.Request{})
	require.NoError(t, err)
	require.Len(t, history.Items, 2)
	require.Equal(t, "Nacos", history.Items[0].ChangedBy)

	require.ErrorContains(t, w.ops.Set(t.Context(), "log_level", "warn"), "managed in Nacos")
	require.ErrorContains(t, w.ops.RollBack(t.Context(), "Ada", 1), "managed in Nacos")
}

func TestBadContentChangesNothingAndIsNotQuoted(t *testing.T) {
	w := start(t)
	w.publish("queue_tries: 7")
	for content, why := range map[string]string{
		"queue_tries: 8\nlaunch_lease: soon":                    `launch_lease: "soon" is not a duration`,
		"queue_tries: 8\npassword: hunter2":                     `"password" is not a setting; there are log_level`,
		"channel:\n  abc:\n    password: hunter2":               `"channel.abc.password" is not a setting`,
		"heartbeat_url: hunter2":                                "heartbeat_url: it is not an http",
		"password=hunter2":                                      "line 1 is not of the form",
		"queue_tries: 8\nqueue_tries: 9":                        "line 2 repeats",
		"normal.codes_per_day: 8\nnormal: {codes_per_day: 9}":   "line 2 repeats",
		"queue_tries: 8\n---\nqueue_tries: 9":                   "line 2 is not",
		"queue_tries: 8\n\tpassword: hunter2":                   "near line 2",
		"log_level: |\n  info\n  password: hunter2":             "line 1 is not",
		"channels:\n  abc:\n    password:hunter2":               "line 3 is not",
		"channels:\n  abc: {password:hunter2}":                  "line 2 is not",
		"channels:\n  abc:\n    password: *hunter2":             "not one YAML document",
		"channels:\n  abc:\n    password: !hunter2":             "line 3 is not",
		"channels:\n  abc:\n    password: &hunter2":             "line 3 is not",
		"channels:\n  abc:\n    headers:\n      Key: [hunter2]": "line 4 is not",
	} {
		listed, conditions := w.publish(content)
		require.Equal(t, 7, w.ops.Settings().QueueTries, content)
		require.Len(t, conditions, 1, content)
		require.ErrorContains(t, conditions[0].Text, why, content)
		require.Contains(t, listed.Nacos.Refusals[0].English, why)
		require.NotContains(t, fmt.Sprint(*listed.Nacos, *conditions[0].Text, w.log.String()), "hunter2")
	}
	listed, conditions := w.publish("queue_tries: 8")
	require.Empty(t, conditions)
	require.Empty(t, listed.Nacos.Refusals)
	require.Equal(t, 8, w.ops.Settings().QueueTries)
}

func TestTheLastGoodValuesStayWithoutTheDataID(t *testing.T) {
	w := start(t)
	w.publish("queue_tries: 7")
	listed, conditions := w.publish("")
	require.Equal(t, []any{"absent", 0, 7}, []any{listed.Nacos.State, len(conditions), w.ops.Settings().QueueTries})
	w.failure = errors.New("connection refused")
	listed, conditions = w.publish("")
	require.Equal(t, []any{"unreadable", 1, 7}, []any{listed.Nacos.State, len(conditions), w.ops.Settings().QueueTries})
}
