package campaign_test

import (
	"net/http"
	"path"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestWhatAScheduledOrRecurringCampaignUsesCannotBeDeleted(t *testing.T) {
	f := apptest.NewFixture(t, 1)
	channel := "/channels/" + f.Channel(f.Gateway, nil)["id"].(string)
	template, included, excluded := f.Template("marketing", "九折"), f.Segment("true"), f.Segment("false")
	fields := object{"name": "周末", "template_id": template, "segment_ids": []string{included}, "exclude_segment_ids": []string{excluded}}
	parts := []string{"/templates/" + template, "/segments/" + included, "/segments/" + excluded, channel}
	allRefused := func() {
		for _, part := range parts {
			require.Contains(t, f.Refused(http.StatusConflict, "in_use", "DELETE "+part, nil), "周末")
		}
	}

	draft := f.Draft(fields)
	repeat := f.Create("/jobs", object{
		"kind": "campaign.repeat", "name": "每周", "argument": object{"campaign_id": path.Base(draft)}, "timing": object{"every_seconds": 86400},
	})
	allRefused()
	require.Equal(t, []any{object{"id": repeat, "name": "每周"}}, f.Call("GET "+draft, nil)["repeated_by"])
	for _, request := range []string{"POST " + draft + "/launch", "POST " + draft + "/cancel", "DELETE " + draft} {
		require.Contains(t, f.Refused(http.StatusConflict, "campaign_repeats", request, nil), "每周")
	}

	f.Call("DELETE /jobs/"+repeat, nil)
	f.Call("PATCH "+draft, object{"send_at": inHalfAnHour()})
	f.Call("POST "+draft+"/launch", nil)
	allRefused()
	spare := f.Channel(gatewaytest.Start(t), nil)
	f.Call("DELETE /channels/"+spare["id"].(string), nil)

	f.Call("POST "+draft+"/cancel", nil)
	for _, part := range parts {
		f.Call("DELETE "+part, nil)
	}
}

func TestATagThatOnlyAKeptRuleNamesCannotBeDeleted(t *testing.T) {
	f := apptest.NewFixture(t, 1)
	f.Channel(f.Gateway, nil)
	f.Create("/customers", object{"phone": "13800138000", "tags": []string{"投诉"}})
	excluded := f.Segment(`"投诉" in tags`)
	f.Launch(object{"name": "周末", "exclude_segment_ids": []string{excluded}, "send_at": inHalfAnHour()})
	f.Call("PATCH /segments/"+excluded, object{"rule": "false"})
	require.Contains(t, f.Refused(http.StatusConflict, "in_use", "DELETE /tags/"+f.Items("/tags")[0]["id"].(string), nil), "周末")
}

func TestThePlatformCannotDeleteAChannelThatAMerchantsCampaignNeeds(t *testing.T) {
	f := apptest.NewPricedFixture(t, 0)
	f.Launch(object{"template_id": f.TemplateID, "send_at": inHalfAnHour()})
	f.Admin.Refused(http.StatusConflict, "in_use", "DELETE /admin"+f.ChannelPath, nil)
}
