package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/customer"
)

func given(source, at string) object {
	return object{"status": "given", "source": source, "at": at, "opted_out": false}
}

func (r *rig) upload(options, file string) object {
	return r.Call("POST /imports?wait=true"+options, []byte(file))
}

func (r *rig) customerAt(number string) string {
	return "/customers/" + r.Items("/customers?phone=" + strings.TrimPrefix(number, "+86"))[0]["id"].(string)
}

func (r *rig) consentStatuses() (all []any) {
	for _, c := range r.Items("/customers") {
		all = append(all, c["consent"].(object)["status"])
	}
	return all
}

// consentHistory has the kind, status, source and time of each entry, newest first.
func (r *rig) consentHistory() (lines []string) {
	for _, e := range r.Items(r.customerAt("13800138000") + "/consents?limit=2") {
		require.NotEmpty(r.T, e["recorded_at"])
		lines = append(lines, fmt.Sprint(e["kind"], "|", e["status"], "|", e["source"], "|", e["at"]))
	}
	return lines
}

// leftOut runs a marketing campaign to everyone, and returns each customer's reason, by phone.
func (r *rig) leftOut() (reasons []any) {
	campaign := r.Launch(object{"template_id": r.Template("marketing", "八折")})
	r.Await(campaign, "finished")
	for _, m := range r.Messages(campaign, "") {
		reasons = append(reasons, m["reason"])
	}
	return reasons
}

func TestTheHistoryOfConsentMakesNothingUp(t *testing.T) {
	r := newRig(t, 0)
	r.upload("", "phone\n13800138000\n")
	require.Equal(t, object{"status": "unrecorded", "source": "", "at": nil, "opted_out": false}, r.Items("/customers")[0]["consent"])
	require.Empty(t, r.consentHistory())

	r.upload("&consent_source=门店签名&consent_at=2023-03-01", "phone\n13800138000\n")
	r.upload("&consent_source=other", "phone\n13800138000\n")
	for range 2 {
		r.upload("", "phone,consent_source,consent_at\n13800138000,旧表,2020-01-01\n13800138000,有赞同步,\n")
	}
	path := r.customerAt("13800138000")
	r.Call("PATCH "+path, object{"consent": object{"at": "2024-05-01 08:00"}})
	r.Call("PATCH "+path, object{"consent": r.Call("GET "+path, nil)["consent"]})
	require.Equal(t, []string{
		"consent|given||2024-05-01T00:00:00Z", "consent|given|有赞同步|<nil>", "consent|given|门店签名|2023-02-28T16:00:00Z",
	}, r.consentHistory())
}

func TestRefusalsInAFileStopMarketing(t *testing.T) {
	r := newRig(t, 0)
	r.Channel(r.gateway, nil)
	file := "手机号,是否退订,Accepts Marketing\n13800138000,否,yes\n13800138001,是,yes\n13800138002,,no\n13800138003,,\n13800138004,,否\n13800138004,,是\n"
	r.upload("&dry_run=true", file)
	require.Empty(t, r.Items("/blacklist"))
	r.upload("", file)
	require.Empty(t, r.Items("/attributes"))
	require.Equal(t, []any{"given", "refused", "refused", "unrecorded", "refused"}, r.consentStatuses())
	require.Equal(t, []any{"", "blacklist", "no_consent", "", "no_consent"}, r.leftOut())
	require.Len(t, r.Items("/blacklist"), 1)

	r.upload("&consent_source=form", "phone,是否退订,consent_source\n13800138001,否,web\n13800138002,否,web\n")
	r.upload("", "phone,是否同意营销\n13800138001,是\n13800138004,是\n")
	r.upload("&fill_blanks=true", "phone,agrees\n13800138000,no\n13800138002,yes\n")
	require.Equal(t, []any{"no_consent", "blacklist", "no_consent", "", ""}, r.leftOut(), "only a yes lifts a no, and nothing an opt-out")

	r.Call("PATCH /settings", object{"require_consent": true})
	require.Equal(t, []any{"no_consent", "blacklist", "no_consent", "no_consent", ""}, r.leftOut())

	elsewhere := &rig{Shop: r.node.Shop()}
	elsewhere.upload("", string(r.Try("GET /customers/export?language=zh", nil).Raw))
	require.Equal(t, r.consentStatuses(), elsewhere.consentStatuses(), "an export carries refusals")
	require.Len(t, elsewhere.Items("/blacklist"), 1)
}

