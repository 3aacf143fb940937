package team_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func addStaff(shop *apptest.Shop, code, supervisor string) string {
	return "/staff/" + shop.Create("/staff", object{"code": code, "name": "Name of " + code, "supervisor_code": supervisor})
}

func TestAddressesAreCheckedMergedAndMasked(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	path := "/staff/" + shop.Create("/staff", object{"code": "s1", "name": "First", "addresses": object{"phone": "138 0013 8000", "wecom_app": "w1"}})
	shop.Refused(http.StatusConflict, "staff_exists", "POST /staff", object{"code": "S1", "name": "Other"})
	for _, c := range [][3]string{
		{"fax", "1", "unknown_address_kind"},
		{"phone", "12", "phone_invalid"},
		{"phone", "+86138****8000", "phone_masked"},
		{"email", "a@example.com, b@example.com", "invalid_address"},
		{"wecom_app", "@all", "invalid_address"},
		{"dingtalk_app", "a,b", "invalid_address"},
	} {
		shop.Refused(http.StatusUnprocessableEntity, c[2], "PATCH "+path, object{"addresses": object{c[0]: c[1]}})
	}
	changed := shop.Call("PATCH "+path, object{"role": "finance", "addresses": object{"email": "a@example.com", "wecom_app": ""}})
	require.Equal(t, object{"phone": "+8613800138000", "email": "a@example.com"}, changed["addresses"])
	require.Subset(t, shop.Member(access.Viewer).Items("/staff?q=FINANCE")[0]["addresses"], object{"phone": "+86138****8000"})
}

func TestSupervisorsMayComeLaterButFormNoCircle(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	addStaff(shop, "a", "b")
	b := addStaff(shop, "b", "c")
	shop.Refused(http.StatusUnprocessableEntity, "supervisor_cycle", "POST /staff", object{"code": "c", "name": "n", "supervisor_code": "A"})
	shop.Refused(http.StatusUnprocessableEntity, "supervisor_cycle", "PATCH "+b, object{"supervisor_code": "b"})
	addStaff(shop, "c", "")
	require.Equal(t, []string{"a", "b", "c"}, apptest.Rows(shop.ItemsOneByOne("/staff?q="), "code"))
}

func TestARenamedPersonKeepsTheirWork(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	person, report := addStaff(shop, "a", ""), addStaff(shop, "b", "Name of a")
	owned := shop.AddInvoice("A", object{"owner": "name of a"})
	shop.Call("PATCH "+person, object{"name": "Renamed"})
	require.Equal(t, "Renamed", shop.Call("GET "+owned, nil)["assignee_name"])
	require.Equal(t, "a", shop.Call("GET "+report, nil)["supervisor_code"])
	shop.Call("DELETE "+person, nil)
	require.Len(t, shop.Items("/receivables?unassigned=true"), 1)
}

func TestAHandOverMovesWorkAndReinstatingUndoesIt(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	addStaff(shop, "top", "")
	leaver := addStaff(shop, "leaver", "top")
	addStaff(shop, "middle", "leaver")
	addStaff(shop, "heir", "middle")
	shop.Create("/debtors", object{"name": "Acme", "owner": "Name of leaver"})
	bolt := shop.Create("/debtors", object{"name": "Bolt", "owner": "leaver"})
	shop.Create("/debtors", object{"name": "Core", "owner": "heir"})
	shop.AddInvoice("by debtor", nil)
	shop.AddInvoice("own", object{"customer": "Core", "owner": "leaver"})
	expect := func(supervisors, owners, assignees []string) {
		t.Helper()
		assert.Equal(t, supervisors, apptest.Rows(shop.Items("/staff"), "supervisor_code"))
		assert.Equal(t, owners, apptest.Rows(shop.Items("/debtors"), "owner"))
		assert.Equal(t, assignees, apptest.Rows(shop.Items("/receivables"), "assignee_code"))
	}

	handOver := "POST " + leaver + "/hand-over"
	for _, successor := range []string{"leaver", "nobody"} {
		shop.Refused(http.StatusUnprocessableEntity, "invalid_successor", handOver, object{"successor_code": successor})
	}
	require.Subset(t, shop.Call(handOver, object{"successor_code": "HEIR"}), object{"left": true, "successor_code": "heir", "debtors_moved": 2.0, "staff_moved": 2.0})
	require.Subset(t, shop.Call(handOver, object{"successor_code": "heir"}), object{"debtors_moved": 0.0})
	shop.Refused(http.StatusConflict, "already_left", handOver, object{"successor_code": "top"})
	expect([]string{"", "top", "heir", "top"}, []string{"heir", "heir", "heir"}, []string{"heir", "heir"})
	require.Len(t, shop.Items("/receivables?owner=heir"), 2)
	require.Empty(t, shop.Items("/receivables?owner=leaver"))

	shop.Call("PATCH /debtors/"+bolt, object{"owner": "top"})
	require.Subset(t, shop.Call("POST "+leaver+"/reinstate", nil), object{"left": false, "debtors_moved": 1.0})
	expect([]string{"", "top", "leaver", "middle"}, []string{"leaver", "top", "heir"}, []string{"leaver", "leaver"})

	shop.Call(handOver, object{})
	expect([]string{"", "top", "top", "middle"}, []string{"leaver", "top", "heir"}, []string{"heir", "<nil>"})
}
