package campaign_test

import (
	"net/http"
	"path"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func firingOf(f *apptest.Fixture, draft string, late time.Duration) job.Firing {
	return job.Firing{
		Ref: job.Ref{Merchant: f.ID}, Run: ident.New(), At: time.Now().Add(-late), Late: late,
		Argument: []byte(`{"campaign_id": "` + path.Base(draft) + `"}`),
	}
}

func runRepeat(f *apptest.Fixture, firing job.Firing) error {
	_, err := f.Node.Campaign.Repeat(f.T.Context(), firing)
	return err
}

func copiesOf(f *apptest.Fixture, draft string) []object {
	return f.Items("/campaigns?copy_of=" + path.Base(draft))
}

// nextCopy runs the repeat job once, and returns the path of the copy.
func nextCopy(f *apptest.Fixture, draft string, late time.Duration) string {
	require.NoError(f.T, runRepeat(f, firingOf(f, draft, late)))
	return "/campaigns/" + copiesOf(f, draft)[0]["id"].(string)
}

func TestEachRunLaunchesOneCopyToTheSegmentsCurrentMembers(t *testing.T) {
	f := apptest.NewFixture(t, 3)
	f.Channel(f.Gateway, nil)
	draft := f.Draft(object{"segment_ids": []string{f.Segment(`"today" in tags`)}})
	require.Empty(t, f.Await(nextCopy(f, draft, 0), "finished"), "an empty audience is no failure")

	f.Create("/customers", object{"phone": "13800138000", "name": "A", "tags": []string{"today"}})
	firing := firingOf(f, draft, 0)
	var nodes sync.WaitGroup
	for range 4 {
		nodes.Go(func() { assert.NoError(t, runRepeat(f, firing)) })
	}
	nodes.Wait()
	require.NoError(t, runRepeat(f, firing))
	copies := copiesOf(f, draft)
	require.Len(t, copies, 2)
	require.Equal(t, path.Base(draft), copies[0]["copy_of"])
	require.Equal(t, apptest.Counts{"accepted": 1}, f.Await("/campaigns/"+copies[0]["id"].(string), "finished"))
	require.Equal(t, []string{"+8613800138000"}, f.Gateway.Recipients())
	require.Equal(t, "draft", f.Call("GET "+draft, nil)["state"])
	apptest.Until(t, "both launches are audited", func() bool { return len(f.Items("/audit?action=launch-campaign")) == 2 })
}

func TestAnApprovalHoldsForCopiesUntilTheDraftChanges(t *testing.T) {
	f := apptest.NewFixture(t, 1)
	f.Channel(f.Gateway, nil)
	f.Call("PATCH /settings", object{"require_approval": true})
	draft := f.Draft(nil)
	require.ErrorContains(t, runRepeat(f, firingOf(f, draft, 0)), "must approve")
	approved := f.Member(access.Finance).Call("POST "+draft+"/approve", object{})
	for range 2 {
		require.Equal(t, apptest.Counts{"accepted": 1}, f.Await(nextCopy(f, draft, 0), "finished"))
	}
	f.Call("PATCH /templates/"+approved["template_id"].(string), object{"body": "another text"})
	require.ErrorContains(t, runRepeat(f, firingOf(f, draft, 0)), "approved again")
	require.Len(t, copiesOf(f, draft), 2)
}

func TestALateCopyWaitsForAPersonAndASuspendedMerchantGetsNone(t *testing.T) {
	f := apptest.NewFixture(t, 1)
	f.Channel(f.Gateway, nil)
	draft := f.Draft(nil)
	late := nextCopy(f, draft, 2*time.Hour)
	require.Equal(t, "send_time_missed", f.Call("GET "+late, nil)["error"].(object)["code"])
	conditions, err := f.Node.Campaign.Conditions(t.Context())
	require.NoError(t, err)
	require.Len(t, conditions, 1)
	require.Equal(t, []any{f.ID, alert.CampaignLate}, []any{conditions[0].Merchant, conditions[0].Kind})
	require.Empty(t, f.Gateway.Recipients())
	f.Call("POST "+late+"/launch", nil)
	require.Equal(t, apptest.Counts{"accepted": 1}, f.Await(late, "finished"))

	f.Node.Admin().Call("POST /admin/merchants/"+f.ID.String()+"/suspend", object{"reason": "complaints"})
	require.ErrorContains(t, runRepeat(f, firingOf(f, draft, 0)), "suspended")
	require.Len(t, copiesOf(f, draft), 1)
}

func TestACopyThatTheWalletCannotPayForFailsWithAnAlert(t *testing.T) {
	f := apptest.NewPricedFixture(t, 2)
	failed := nextCopy(f.Fixture, f.Draft(object{"template_id": f.TemplateID}), 0)
	f.Await(failed, "failed")
	conditions, err := f.Node.Campaign.Conditions(t.Context())
	require.NoError(t, err)
	require.Len(t, conditions, 1)
	require.Contains(t, conditions[0].Text.English, "the wallet does not hold enough")
	f.Refused(http.StatusConflict, "wrong_state", "POST "+failed+"/launch", nil)
}

func TestOnlyAMerchantsOwnDraftCanBeRepeated(t *testing.T) {
	f := apptest.NewFixture(t, 1)
	f.Channel(f.Gateway, nil)
	for argument, cause := range map[string]string{
		`{}`: "name the draft", `{"campaign_id": 1}`: "name the draft",
		string(firingOf(f, f.Node.Shop().Draft(nil), 0).Argument): "no such campaign",
		string(firingOf(f, f.Launch(nil), 0).Argument):            "only a draft",
	} {
		require.ErrorContains(t, f.Node.Campaign.CheckRepeat(t.Context(), f.ID, []byte(argument)), cause)
	}
	require.NoError(t, f.Node.Campaign.CheckRepeat(t.Context(), f.ID, firingOf(f, f.Draft(nil), 0).Argument))
}

func TestTheSchedulerFiresARecurringCampaign(t *testing.T) {
	f := apptest.NewFixture(t, 1)
	f.Channel(f.Gateway, nil)
	draft := f.Draft(nil)
	require.NoError(t, f.Node.Schedule.Put(t.Context(), job.Spec{
		Ref: job.Ref{Merchant: f.ID, Kind: "campaign.repeat"}, Argument: firingOf(f, draft, 0).Argument, Timing: job.Timing{Every: time.Second},
	}))
	apptest.Until(t, "the campaign has been sent twice", func() bool { return len(f.Gateway.Recipients()) >= 2 })
}
