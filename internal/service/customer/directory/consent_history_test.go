package directory_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/customer"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func customerPath(f *apptest.Fixture, number string) string {
	return "/customers/" + f.Items("/customers?phone=" + strings.TrimPrefix(number, "+86"))[0]["id"].(string)
}

// consentHistory returns the kind, status, source and time of each entry for 13800138000, newest first.
func consentHistory(f *apptest.Fixture) (lines []string) {
	for _, e := range f.Items(customerPath(f, "13800138000") + "/consents?limit=2") {
		require.NotEmpty(f.T, e["recorded_at"])
		lines = append(lines, fmt.Sprint(e["kind"], "|", e["status"], "|", e["source"], "|", e["at"]))
	}
	return lines
}

func TestConsentHistoryHasOnlyWhatWasRecorded(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	f.ImportCustomers("", "phone\n13800138000\n")
	require.Equal(t, object{"status": "unrecorded", "source": "", "at": nil, "opted_out": false}, f.Items("/customers")[0]["consent"])
	require.Empty(t, consentHistory(f))

	f.ImportCustomers("&consent_source=门店签名&consent_at=2023-03-01", "phone\n13800138000\n")
	f.ImportCustomers("&consent_source=other", "phone\n13800138000\n")
	for range 2 {
		f.ImportCustomers("", "phone,consent_source,consent_at\n13800138000,旧表,2020-01-01\n13800138000,有赞同步,\n")
	}
	path := customerPath(f, "13800138000")
	f.Call("PATCH "+path, object{"consent": object{"at": "2024-05-01 08:00"}})
	f.Call("PATCH "+path, object{"consent": f.Call("GET "+path, nil)["consent"]})
	require.Equal(t, []string{
		"consent|given||2024-05-01T00:00:00Z", "consent|given|有赞同步|<nil>", "consent|given|门店签名|2023-02-28T16:00:00Z",
	}, consentHistory(f))
}

func TestRefusalsInAFileStopMarketing(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	f.Channel(f.Gateway, nil)
	file := "手机号,是否退订,Accepts Marketing\n13800138000,否,yes\n13800138001,是,yes\n13800138002,,no\n13800138003,,\n13800138004,,否\n13800138004,,是\n"
	f.ImportCustomers("&dry_run=true", file)
	require.Empty(t, f.Items("/blacklist"))
	f.ImportCustomers("", file)
	require.Empty(t, f.Items("/attributes"))
	require.Equal(t, []any{"given", "refused", "refused", "unrecorded", "refused"}, f.ConsentStatuses())
	require.Equal(t, []any{"", "blacklist", "no_consent", "", "no_consent"}, f.SuppressionReasons())
	require.Len(t, f.Items("/blacklist"), 1)

	f.ImportCustomers("&consent_source=form", "phone,是否退订,consent_source\n13800138001,否,web\n13800138002,否,web\n")
	f.ImportCustomers("", "phone,是否同意营销\n13800138001,是\n13800138004,是\n")
	f.ImportCustomers("&fill_blanks=true", "phone,agrees\n13800138000,no\n13800138002,yes\n")
	require.Equal(t, []any{"no_consent", "blacklist", "no_consent", "", ""}, f.SuppressionReasons(), "only a yes lifts a no, and nothing an opt-out")

	f.Call("PATCH /settings", object{"require_consent": true})
	require.Equal(t, []any{"no_consent", "blacklist", "no_consent", "no_consent", ""}, f.SuppressionReasons())

	elsewhere := f.Node.Shop()
	elsewhere.ImportCustomers("", string(f.Try("GET /customers/export?language=zh", nil).Raw))
	require.Equal(t, f.ConsentStatuses(), elsewhere.ConsentStatuses(), "an export carries refusals")
	require.Len(t, elsewhere.Items("/blacklist"), 1)
}

func TestARefusalCountsEvenInARejectedRow(t *testing.T) {
	f := apptest.NewFixture(t, 2)
	job := f.ImportCustomers("", "phone,n,opt_out,agrees\n13900000000,many,,no\n13900000001,many,待定,\n13700000000,many,yes,\n")
	require.EqualValues(t, 3, job["rejected"])
	require.Equal(t, []any{"refused", "refused"}, f.ConsentStatuses())
	require.Subset(t, f.Items("/blacklist")[0], object{"phone": "+8613700000000", "source": "import"})
}

