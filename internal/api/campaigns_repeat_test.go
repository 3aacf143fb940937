package api_test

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

func (r *rig) firingOf(draft string, late time.Duration) job.Firing {
	return job.Firing{
		Ref: job.Ref{Merchant: r.ID}, Run: ident.New(), At: time.Now().Add(-late), Late: late,
		Argument: []byte(`{"campaign_id": "` + path.Base(draft) + `"}`),
	}
}

func (r *rig) repeat(firing job.Firing) error {
	_, err := r.node.Campaign.Repeat(r.T.Context(), firing)
	return err
}

func (r *rig) copiesOf(draft string) []object {
	return r.Items("/campaigns?copy_of=" + path.Base(draft))
}

// nextCopy fires once, and returns the path of the copy.
func (r *rig) nextCopy(draft string, late time.Duration) string {
	require.NoError(r.T, r.repeat(r.firingOf(draft, late)))
	return "/campaigns/" + r.copiesOf(draft)[0]["id"].(string)
}

func TestEachRunLaunchesOneCopyToTheSegmentAsItStands(t *testing.T) {
	r := newRig(t, 3)
	r.Channel(r.gateway, nil)
	draft := r.Draft(object{"segment_ids": []string{r.Segment(`"today" in tags`)}})
	require.Empty(t, r.Await(r.nextCopy(draft, 0), "finished"), "an empty audience is no failure")

	r.Create("/customers", object{"phone": "13800138000", "name": "A", "tags": []string{"today"}})
	firing := r.firingOf(draft, 0)
	var nodes sync.WaitGroup
	for range 4 {
		nodes.Go(func() { assert.NoError(t, r.repeat(firing)) })
	}
	nodes.Wait()
	require.NoError(t, r.repeat(firing))
	copies := r.copiesOf(draft)
	require.Len(t, copies, 2)
	require.Equal(t, path.Base(draft), copies[0]["copy_of"])
	require.Equal(t, counts{"accepted": 1}, r.Await("/campaigns/"+copies[0]["id"].(string), "finished"))
	require.Equal(t, []string{"+8613800138000"}, r.gateway.Recipients())
	require.Equal(t, "draft", r.Call("GET "+draft, nil)["state"])
	apptest.Until(t, "both launches are audited", func() bool { return len(r.Items("/audit?action=launch-campaign")) == 2 })
}

func TestAnApprovalHoldsForCopiesUntilTheDraftChanges(t *testing.T) {
	r := newRig(t, 1)
	r.Channel(r.gateway, nil)
	r.Call("PATCH /settings", object{"require_approval": true})
	draft := r.Draft(nil)
	require.ErrorContains(t, r.repeat(r.firingOf(draft, 0)), "must approve")
	approved := r.Member(access.Finance).Call("POST "+draft+"/approve", object{})
	for range 2 {
		require.Equal(t, counts{"accepted": 1}, r.Await(r.nextCopy(draft, 0), "finished"))
	}
	r.Call("PATCH /templates/"+approved["template_id"].(string), object{"body": "another text"})
	require.ErrorContains(t, r.repeat(r.firingOf(draft, 0)), "approved again")
	require.Len(t, r.copiesOf(draft), 2)
}

func TestALateCopyWaitsForAPersonAndASuspendedMerchantGetsNone(t *testing.T) {
	r := newRig(t, 1)
	r.Channel(r.gateway, nil)
	draft := r.Draft(nil)
	late := r.nextCopy(draft, 2*time.Hour)
	require.Equal(t, "send_time_missed", r.Call("GET "+late, nil)["error"].(object)["code"])
	conditions, err := r.node.Campaign.Conditions(t.Context())
	require.NoError(t, err)
	require.Len(t, conditions, 1)
	require.Equal(t, []any{r.ID, alert.CampaignLate}, []any{conditions[0].Merchant, conditions[0].Kind})
	require.Empty(t, r.gateway.Recipients())
	r.Call("POST "+late+"/launch", nil)
	require.Equal(t, counts{"accepted": 1}, r.Await(late, "finished"))

	r.node.Admin().Call("POST /admin/merchants/"+r.ID.String()+"/suspend", object{"reason": "complaints"})
	require.ErrorContains(t, r.repeat(r.firingOf(draft, 0)), "suspended")
	require.Len(t, r.copiesOf(draft), 1)
}

func TestACopyThatTheWalletCannotPayForFailsAloud(t *testing.T) {
	shop := newPricedRig(t, 2)
	failed := shop.nextCopy(shop.Draft(object{"template_id": shop.template}), 0)
	shop.Await(failed, "failed")
	conditions, err := shop.node.Campaign.Conditions(t.Context())
	require.NoError(t, err)
	require.Len(t, conditions, 1)
	require.Contains(t, conditions[0].Text.English, "the wallet does not hold enough")
	shop.Refused(http.StatusConflict, "wrong_state", "POST "+failed+"/launch", nil)
}

func TestOnlyAMerchantsOwnDraftCanBeRepeated(t *testing.T) {
	r := newRig(t, 1)
	r.Channel(r.gateway, nil)
	for argument, cause := range map[string]string{
		`{}`: "name the draft", `{"campaign_id": 1}`: "name the draft",
		string(r.firingOf(r.node.Shop().Draft(nil), 0).Argument): "no such campaign",
		string(r.firingOf(r.Launch(nil), 0).Argument):            "only a draft",
	} {
		require.ErrorContains(t, r.node.Campaign.CheckRepeat(t.Context(), r.ID, []byte(argument)), cause)
	}
	require.NoError(t, r.node.Campaign.CheckRepeat(t.Context(), r.ID, r.firingOf(r.Draft(nil), 0).Argument))
}

func TestTheSchedulerFiresARecurringCampaign(t *testing.T) {
	r := newRig(t, 1)
	r.Channel(r.gateway, nil)
	draft := r.Draft(nil)
	require.NoError(t, r.node.Schedule.Put(t.Context(), job.Spec{
		Ref: job.Ref{Merchant: r.ID, Kind: "campaign.repeat"}, Argument: r.firingOf(draft, 0).Argument, Timing: job.Timing{Every: time.Second},
	}))
	apptest.Until(t, "it has been sent twice", func() bool { return len(r.gateway.Recipients()) >= 2 })
}
