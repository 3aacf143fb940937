//go:build cluster

package searchtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

type object = apptest.Object

// tap stands between a node and OpenSearch.
type tap struct {
	sync.Mutex
	down              bool
	written, answered bytes.Buffer
}

func (p *tap) setDown(down bool) {
	p.Lock()
	defer p.Unlock()
	p.down = down
}

// drain returns what has passed in one direction since the last call.
func (p *tap) drain(traffic *bytes.Buffer) string {
	p.Lock()
	defer p.Unlock()
	defer traffic.Reset()
	return traffic.String()
}

func (p *tap) before(server *url.URL) http.HandlerFunc {
	onward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: server.Scheme, Host: server.Host})
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		p.Lock()
		down := p.down
		p.Unlock()
		if down {
			panic(http.ErrAbortHandler)
		}
		answer := httptest.NewRecorder()
		onward.ServeHTTP(answer, r)
		p.Lock()
		if strings.HasSuffix(r.URL.Path, "_bulk") {
			p.written.Write(body)
		}
		p.answered.Write(answer.Body.Bytes())
		p.Unlock()
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	}
}

type fixture struct {
	*apptest.Shop
	tap
	node *apptest.Node
	// plain is on the same databases, without --search.
	plain *app.Node
	// indices is the URL prefix of this test's indices.
	indices  string
	audience []string
	channel  string
}

// newFixture has customers named 优惠0, 会员1, 会员2…, of whom the gateway rejects every hundredth.
func newFixture(t *testing.T, customers int) *fixture {
	t.Parallel()
	server, err := url.Parse(servertest.Shared(t, servertest.OpenSearch))
	require.NoError(t, err)
	r := &fixture{indices: "http://" + server.Host + "/" + server.Query().Get("prefix") + "."}
	between := httptest.NewServer(r.before(server))
	t.Cleanup(func() {
		between.Close()
		r.wipe()
	})
	config := apptest.Config(t)
	config.S3 = "" // The tests read the saved files from the folder.
	config.Search = "http://" + servertest.ReserveAddress(t) + "," + strings.TrimPrefix(between.URL, "http://") + "?" + server.RawQuery
	r.node = apptest.StartWith(t, config)
	r.Shop = r.node.Shop().Unlimited()
	config.Search = ""
	r.plain, err = app.Open(t.Context(), config, io.Discard)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, r.plain.Close()) })

	file := []byte("phone,name\n")
	for i := range customers {
		r.audience = append(r.audience, fmt.Sprintf("+86139%08d", i))
		file = fmt.Appendf(file, "%s,%s%d\n", r.audience[i], []string{"优惠", "会员", "会员", "惠优惠𠮷", "Ann "}[i%5], i)
	}
	r.Call("POST /imports?kind=customers&wait=true", file)
	gateway := gatewaytest.Start(t)
	gateway.Decide(func(m gatewaytest.Message) gatewaytest.Verdict {
		if strings.HasSuffix(m.To, "99") {
			return gatewaytest.Reject
		}
		return gatewaytest.Accept
	})
	r.channel = r.Channel(gateway, object{"batch_size": 100, "max_in_flight": 1})["id"].(string)
	return r
}

func (r *fixture) campaign() ident.ID {
	campaign := r.Launch(nil)
	r.Await(campaign, "finished")
	return ident.Parse(path.Base(campaign))
}

func (r *fixture) wipe() { apptest.Exchange(r.T, http.MethodDelete, r.indices+"*", nil) }

// inIndex counts the messages that match a Lucene query.
func (r *fixture) inIndex(query string) int {
	answer := apptest.Exchange(r.T, http.MethodGet, r.indices+"messages.*/_count?q="+url.QueryEscape(query), nil)
	require.Equal(r.T, http.StatusOK, answer.Status, "%s", answer.Raw)
	return int(answer.Body["count"].(float64))
}

func (r *fixture) database(schema db.Schema) *db.DB {
	database, err := db.Open(r.T.Context(), r.node.Config.Source(schema.Service), schema)
	require.NoError(r.T, err)
	r.T.Cleanup(func() { require.NoError(r.T, database.Close()) })
	return database
}

func (r *fixture) awaitIndexing(schema db.Schema) {
	database := r.database(schema)
	apptest.Until(r.T, "indexing has caught up", func() bool {
		whole, err := db.Get[bool](r.T.Context(), database, strings.ReplaceAll(`SELECT EXISTS (SELECT 1 FROM x_index WHERE marked_to = 9223372036854775807)
			AND NOT EXISTS (SELECT 1 FROM x_index_marks WHERE due_at > 0 AND block >= 0)`, "x_index", schema.Service+"_index"))
		require.NoError(r.T, err)
		return whole
	})
}

// agrees reads every page on both sides. It returns the messages, and how many of them the index named.
func (r *fixture) agrees(filter message.Filter, limit int) (all []message.Message, named int) {
	r.T.Helper()
	r.drain(&r.answered)
	for request := (page.Request{Limit: limit}); ; {
		want, err := r.plain.Delivery.Messages.List(r.T.Context(), r.ID, filter, request)
		require.NoError(r.T, err)
		got, err := r.node.Delivery.Messages.List(r.T.Context(), r.ID, filter, request)
		require.NoError(r.T, err)
		require.Equal(r.T, want, got, "%+v", filter)
		all = append(all, got.Items...)
		if request.Cursor = got.NextCursor; request.Cursor == "" {
			break
		}
	}
	answers := r.drain(&r.answered)
	for _, m := range all {
		if id, _ := json.Marshal(m.ID); strings.Contains(answers, string(id)) {
			named++
		}
	}
	return all, named
}

// indexAnswers is agrees for a search whose every message must come from the index. It may take several tries, since the
// ledger answers in place of an index that is slow.
func (r *fixture) indexAnswers(filter message.Filter, count int) {
	r.T.Helper()
	apptest.Until(r.T, fmt.Sprintf("the index answers %+v", filter), func() bool {
		all, named := r.agrees(filter, min(1+count/4, 1000))
		require.Len(r.T, all, count, "%+v", filter)
		return named == count
	})
}
