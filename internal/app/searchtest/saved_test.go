//go:build cluster

package searchtest

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/infra/logindex"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
	"github.com/hongyan-sms/hongyan/internal/service/schedule"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// run runs one of the platform's jobs.
func run(admin *apptest.Shop, kind string) {
	path := "/admin/jobs/" + admin.Items("/admin/jobs?kind=" + kind)[0]["id"].(string)
	admin.Call("POST "+path+"/run", nil)
	apptest.Until(admin.T, "the run has ended", func() bool { return admin.Call("GET "+path, nil)["state"] != "running" })
	require.Equal(admin.T, "succeeded", admin.Call("GET "+path, nil)["last_run"].(object)["state"])
}

func saved[T any](r *fixture, folder string) (all []T) {
	files, err := blob.OpenFolder(r.node.Config.Data + "/files")
	require.NoError(r.T, err)
	defer files.Close()
	found, err := files.List(r.T.Context(), folder)
	require.NoError(r.T, err)
	for _, file := range found {
		require.Contains(r.T, file.Key, "/"+indexer.Month(time.Now())+"/")
		rows, err := indexer.Load[T](r.T.Context(), files, file.Key)
		require.NoError(r.T, err)
		all = append(all, rows...)
	}
	return all
}

func (r *fixture) erase(number string) {
	r.Call("DELETE /customers/"+r.Items("/customers?phone=" + number[3:])[0]["id"].(string), nil)
}

func TestAMonthIsSavedBeforeRetentionAndFollowsErasures(t *testing.T) {
	r := newFixture(t, 5)
	admin, soon := r.node.Admin(), time.Now().Add(2*time.Hour)
	r.campaign()
	r.awaitIndexing(delivery.Schema)
	const ann = `phone:"+8613900000004" OR values:An`
	require.Equal(t, 1, r.inIndex(ann))
	r.erase(r.audience[4])
	r.awaitIndexing(delivery.Schema)
	require.Zero(t, r.inIndex(ann))
	logged, _ := r.agrees(message.Filter{}, 10)

	for after, more := ident.ID(0), true; more; {
		var err error
		after, more, err = r.node.Delivery.Archive.Move(t.Context(), after, soon)
		require.NoError(t, err)
	}
	r.indexAnswers(message.Filter{}, 0)
	expire := func() int {
		_, err := r.node.Delivery.Archive.Expire(t.Context(), soon)
		require.NoError(t, err)
		return len(r.Items("/archive/messages"))
	}
	require.Equal(t, 5, expire(), "retention waits")
	run(admin, "logs.save")
	require.Zero(t, r.inIndex("*"))
	require.Zero(t, expire())
	require.Equal(t, logged, saved[message.Message](r, "logs/messages"))

	second := r.Items("/customers?phone=" + r.audience[1][3:])[0]["id"].(string)
	apptest.Until(t, "the erasure is done", func() bool { return r.Call("DELETE /customers/"+second, nil)["state"] == "done" })
	require.Contains(t, logged[1].Text, "会员1")
	logged[1].Phone, logged[1].Text = "", ""
	require.Equal(t, logged, saved[message.Message](r, "logs/messages"))
}

func TestOnlyThePastMonthsAreDropped(t *testing.T) {
	r := newFixture(t, 5)
	r.campaign()
	r.awaitIndexing(delivery.Schema)
	index, err := logindex.Open(r.node.Config.Search, r.plain.Log)
	require.NoError(t, err)
	defer index.Close()
	months := indexer.New(message.Log(), r.database(delivery.Schema), index, r.plain.Queue, r.plain.Log)
	require.NoError(t, months.DropMonths(t.Context(), time.Now().Add(-time.Hour)))
	r.indexAnswers(message.Filter{}, 5)
	require.NoError(t, months.DropMonths(t.Context(), time.Now().AddDate(0, 0, 31)))
	left, err := index.List(t.Context(), "messages.")
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestRunsAreSearchedAlikeAndSavedBeforeTheyArePruned(t *testing.T) {
	r := newFixture(t, 1)
	draft := r.Draft(nil)
	id := r.Create("/jobs", object{
		"kind": "campaign.repeat", "name": "weekly", "argument": object{"campaign_id": strings.TrimPrefix(draft, "/campaigns/")},
		"timing": object{"cron": "0 10 1 1 *"},
	})
	runUntil := func(runs int, state string) {
		r.Call("POST /jobs/"+id+"/run", nil)
		apptest.Until(t, "the run is "+state, func() bool { return len(r.Items("/jobs/"+id+"/runs?state="+state)) == runs })
	}
	runUntil(1, "succeeded")
	runUntil(2, "succeeded")
	r.Call("PATCH "+draft, object{"expires_at": "2020-01-01 00:00"})
	runUntil(1, "failed")
	r.awaitIndexing(schedule.Schema)

	failure := r.Items("/jobs/" + id + "/runs")[0]
	for filter, count := range map[schedule.RunFilter]int{
		{State: "succeeded"}: 2, {Text: "活动"}: 1, {Text: "CAMPAIGN", State: "failed"}: 1, {Text: failure["node"].(string)}: 3, {Text: "动活"}: 0,
	} {
		apptest.Until(t, "the index names the runs", func() bool {
			r.drain(&r.answered)
			var found []schedule.Run
			for request := (page.Request{Limit: 1}); ; {
				want, err := r.plain.Schedule.Runs(t.Context(), r.ID, ident.Parse(id), filter, request)
				require.NoError(t, err)
				got, err := r.node.Schedule.Runs(t.Context(), r.ID, ident.Parse(id), filter, request)
				require.NoError(t, err)
				require.Equal(t, want, got, filter)
				found = append(found, got.Items...)
				if request.Cursor = got.NextCursor; request.Cursor == "" {
					break
				}
			}
			require.Len(t, found, count, filter)
			answers := r.drain(&r.answered)
			return !slices.ContainsFunc(found, func(run schedule.Run) bool { return !strings.Contains(answers, run.ID.String()) })
		})
	}

	_, err := r.node.Schedule.Prune(t.Context(), 0)
	require.NoError(t, err)
	require.Len(t, saved[object](r, "logs/runs"), 2)
	require.Empty(t, r.Items("/jobs/"+id+"/runs?state=succeeded"))
}