func TestARefusalCountsEvenInARejectedRow(t *testing.T) {
	r := newRig(t, 2)
	job := r.upload("", "phone,n,opt_out,agrees\n13900000000,many,,no\n13900000001,many,待定,\n13700000000,many,yes,\n")
	require.EqualValues(t, 3, job["rejected"])
	require.Equal(t, []any{"refused", "refused"}, r.consentStatuses())
	require.Subset(t, r.Items("/blacklist")[0], object{"phone": "+8613700000000", "source": "import"})
}

func TestAnAttributeThatAsksAboutMarketingIsHeeded(t *testing.T) {
	r := newRig(t, 0)
	made := r.Call("POST /customers", object{"phone": "13800138000", "attributes": object{"是否退订": "是"}})
	require.Equal(t, "refused", made["consent"].(object)["status"])
	r.upload("", "phone,是否退订\n13800138001,是\n13800138002,否\n")
	require.Len(t, r.Items("/blacklist"), 2)
	require.EqualValues(t, 1, r.matching(`是否退订 == "否"`), "segments on the attribute go on working")
}

func TestOnlyANewYesLiftsARefusal(t *testing.T) {
	r := newRig(t, 0)
	signed := object{"source": "shop"}
	made := r.Call("POST /customers", object{"phone": "13800138000", "consent": signed})
	after := func(consent any) any {
		return r.Call("PATCH /customers/"+made["id"].(string), object{"consent": consent})["consent"].(object)["status"]
	}
	require.Equal(t, "refused", after(object{"status": "refused"}))
	for _, old := range []any{signed, made["consent"], object{"source": "web", "at": "2020-01-01T00:00:00Z"}} {
		require.Equal(t, "refused", after(old))
	}
	require.Equal(t, "given", after(object{"source": "web"}))
}

func TestARefusalStopsWhatIsAlreadyOnItsWay(t *testing.T) {
	r := newRig(t, 8)
	campaign := r.stall(2, nil)
	r.upload("", "phone,agrees,opt_out\n"+r.audience[5]+",no,\n"+r.audience[6]+",,yes\n")
	r.gateway.Open()
	require.Equal(t, counts{"accepted": 6, "suppressed": 2}, r.Await(campaign, "finished"))

	offer, notice := r.Template("marketing", "x"), r.Template("notice", "x")
	require.Equal(t, "suppressed no_consent", r.settled(r.send(offer, r.audience[5])))
	require.Equal(t, "accepted", r.settled(r.send(notice, r.audience[5])))
	r.Call("PATCH /settings", object{"require_consent": true})
	require.Equal(t, "suppressed no_consent", r.settled(r.send(offer, "13700000000")), "a stranger's consent is unrecorded")
}

func TestConsentFollowsTheBlacklist(t *testing.T) {
	r := newRig(t, 0)
	entry := r.Call("POST /blacklist", object{"phone": "13800138000", "scope": "all", "reason": "投诉"})
	require.Equal(t, entry, r.Call("POST /blacklist", object{"phone": "13800138000", "reason": "other"}))
	r.upload("", "phone,opt_out,consent_source\n13800138000,yes,shop\n")
	require.Equal(t, []object{entry}, r.Items("/blacklist"), "a block never narrows")
	require.Equal(t, []any{"refused"}, r.consentStatuses())

	r.Call("DELETE /blacklist/13800138000", nil)
	require.Equal(t, []any{"given"}, r.consentStatuses())
	require.Equal(t, []string{
		"opt_out_lifted|given||<nil>", fmt.Sprint("opt_out|refused|merchant|", entry["created_at"]), "consent|given|shop|<nil>",
	}, r.consentHistory())
}

func TestErasureTakesTheHistoryAndLeavesTheOptOutShownTruly(t *testing.T) {
	r := newRig(t, 0)
	r.upload("&consent_source=shop", "phone\n13800138000\n")
	r.Call("POST /blacklist", object{"phone": "13800138000", "scope": "all", "reason": "asked"})
	require.Equal(t, http.StatusOK, r.Try("DELETE "+r.customerAt("13800138000"), nil).Status)
	entries, err := db.Get[int](t.Context(), r.database(customer.Schema), "SELECT COUNT(*) FROM consents")
	require.NoError(t, err)
	require.Equal(t, []int{0, 0}, []int{entries, r.rowsIn("consent_statuses")})

	kept := object{"scope": "all", "source": "erased", "reason": ""}
	require.Empty(t, r.Items("/blacklist"))
	require.Subset(t, r.Items("/blacklist?phone=13800138000")[0], kept)
	r.upload("", "phone\n13800138000\n")
	require.Subset(t, r.Items("/blacklist")[0], kept)
	require.Equal(t, []string{"opt_out|refused|erased|<nil>"}, r.consentHistory())
	require.Subset(t, r.Call("POST /blacklist", object{"phone": "13800138000"}), kept)
}
