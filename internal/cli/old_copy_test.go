package cli_test

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/disk"
	schedulestore "github.com/hongyan-sms/hongyan/internal/service/schedule/store"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// unfinished is a stopped node's work: a campaign of two and a single message, which a disabled channel kept pending.
type unfinished struct {
	sender
	config           app.Config
	audience         []string
	campaign, single string
}

func stopWithUnfinishedWork(t *testing.T, config app.Config) *unfinished {
	node := apptest.StartWith(t, config)
	u := &unfinished{sender: newSender(t, node), config: config}
	u.audience = u.AddCustomers(2)
	soon := time.Now().UTC().Add((8 + 3) * time.Hour) // Three hours from now in Shanghai.
	u.Call("PATCH /settings", object{"send_window": object{"start": soon.Format("15:04"), "end": soon.Add(time.Hour).Format("15:04")}})
	u.campaign = u.Launch(object{"name": "会员日"})
	u.single = "/messages/" + u.Create("/messages", object{"phone": number(1), "template_id": u.Template("marketing", "你好")})
	u.awaitField(u.campaign, "waiting_for", "send_window")
	node.Stop()
	return u
}

// serve starts a node, and opens the window that kept the work.
func (u *unfinished) serve(t *testing.T, config app.Config) *apptest.Node {
	node := apptest.StartWith(t, config)
	u.URL = node.URL
	u.Unlimited()
	return node
}

func (u *unfinished) requireSent() {
	u.T.Helper()
	require.Equal(u.T, counts{"accepted": 2}, u.Await(u.campaign, "finished"))
	u.awaitField(u.single, "state", "accepted")
}

// requireHeld also shows that a new message of the same template, and a new campaign, go out meanwhile.
func (u *unfinished) requireHeld() {
	u.T.Helper()
	before := len(u.gateway.Taken())
	u.awaitField("/messages/"+u.Create("/messages", object{"phone": number(2), "template_id": u.Call("GET "+u.single, nil)["template_id"]}), "state", "accepted")
	u.Await(u.Launch(nil), "finished")
	require.Equal(u.T, "old_copy", u.Call("GET "+u.campaign, nil)["waiting_for"])
	require.Equal(u.T, "pending", u.Call("GET "+u.single, nil)["state"])
	require.Len(u.T, u.gateway.Taken(), before+3)
}

func copyOf(t *testing.T, config app.Config) app.Config {
	original := config.Data
	config.Data = t.TempDir()
	require.NoError(t, os.CopyFS(config.Data, os.DirFS(original)))
	return config
}

const justMigrated = "UPDATE ledger_heartbeat SET seen_at = 0, marker = '', upgraded = TRUE"

func alterJobs(t *testing.T, config app.Config, statement string, args ...any) {
	jobs := db.Location{Source: config.Source("schedule"), Schema: schedulestore.Schema}
	require.NoError(t, jobs.Inspect(t.Context(), func(found db.Inspection) error {
		_, err := found.Exec(t.Context(), statement, args...)
		return err
	}))
}

func silence(t *testing.T, config app.Config, lasting time.Duration) {
	alter(t, config, fmt.Sprint("UPDATE ledger_heartbeat SET seen_at = seen_at - ", lasting.Milliseconds()))
}

func TestACopyOfTheFolderWaitsForAPersonWhoIsToldWhy(t *testing.T) {
	t.Parallel()
	u := stopWithUnfinishedWork(t, onSQLite(t))
	copied := copyOf(t, u.config)
	node := u.serve(t, copied)
	u.requireHeld()
	require.Contains(t, node.Logged(), "may be an old copy")
	admin := node.Admin()
	node.AwaitAlert(admin, "/admin/alerts?kind=work_held", "the data folder is a copy")
	node.AwaitAlert(u.Shop, "/alerts?kind=work_held", "waits for the administrator")
	listed := runOn(t, copied, "hold", "list").succeeds()
	for _, said := range []string{"this data folder is a copy", `campaign "会员日"`, "messages: 1", "--skip-unfinished"} {
		require.Contains(t, listed, said)
	}

	node.Restart()
	u.requireHeld()
	u.Member(access.Owner).Refused(403, "forbidden", "POST /admin/holds/release", object{})
	require.Len(t, admin.Call("POST /admin/holds/release", object{})["work"], 2)
	u.requireSent()
	require.Empty(t, admin.Call("GET /admin/holds", nil)["items"])
	require.NoError(t, node.Alerts.Round(t.Context()))
	require.Empty(t, admin.Items("/admin/alerts?kind=work_held&state=open"))
}

