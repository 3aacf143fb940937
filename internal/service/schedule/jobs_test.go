package schedule_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/service/schedule"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func runManually(shop *apptest.Shop, path string) (run object) {
	shop.Call("POST "+path+"/run", nil)
	apptest.Until(shop.T, "the run has ended", func() bool {
		shown := shop.Call("GET "+path, nil)
		run, _ = shown["last_run"].(object)
		return shown["state"] != "running"
	})
	return run
}

func TestAJobFromAddingToDeleting(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop().Unlimited()
	shop.AddCustomers(1)
	shop.Create("/channels", object{"name": "c", "kind": "sandbox"})
	made := shop.Call("POST /jobs", shop.RepeatJob(object{"cron": "0 10 1 1 *"}))
	path := "/jobs/" + made["id"].(string)
	require.Equal(t, object{"cron": "0 10 1 1 *", "timezone": "Asia/Shanghai", "misfire": "run_once"}, made["timing"])
	require.Len(t, made["next_times"], 5)
	require.Contains(t, made["next_times"].([]any)[0], "-01-01T02:00:00Z")
	require.Equal(t, made["next_times"], shop.Call("POST /jobs/preview", object{"timing": made["timing"]})["next_times"])

	require.Subset(t, shop.Call("POST "+path+"/pause", nil), object{"state": "paused", "next_times": []any{}})
	require.Subset(t, runManually(shop, path), object{"state": "succeeded", "by_hand": true})
	require.Len(t, shop.Items(path+"/runs"), 1)
	require.Len(t, shop.Items("/campaigns"), 2)

	change := object{"name": "Once", "timing": object{"at": "2099-05-01 09:00", "timezone": "Europe/Berlin"}}
	require.Subset(t, shop.Call("PATCH "+path, change), object{"name": "Once", "state": "paused", "argument": made["argument"]})
	require.Subset(t, shop.Call("POST "+path+"/resume", nil), object{"state": "scheduled", "next_times": []any{"2099-05-01T07:00:00Z"}})

	shop.Call("DELETE "+path, nil)
	shop.Refused(http.StatusNotFound, "not_found", "GET "+path+"/runs", nil)
	require.Empty(t, shop.Items("/jobs?kind=campaign.repeat"))
}

func TestABadJobIsRefusedAndChangesNothing(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	good := shop.RepeatJob(object{"every_seconds": 3600})
	made := shop.Call("POST /jobs", good)
	path := "/jobs/" + made["id"].(string)
	for _, bad := range []struct {
		input       string
		value       any
		code, field string
	}{
		{"name", " ", "invalid_name", "name"},
		{"argument", object{"campaign_id": "none"}, "campaign_not_found", "argument.campaign_id"},
		{"argument", object{"x": strings.Repeat("x", 5000)}, "invalid_argument", "argument"},
		{"timing", object{}, "invalid_timing", "timing"},
		{"timing", object{"cron": "61 * * * *"}, "invalid_cron", "timing.cron"},
		{"timing", object{"cron": "0 9 30 2 *"}, "never_fires", "timing"},
		{"timing", object{"at": "2099-01-01 09:00", "timezone": "Mars"}, "invalid_timezone", "timing.timezone"},
		{"timing", object{"at": "tomorrow"}, "invalid_time", "timing.at"},
		{"timing", object{"at": "2020-01-01 09:00"}, "time_in_past", "timing.at"},
		{"timing", object{"every_seconds": 59}, "invalid_interval", "timing.every_seconds"},
	} {
		want := object{"status": 422.0, "code": bad.code, "field": bad.field}
		require.Subset(t, shop.Try("PATCH "+path, object{bad.input: bad.value}).Body, want)
		body := object{"kind": good["kind"], "name": good["name"], "argument": good["argument"], "timing": good["timing"]}
		body[bad.input] = bad.value
		require.Subset(t, shop.Try("POST /jobs", body).Body, want)
	}
	for kind, code := range map[string]string{"data.backup": "unknown_job_kind", "campaign.send": "job_not_addable"} {
		shop.Refused(http.StatusUnprocessableEntity, code, "POST /jobs", object{"kind": kind, "name": "n", "timing": good["timing"]})
	}
	require.Equal(t, []object{made}, shop.Items("/jobs?kind=campaign.repeat"))

	for range schedule.MaxJobs - 1 {
		shop.Create("/jobs", good)
	}
	shop.Refused(http.StatusConflict, "too_many_jobs", "POST /jobs", good)
}

func TestJobsThatThePlatformMadeAllowOnlyLimitedChanges(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop, admin := node.Shop(), node.Admin()
	send := job.Spec{Ref: job.Ref{Merchant: shop.ID, Kind: "campaign.send", Key: "k"}, Timing: job.Timing{At: time.Now().Add(time.Hour)}}
	require.NoError(t, node.Schedule.Put(t.Context(), send))
	fixed := "/jobs/" + shop.Items("/jobs?kind=campaign.send")[0]["id"].(string)
	for _, request := range []string{"PATCH " + fixed, "DELETE " + fixed, "POST " + fixed + "/run", "POST " + fixed + "/pause"} {
		shop.Refused(http.StatusConflict, "fixed_job", request, object{})
	}
	admin.Refused(http.StatusNotFound, "not_found", "GET /admin"+fixed, nil)

	standing := "/jobs/" + admin.Items("/admin/jobs?kind=runs.prune")[0]["id"].(string)
	shop.Refused(http.StatusNotFound, "not_found", "POST "+standing+"/run", nil)
	standing = "/admin" + standing
	admin.Refused(http.StatusConflict, "standing_job", "DELETE "+standing, nil)
	admin.Refused(http.StatusConflict, "standing_job", "PATCH "+standing, object{"timing": object{"at": "2099-01-01 00:00"}})
	changed := admin.Call("PATCH "+standing, object{"timing": object{"cron": "0 5 * * 0"}})
	require.Equal(t, "succeeded", runManually(admin, standing)["state"])
	node.Restart()
	require.Subset(t, admin.Call("GET "+standing, nil, "Accept-Language", "zh"), object{"name": "清理旧的执行记录", "timing": changed["timing"]})
}

func TestAnAmendedHolidayMovesTheNextFiring(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop, admin := node.Shop(), node.Admin()
	path := "GET /jobs/" + shop.Create("/jobs", shop.RepeatJob(object{"cron": "0 9 1 * *", "working_days": true}))
	times := shop.Call(path, nil)["next_times"].([]any)
	date := times[0].(string)[:len(time.DateOnly)]

	admin.Call("PUT /admin/holidays/"+date, object{"name": "Typhoon", "working": false})
	require.Equal(t, times[1], shop.Call(path, nil)["next_times"].([]any)[0])
	require.Contains(t, admin.Call("GET /admin/holidays?year="+date[:4], nil)["items"], object{"date": date, "name": "Typhoon", "working": false, "amended": true})
	admin.Call("DELETE /admin/holidays/"+date, nil)
	require.Equal(t, times, shop.Call(path, nil)["next_times"])

	require.Contains(t, admin.Call("GET /admin/holidays?year=2025", nil)["items"], object{"date": "2025-01-26", "name": "春节", "working": true, "amended": false})
	require.Equal(t, false, admin.Call("GET /admin/holidays?year=2099", nil)["known"])
	admin.Refused(http.StatusUnprocessableEntity, "invalid_date", "PUT /admin/holidays/2026-02-30", object{"name": "n", "working": true})
	admin.Call("POST /admin/jobs/preview", object{"timing": object{"cron": "0 9 * * *"}})
	require.Empty(t, admin.Items("/admin/audit?action=preview-platform-job-timing"))
}
