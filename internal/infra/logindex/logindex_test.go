//go:build cluster

package logindex_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/logindex"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

var layout = logindex.Layout{
	Fields: map[string]logindex.Kind{"n": logindex.Number, "state": logindex.Word}, SortBy: []string{"n"}, Directions: []string{"asc"},
}

func open(t *testing.T, url string) *logindex.Client {
	client, err := logindex.Open(url, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, client.Close()) })
	return client
}

func TestAnOldVersionNeverOverwritesANewer(t *testing.T) {
	client := open(t, servertest.Shared(t, servertest.OpenSearch))
	put := func(version int64, state any) error {
		return client.Put(t.Context(), "log", []logindex.Document{{ID: "a", Version: version, Fields: logindex.Object{"n": 1, "state": state}}})
	}
	find := func(state string) ([]string, error) {
		var query logindex.Query
		query.Is("state", state)
		return client.Search(t.Context(), []string{"log"}, layout, query, []int64{0}, 10)
	}
	require.ErrorIs(t, put(1, "pending"), logindex.ErrMissing)
	_, err := find("")
	require.ErrorIs(t, err, logindex.ErrMissing)

	require.NoError(t, client.Create(t.Context(), "log", layout))
	t.Cleanup(func() { require.NoError(t, client.Drop(context.Background(), "log")) })
	require.NoError(t, client.Create(t.Context(), "log", layout))
	require.NoError(t, put(3, "delivered"))
	require.NoError(t, put(2, "accepted"))
	found, err := find("delivered")
	require.NoError(t, err)
	require.Equal(t, []string{"a"}, found)

	err = put(4, logindex.Object{"13800138000": 1})
	require.ErrorContains(t, err, "mapper_parsing_exception")
	require.NotContains(t, err.Error(), "13800138000")
}

func TestItMovesPastAServerThatIsGoneAndOneThatHangs(t *testing.T) {
	hanging := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer hanging.Close()
	live := strings.TrimPrefix(servertest.Shared(t, servertest.OpenSearch), "http://")
	require.NoError(t, open(t, hanging.URL+","+servertest.ReserveAddress(t)+","+live).Ping(t.Context()))
}

func TestAWrongURLOrPasswordFailsWithoutTheSecret(t *testing.T) {
	guarded := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hunter2/right" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = w.Write([]byte("{}"))
	}))
	defer guarded.Close()
	host := strings.TrimPrefix(guarded.URL, "http://")
	for url, complaint := range map[string]string{
		"http://admin:hunter2@" + host:                         "401 Unauthorized",
		"http://admin:hunter2%2Fright@" + host:                 "neither OpenSearch nor Elasticsearch",
		"http://admin:hunter2@" + servertest.ReserveAddress(t): "refused",
		"http://admin:hunter2@" + host + "?prefix=*":           "prefix",
		"redis://admin:hunter2@" + host:                        "must start with http://",
	} {
		client, err := logindex.Open(url, slog.New(slog.DiscardHandler))
		if err == nil {
			err = client.Ping(t.Context())
		}
		require.ErrorContains(t, err, complaint)
		require.NotContains(t, err.Error(), "hunter2")
	}
}