func TestAnAttributeNamedLikeAnOptOutSetsConsent(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	created := f.Call("POST /customers", object{"phone": "13800138000", "attributes": object{"是否退订": "是"}})
	require.Equal(t, "refused", created["consent"].(object)["status"])
	f.ImportCustomers("", "phone,是否退订\n13800138001,是\n13800138002,否\n")
	require.Len(t, f.Items("/blacklist"), 2)
	require.Equal(t, 1, f.CountMatches(`是否退订 == "否"`), "segments on the attribute go on working")
}

func TestOnlyANewYesLiftsARefusal(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	signed := object{"source": "shop"}
	created := f.Call("POST /customers", object{"phone": "13800138000", "consent": signed})
	after := func(consent any) any {
		return f.Call("PATCH /customers/"+created["id"].(string), object{"consent": consent})["consent"].(object)["status"]
	}
	require.Equal(t, "refused", after(object{"status": "refused"}))
	for _, old := range []any{signed, created["consent"], object{"source": "web", "at": "2020-01-01T00:00:00Z"}} {
		require.Equal(t, "refused", after(old))
	}
	require.Equal(t, "given", after(object{"source": "web"}))
}

func TestARefusalStopsWhatIsAlreadyOnItsWay(t *testing.T) {
	f := apptest.NewFixture(t, 8)
	campaign := f.LaunchStalled(2, nil)
	f.ImportCustomers("", "phone,agrees,opt_out\n"+f.Audience[5]+",no,\n"+f.Audience[6]+",,yes\n")
	f.Gateway.Resume()
	require.Equal(t, apptest.Counts{"accepted": 6, "suppressed": 2}, f.Await(campaign, "finished"))

	offer, notice := f.Template("marketing", "x"), f.Template("notice", "x")
	require.Equal(t, "suppressed no_consent", f.AwaitOutcome(f.SendMessage(offer, f.Audience[5])))
	require.Equal(t, "accepted", f.AwaitOutcome(f.SendMessage(notice, f.Audience[5])))
	f.Call("PATCH /settings", object{"require_consent": true})
	require.Equal(t, "suppressed no_consent", f.AwaitOutcome(f.SendMessage(offer, "13700000000")), "a stranger's consent is unrecorded")
}

func TestConsentFollowsTheBlacklist(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	entry := f.Call("POST /blacklist", object{"phone": "13800138000", "scope": "all", "reason": "投诉"})
	require.Equal(t, entry, f.Call("POST /blacklist", object{"phone": "13800138000", "reason": "other"}))
	f.ImportCustomers("", "phone,opt_out,consent_source\n13800138000,yes,shop\n")
	require.Equal(t, []object{entry}, f.Items("/blacklist"), "a block never narrows")
	require.Equal(t, []any{"refused"}, f.ConsentStatuses())

	f.Call("DELETE /blacklist/13800138000", nil)
	require.Equal(t, []any{"given"}, f.ConsentStatuses())
	require.Equal(t, []string{
		"opt_out_lifted|given||<nil>", fmt.Sprint("opt_out|refused|merchant|", entry["created_at"]), "consent|given|shop|<nil>",
	}, consentHistory(f))
}

func TestErasureDeletesConsentHistoryAndKeepsTheOptOut(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	f.ImportCustomers("&consent_source=shop", "phone\n13800138000\n")
	f.Call("POST /blacklist", object{"phone": "13800138000", "scope": "all", "reason": "asked"})
	require.Equal(t, http.StatusOK, f.Try("DELETE "+customerPath(f, "13800138000"), nil).Status)
	entries, err := db.Get[int](t.Context(), f.Node.Database(customer.Schema), "SELECT COUNT(*) FROM consents")
	require.NoError(t, err)
	require.Equal(t, []int{0, 0}, []int{entries, f.Node.CountDeliveryRows("consent_statuses")})

	kept := object{"scope": "all", "source": "erased", "reason": ""}
	require.Empty(t, f.Items("/blacklist"))
	require.Subset(t, f.Items("/blacklist?phone=13800138000")[0], kept)
	f.ImportCustomers("", "phone\n13800138000\n")
	require.Subset(t, f.Items("/blacklist")[0], kept)
	require.Equal(t, []string{"opt_out|refused|erased|<nil>"}, consentHistory(f))
	require.Subset(t, f.Call("POST /blacklist", object{"phone": "13800138000"}), kept)
}
