package campaign_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func newApprovalFixture(t *testing.T) (f *apptest.Fixture, approver *apptest.Shop) {
	f = apptest.NewFixture(t, 2)
	f.Channel(f.Gateway, nil)
	require.Equal(t, true, f.Call("PATCH /settings", object{"require_approval": true})["require_approval"])
	return f, f.Member(access.Finance)
}

func TestASecondPersonApprovesWhatTheySaw(t *testing.T) {
	f, approver := newApprovalFixture(t)
	editor := f.Member(access.Owner)
	path := editor.Draft(nil)
	seen := approver.Call("GET "+path, nil)
	require.Equal(t, []any{object{"kind": "user", "id": editor.Login.UserID, "name": "owner"}, nil, true},
		[]any{seen["edited_by"], seen["approval"], seen["needs_approval"]})
	editor.Refused(http.StatusConflict, "approval_required", "POST "+path+"/launch", nil)
	editor.Refused(http.StatusConflict, "approver_is_editor", "POST "+path+"/approve", nil)
	f.Refused(http.StatusForbidden, "approver_not_a_user", "POST "+path+"/approve", nil)

	key := editor.Stranger()
	key.Key = editor.Call("POST /keys", object{"name": "script", "scopes": []access.Scope{access.WriteCampaigns}})["key"].(string)
	revision := key.Call("PATCH "+path, object{"name": "changed"})["revision"]
	editor.Refused(http.StatusConflict, "approver_is_editor", "POST "+path+"/approve", nil)
	approver.Refused(http.StatusConflict, "revision_changed", "POST "+path+"/approve", object{"revision": seen["revision"]})
	approved := approver.Call("POST "+path+"/approve", object{"revision": revision})
	require.Equal(t, []any{approver.Login.UserID, false}, []any{approved["approval"].(object)["by"].(object)["id"], approved["needs_approval"]})

	editor.Call("POST "+path+"/launch", nil)
	require.Equal(t, apptest.Counts{"accepted": 2}, f.Await(path, "finished"))
	f.Call("PATCH /templates/"+seen["template_id"].(string), object{"body": "later"})
	sent := f.Call("GET "+path, nil)
	require.Equal(t, []any{revision, approved["approval"]}, []any{sent["revision"], sent["approval"]}, "the record stays")
	approver.Refused(http.StatusConflict, "wrong_state", "DELETE "+path+"/approval", nil)
}

func TestAChangeWithdrawsAnApprovalOfWhatIsNotLaunched(t *testing.T) {
	f, approver := newApprovalFixture(t)
	first := func(c object, list string) string { return "PATCH /segments/" + c[list].([]any)[0].(string) }
	template := func(c object) string { return "PATCH /templates/" + c["template_id"].(string) }
	approved := func() (string, object) {
		path := f.Draft(object{"exclude_segment_ids": []string{f.Segment("n == 0")}, "send_at": time.Now().Add(time.Hour).Format(time.RFC3339)})
		return path, approver.Call("POST "+path+"/approve", nil)
	}
	schedule := func() string {
		path, _ := approved()
		f.Call("POST "+path+"/launch", nil)
		return path
	}

	for name, change := range map[string]func(path string, c object){
		"wording":   func(_ string, c object) { f.Call(template(c), object{"signature": "别家"}) },
		"segment":   func(_ string, c object) { f.Call(first(c, "segment_ids"), object{"rule": "n >= 0"}) },
		"exclusion": func(_ string, c object) { f.Call(first(c, "exclude_segment_ids"), object{"rule": "n == 9"}) },
		"withdrawn": func(path string, _ object) { approver.Call("DELETE "+path+"/approval", nil) },
	} {
		path, c := approved()
		change(path, c)
		listed := f.Items("/campaigns")[0]
		require.Equal(t, []any{"draft", nil, true}, []any{listed["state"], listed["approval"], listed["needs_approval"]}, name)
		f.Refused(http.StatusConflict, "approval_required", "POST "+path+"/launch", nil)
	}
	path := schedule()
	approver.Call("DELETE "+path+"/approval", nil)
	f.Node.MakeScheduledCampaignsDue()
	f.Await(path, "failed")
	require.Equal(t, "approval_required", f.Call("GET "+path, nil)["error"].(object)["code"])

	path = schedule()
	require.Nil(t, f.Call("PATCH "+path, object{})["approval"])
	f.Refused(http.StatusConflict, "approval_required", "POST "+path+"/launch", nil)
	require.Empty(t, f.Items("/messages"))

	path, c := approved()
	f.Call(template(c), object{"name": "renamed"})
	f.Call(first(c, "segment_ids"), object{"name": "renamed"})
	f.Call("POST "+path+"/launch", nil)
	f.Node.MakeScheduledCampaignsDue()
	require.Equal(t, apptest.Counts{"accepted": 1}, f.Await(path, "finished"), "a new name changes nothing that is sent")
}

func TestWhoeverRewritesTheWordingOrARuleCannotApproveIt(t *testing.T) {
	f, approver := newApprovalFixture(t)
	editor, colleague := f.Member(access.Marketer), f.Member(access.Marketer)
	for _, rewrite := range []func(c object){
		func(c object) { colleague.Call("PATCH /templates/"+c["template_id"].(string), object{"body": "mine"}) },
		func(c object) {
			colleague.Call("PATCH /segments/"+c["segment_ids"].([]any)[0].(string), object{"rule": "n >= 0"})
		},
		func(c object) {
			colleague.Call("PATCH /segments/"+c["exclude_segment_ids"].([]any)[0].(string), object{"rule": "n == 9"})
		},
	} {
		path := editor.Draft(object{"exclude_segment_ids": []string{editor.Segment("n == 0")}})
		rewrite(editor.Call("GET "+path, nil))
		colleague.Refused(http.StatusConflict, "approver_is_editor", "POST "+path+"/approve", nil)
		approver.Call("POST "+path+"/approve", nil)

		f.Node.Advance(time.Millisecond) // Times are stored in milliseconds, and a tie counts against the approver.
		editor.Call("PATCH "+path, object{})
		colleague.Call("POST "+path+"/approve", nil)
	}

	path := editor.Draft(nil)
	c := editor.Call("GET "+path, nil)
	colleague.Call("PATCH /templates/"+c["template_id"].(string), object{"name": "renamed", "body": "${name}您好"})
	colleague.Call("PATCH /segments/"+c["segment_ids"].([]any)[0].(string), object{"name": "renamed", "rule": "true"})
	colleague.Call("POST "+path+"/approve", nil)
}

func TestACampaignListsWhoCouldApproveIt(t *testing.T) {
	f := apptest.NewFixture(t, 1)
	editor := f.Member(access.Owner)
	f.Member(access.Viewer)
	campaign := editor.Draft(nil)
	require.Empty(t, f.Items(campaign+"/approvers"))
	f.Member(access.Finance)
	require.Len(t, f.Items(campaign+"/approvers"), 1)
}