func TestACopyWrittenOverTheSameFilesIsKnownAndItsWorkCanBeSkipped(t *testing.T) {
	t.Parallel()
	u := stopWithUnfinishedWork(t, onSQLite(t))
	saved := os.DirFS(copyOf(t, u.config).Data)
	node := u.serve(t, u.config)
	u.requireSent()
	node.Stop()
	require.NoError(t, fs.WalkDir(saved, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(saved, name)
		require.NoError(t, err)
		return os.WriteFile(filepath.Join(u.config.Data, name), content, 0o600)
	}))

	u.serve(t, u.config)
	u.requireHeld()
	runOn(t, u.config, "release", "--skip-unfinished", "--merchant", u.ID.String()).fails("leave out --merchant")
	require.Contains(t, runOn(t, u.config, "release", "--skip-unfinished").succeeds(), "Nothing is held")
	require.Equal(t, counts{"unknown": 2}, u.Await(u.campaign, "finished"))
	require.Equal(t, "unknown", u.Call("GET "+u.single, nil)["state"])
	require.Equal(t, 1, u.gateway.Offers(number(1)))
}

func TestWhatIsNoCopyHoldsNothing(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*testing.T, app.Config) app.Config{
		"a restart within the hour": func(t *testing.T, config app.Config) app.Config {
			silence(t, config, 50*time.Minute)
			return config
		},
		"the same files under another path, with new modes and times": func(t *testing.T, config app.Config) app.Config {
			moved := filepath.Join(t.TempDir(), "volume")
			require.NoError(t, os.Rename(config.Data, moved))
			files, err := filepath.Glob(filepath.Join(moved, "*"))
			require.NoError(t, err)
			for _, file := range files {
				require.NoError(t, os.Chmod(file, 0o700))
				require.NoError(t, os.Chtimes(file, time.Now(), time.Now()))
			}
			config.Data = moved
			return config
		},
		"the first start after the upgrade": func(t *testing.T, config app.Config) app.Config {
			alter(t, config, justMigrated)
			return config
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := stopWithUnfinishedWork(t, onSQLite(t))
			node := u.serve(t, change(t, u.config))
			u.requireSent()
			require.NotContains(t, node.Logged(), "old copy")
		})
	}
}

func TestAnHoursSilenceHoldsScheduledAndRecurringCampaignsAndDigests(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := newSender(t, node)
	shop.AddCustomers(1)
	scheduled := shop.Launch(object{"send_at": time.Now().Add(time.Hour).Format(time.RFC3339)})
	draft := path.Base(shop.Draft(nil))
	weekly := "/jobs/" + shop.Create("/jobs", object{
		"kind": "campaign.repeat", "name": "weekly", "argument": object{"campaign_id": draft}, "timing": object{"cron": "0 10 1 1 *"},
	})
	node.Stop()
	silence(t, node.Config, 61*time.Minute)
	node.Restart()

	due := fmt.Appendf(nil, `{"campaign_id": %q, "send_at": %q}`, path.Base(scheduled), shop.Call("GET "+scheduled, nil)["send_at"])
	_, err := node.Campaign.Send(t.Context(), job.Firing{Ref: job.Ref{Merchant: shop.ID}, Argument: due}) // Its time comes.
	require.NoError(t, err)
	shop.awaitField(scheduled, "waiting_for", "old_copy")
	shop.Call("POST "+weekly+"/run", nil)
	apptest.Until(t, "the job has made its copy", func() bool { return len(shop.Items("/campaigns")) == 3 })
	repeated := "/campaigns/" + shop.Items("/campaigns")[0]["id"].(string)
	shop.awaitField(repeated, "waiting_for", "old_copy")
	shop.Call("POST /imports?kind=staff&wait=true", []byte("code,name\nS1,张三\n"))
	shop.Call("POST /imports?kind=receivables&wait=true", []byte("number,customer,amount,due_date,owner\nA1,Acme,10,2020-01-01,S1\n"))
	shop.Call("POST /receivables/scans", object{})
	apptest.Until(t, "a digest is made", func() bool { return len(shop.Items("/receivables/digests")) > 0 })
	shop.awaitField(shop.sendOne(number(1)), "state", "accepted")
	listed := runOn(t, node.Config, "hold", "list").succeeds()
	for _, said := range []string{"unused for over an hour", `job "weekly"`, "digests: "} {
		require.Contains(t, listed, said)
	}
	require.Equal(t, []string{number(1)}, shop.recipients())
	require.Equal(t, "queued", shop.Items("/receivables/digests")[0]["state"])

	require.Contains(t, runOn(t, node.Config, "release").succeeds(), "This goes on")
	shop.Await(scheduled, "finished")
	shop.Await(repeated, "finished")
	apptest.Until(t, "the digest is tried", func() bool { return shop.Items("/receivables/digests")[0]["state"] != "queued" })
}

