package directory_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestAnOldYesLiftsNoRefusal(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	const header = "手机号,是否同意营销,consent_source,consent_at\n"
	file := header + "13800138000,是,门店,2024-01-01\n13800138001,是,门店,2024-01-01\n13800138002,是,门店,\n"
	f.ImportCustomers("", file)
	for number, at := range map[string]string{"13800138000": "2025-06-01", "13800138001": "2023-01-01", "13800138002": "2025-06-01"} {
		f.Call("PATCH "+customerPath(f, number), object{"consent": object{"status": "refused", "at": at + "T00:00:00Z"}})
	}
	f.ImportCustomers("", file)
	f.ImportCustomers("", header+"13800138000,是,网站,2025-01-01\n")
	f.ImportCustomers("&consent_at=2025-01-01", "手机号,是否同意营销\n13800138000,是\n")
	f.Call("PATCH "+customerPath(f, "13800138000"), object{"consent": object{"status": "given", "at": "2025-01-01T00:00:00Z"}})
	require.Equal(t, []any{"refused", "refused", "refused"}, f.ConsentStatuses())

	f.ImportCustomers("", header+"13800138000,是,门店,2025-07-01\n13800138001,是,,\n")
	f.ImportCustomers("&consent_source=门店", "手机号,是否同意营销\n13800138002,是\n")
	require.Equal(t, []any{"given", "given", "given"}, f.ConsentStatuses())
}

func TestAnAnswerThatCannotBeReadRefusesUntilAYes(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	f.Channel(f.Gateway, nil)
	for range 2 {
		job := f.ImportCustomers("", "手机号,是否退订\n13800138000,待定\n13800138001,客户要求退订\n13800138002,没有退订\n")
		require.EqualValues(t, 0, job["rejected"])
	}
	f.Call("POST /customers", object{"phone": "13800138003", "attributes": object{"DNC": "x"}})
	require.Equal(t, []any{"no_consent", "blacklist", "", "no_consent"}, f.SuppressionReasons())
	require.Equal(t, []string{"consent|refused|是否退订: 待定|<nil>"}, consentHistory(f))
	f.ImportCustomers("", "phone,agrees\n13800138000,yes\n")
	require.Equal(t, []any{"given", "refused", "unrecorded", "refused"}, f.ConsentStatuses())
}

func TestRefusalsUnderOtherHeadersAndInTags(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	f.ImportCustomers("", "手机号,状态,标签,订单状态,是否退订,是否退订,是否同意营销(0是1否)\n"+
		"13800138000,已退订,,,,,\n13800138001,,vip|已退订,,,,\n13800138002,正常,,已退订,,,\n13800138003,,,,否,是,\n13800138004,,,,,,1\n13800138005,,,,,,0\n")
	require.Equal(t, []any{"refused", "refused", "unrecorded", "refused", "refused", "given"}, f.ConsentStatuses())
	require.Equal(t, []any{"+8613800138003"}, apptest.Pluck(f.Items("/blacklist"), "phone"))
	require.Equal(t, []any{"状态", "订单状态"}, apptest.Pluck(f.Items("/attributes"), "name"))

	f.Call("PATCH "+customerPath(f, "13800138001"), object{"consent": object{"status": "given"}, "tags": []string{"已退订", "new"}})
	f.Call("PATCH "+customerPath(f, "13800138002"), object{"add_tags": []string{"Unsubscribed"}})
	require.Equal(t, []any{"given", "refused"}, f.ConsentStatuses()[1:3], "a tag counts as it is given")
}

func TestRenamingAnAttributeAppliesItsAnswers(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	f.Channel(f.Gateway, nil)
	f.ImportCustomers("", "phone,flag\n13800138000,是\n13800138001,否\n13800138002,待定\n13800138003,\n")
	path := "PATCH /attributes/" + f.Items("/attributes")[0]["id"].(string)
	f.Create("/attributes", object{"name": "DNC", "type": "text"})
	f.Refused(409, "attribute_exists", path, object{"name": "dnc"})
	require.Empty(t, f.Items("/blacklist"))

	f.Call(path, object{"name": "是否退订"})
	require.Equal(t, []any{"blacklist", "", "no_consent", ""}, f.SuppressionReasons())
	f.Call("DELETE /blacklist/13800138000", nil)
	f.Call(path, object{"name": "退订情况"})
	require.Empty(t, f.Items("/blacklist"), "the values mean what they did")
}

func TestARefusalSurvivesErasure(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	f.Channel(f.Gateway, nil)
	f.ImportCustomers("", "phone,agrees\n13800138000,no\n13800138001,no\n13800138002,no\n13800138003,no\n13800138004,yes\n")
	for _, number := range apptest.Pluck(f.Items("/customers"), "phone") {
		f.ErasePhone(number.(string))
	}
	require.Equal(t, []int{0, 4}, []int{f.Node.CountDeliveryRows("consent_statuses"), f.Node.CountDeliveryRows("erased_refusals")})
	require.Equal(t, "suppressed no_consent", f.AwaitOutcome(f.SendMessage(f.Template("marketing", "x"), "13800138000")))
	require.Subset(t, f.Items("/consent-record?phone=13800138000")[0], object{"event": "refusal", "source": "erased", "at": nil})

	f.ImportCustomers("", "phone,agrees,consent_source,consent_at\n13800138000,,,\n13800138001,,form,\n13800138002,yes,form,2024-01-01\n13800138003,yes,,\n13800138004,,,\n")
	require.Equal(t, []any{"refused", "refused", "refused", "given", "unrecorded"}, f.ConsentStatuses())
	require.Equal(t, []any{"no_consent", "no_consent", "no_consent", "", ""}, f.SuppressionReasons())
	require.Equal(t, []string{"consent|refused|erased|<nil>"}, consentHistory(f))
	require.Zero(t, f.Node.CountDeliveryRows("erased_refusals"))
	require.Empty(t, f.Items("/blacklist"))

	f.ErasePhone("+8613800138000")
	require.Equal(t, "refused", f.Call("POST /customers", object{"phone": "13800138000"})["consent"].(object)["status"])
	f.ImportCustomers("", "phone,agrees\n13800138000,yes\n13800138001,yes\n")
	require.Equal(t, []any{"", "", "no_consent", "", ""}, f.SuppressionReasons())
}
