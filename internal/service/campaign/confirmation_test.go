package campaign_test

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func confirmationOf(preflight object) object {
	return object{"revision": preflight["revision"], "prices": preflight["prices"], "sending": preflight["sending"], "parts": preflight["parts"]}
}

func inHalfAnHour() string { return time.Now().Add(30 * time.Minute).Format(time.RFC3339) }

// runSendJob fires a scheduled campaign's job, and returns how the run ends.
func runSendJob(t *testing.T, node *apptest.Node, shop *apptest.Shop, campaign string) (err error) {
	argument := fmt.Appendf(nil, `{"campaign_id": %q, "send_at": %q}`, path.Base(campaign), shop.Call("GET "+campaign, nil)["send_at"])
	apptest.Until(t, "the run has ended", func() bool {
		var step job.Step
		step, err = node.Campaign.Send(t.Context(), job.Firing{Ref: job.Ref{Merchant: shop.ID}, Argument: argument})
		return step.Cursor == ""
	})
	return err
}

func TestALaunchIsRefusedIfWhatWasSeenHasChanged(t *testing.T) {
	f := apptest.NewFixture(t, 30)
	channel := "/channels/" + f.Channel(f.Gateway, object{"price": "0.045"})["id"].(string)
	template, segment := f.Template("marketing", "九折"), f.Segment(`n < 10 || "new" in tags`)
	campaign := f.Draft(object{"template_id": template, "segment_ids": []string{segment}})
	for _, change := range []struct {
		code, request string
		body          object
	}{
		{"revision_changed", "PATCH /templates/" + template, object{"body": "免费"}},
		{"revision_changed", "PATCH /templates/" + template, object{"validity_seconds": 3600}},
		{"revision_changed", "PATCH " + campaign, object{"segment_ids": []string{segment, f.Segment("n == 29")}}},
		{"revision_changed", "PATCH /segments/" + segment, object{"rule": `n < 5 || "new" in tags`}},
		{"prices_changed", "PATCH " + channel, object{"price": "0.09"}},
		{"audience_grown", "POST /customers", object{"phone": "13800138000", "tags": []string{"new"}}},
	} {
		confirmed := confirmationOf(f.Preflight(campaign))
		f.Call(change.request, change.body)
		f.Refused(http.StatusConflict, change.code, "POST "+campaign+"/launch", confirmed)
	}
	require.Equal(t, "draft", f.Call("GET "+campaign, nil)["state"])

	confirmed := confirmationOf(f.Preflight(campaign))
	f.Call("POST "+campaign+"/launch", confirmed)
	require.Equal(t, apptest.Counts{"accepted": 7}, f.Await(campaign, "finished"))
	f.Call("PATCH /templates/"+template, object{"body": "五折"})
	f.Call("POST "+campaign+"/launch", confirmed) // A second click changes nothing.
	require.Len(t, f.Gateway.Taken(), 7)
}

func TestALaunchIsRefusedIfMoreWouldBeSentThanWasSeen(t *testing.T) {
	f := apptest.NewFixture(t, 4)
	f.Channel(f.Gateway, nil)
	code := func(place int, value string) {
		f.Call("POST /imports?kind=customers&wait=true", []byte("phone,code\n"+f.Audience[place]+","+value))
	}
	code(0, "A")
	code(1, "B")
	f.Call("POST /blacklist", object{"phone": f.Audience[1]})
	campaign := f.Draft(object{"template_id": f.Template("marketing", "券码${code}")})
	for _, grow := range []func(){
		func() { code(2, "C") },
		func() { f.Call("DELETE /blacklist/"+f.Audience[1], nil) },
		func() { code(0, strings.Repeat("长", 80)) },
	} {
		confirmed := confirmationOf(f.Preflight(campaign))
		grow()
		f.Refused(http.StatusConflict, "audience_grown", "POST "+campaign+"/launch", confirmed)
	}
	confirmed := confirmationOf(f.Preflight(campaign))
	f.Call("POST /blacklist", object{"phone": f.Audience[1]})
	f.Call("POST "+campaign+"/launch", confirmed)
	require.Equal(t, apptest.Counts{"accepted": 2, "suppressed": 2}, f.Await(campaign, "finished"))
}