func TestAMachineThatResumesSendsNothingBeforeItsNextHeartbeat(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	u := stopWithUnfinishedWork(t, config)
	node := apptest.StartWith(t, config)
	u.URL = node.URL
	apptest.Until(t, "the silence is seen", func() bool { // A beat may come between the two.
		silence(t, config, 2*time.Hour)
		return u.Call("GET "+u.campaign, nil)["waiting_for"] == "old_copy"
	})
	u.Unlimited()
	require.NoError(t, node.Delivery.Batches.Heartbeat(t.Context()))
	u.requireHeld()
}

func TestOldDataFromBeforeTheUpgradeWaits(t *testing.T) {
	t.Parallel()
	for said, age := range map[string]func(*testing.T, app.Config) app.Config{
		"opt-outs": func(t *testing.T, config app.Config) app.Config {
			if config = copyOf(t, config); disk.CreatedAt(config.Data).IsZero() { // This file system has no creation times, so only the long silence shows the copy.
				alterJobs(t, config, "UPDATE schedule_heartbeats SET seen_at = 1")
			}
			return config
		},
		"long overdue": func(t *testing.T, config app.Config) app.Config {
			alterJobs(t, config, "UPDATE jobs SET next_at = ? WHERE kind = 'campaign.send'", time.Now().Add(-16*time.Minute).UnixMilli())
			return config
		},
	} {
		t.Run(said, func(t *testing.T) {
			u := stopWithUnfinishedWork(t, onSQLite(t))
			node := apptest.StartWith(t, u.config)
			u.URL = node.URL
			u.Launch(object{"send_at": time.Now().Add(time.Hour).Format(time.RFC3339)})
			node.Stop()
			alter(t, u.config, justMigrated)
			config := age(t, u.config)
			u.serve(t, config)
			u.requireHeld()
			require.Contains(t, runOn(t, config, "hold", "list").succeeds(), said)
		})
	}
}

func stopWithADraft(t *testing.T) (shop sender, draft string, config app.Config) {
	node := apptest.StartWith(t, onSQLite(t))
	shop = newSender(t, node)
	shop.AddCustomers(1)
	draft = shop.Draft(nil)
	node.Stop()
	return shop, draft, node.Config
}

func TestSilenceWithNothingUnfinishedAsksNobody(t *testing.T) {
	t.Parallel()
	shop, draft, config := stopWithADraft(t)
	silence(t, config, 2*time.Hour)
	node := apptest.StartWith(t, config)
	shop.URL = node.URL
	apptest.Until(t, "the hold has lifted", func() bool { return strings.Contains(node.Logged(), "nothing waits") })
	shop.Call("POST "+draft+"/launch", nil)
	require.Equal(t, counts{"accepted": 1}, shop.Await(draft, "finished"))
}

func TestACopyWithNothingUnfinishedTellsAPersonAndKeepsItsDrafts(t *testing.T) {
	t.Parallel()
	shop, draft, config := stopWithADraft(t)
	config = copyOf(t, config)
	listed := runOn(t, config, "hold", "list").succeeds()
	require.Contains(t, listed, "is a copy", "before its first start")
	require.Contains(t, listed, "opt-outs, erasures")
	silence(t, config, 2*time.Hour) // It stays known as a copy.
	node := apptest.StartWith(t, config)
	shop.URL = node.URL
	require.NoError(t, node.Holds.LiftIfIdle(t.Context()))
	node.AwaitAlert(node.Admin(), "/admin/alerts?kind=work_held", "opt-outs, erasures")
	shop.Call("POST "+draft+"/launch", nil)
	shop.awaitField(draft, "waiting_for", "old_copy")
	runOn(t, config, "release").succeeds()
	require.Equal(t, counts{"accepted": 1}, shop.Await(draft, "finished"))
}

func TestACopyCanBeReleasedBeforeItsFirstStart(t *testing.T) {
	t.Parallel()
	u := stopWithUnfinishedWork(t, onSQLite(t))
	node := apptest.StartWith(t, u.config)
	u.URL = node.URL
	weekly := "/jobs/" + u.Create("/jobs", object{
		"kind": "campaign.repeat", "name": "weekly", "argument": object{"campaign_id": path.Base(u.Draft(nil))}, "timing": object{"cron": "0 10 1 1 *"},
	})
	node.Stop()
	copied := copyOf(t, u.config)
	alterJobs(t, copied, "UPDATE jobs SET next_at = ?1, due_at = ?1 WHERE kind = 'campaign.repeat'", time.Now().Add(-time.Second).UnixMilli())
	require.Contains(t, runOn(t, copied, "release", "--skip-unfinished").succeeds(), `campaign "会员日"`)
	u.serve(t, copied)
	require.Equal(t, counts{"unknown": 2}, u.Await(u.campaign, "finished"))
	require.Equal(t, "skipped", u.Items(weekly + "/runs")[0]["state"])
	require.Empty(t, u.gateway.Taken())
	require.Contains(t, runOn(t, copied, "hold", "list").succeeds(), "Nothing is held")
}
