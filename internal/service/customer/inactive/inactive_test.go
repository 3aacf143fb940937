package inactive_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/customer"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func archiveCustomers(f *apptest.Fixture) {
	f.Call("PATCH /archive/settings", object{"inactive_customer_days": 30})
	f.RunJob(f.Node.Customer.Inactive.Run)
}

func TestOnlyInactiveCustomersAreArchivedAndOnlyIfAsked(t *testing.T) {
	f := apptest.NewFixture(t, 600)
	channel := f.Channel(f.Gateway, nil)
	notice := f.Template("notice", "${name}")
	f.AwaitOutcome(f.SendMessage(notice, f.Audience[4]))
	f.Node.Advance(31 * 24 * time.Hour)
	f.AwaitOutcome(f.SendMessage(notice, f.Audience[0]))
	f.Node.ArchiveMessages()
	f.AwaitOutcome(f.SendMessage(notice, f.Audience[1]))
	reply := object{"replies": []object{{"from": f.Audience[2], "text": "hello"}}}
	require.Equal(t, http.StatusOK, apptest.Exchange(t, http.MethodPost, channel["callback_url"].(string), reply).Status)
	f.Call("POST /imports?wait=true", []byte("phone,name\n"+f.Audience[3]+",Renamed\n"))
	f.RunJob(f.Node.Customer.Inactive.Run)
	require.Equal(t, 600, f.CountMatches("true"))

	f.Refused(http.StatusUnprocessableEntity, "invalid_days", "PATCH /archive/settings", object{"inactive_customer_days": 29})
	archiveCustomers(f)
	require.Equal(t, 4, f.CountMatches("true"))
	require.Equal(t, 4, f.CountMatches("n < 4"))
	require.Len(t, f.Items("/archive/customers?limit=250"), 596)
	require.Len(t, f.Items("/archive/customers?name=n599"), 1)
	require.Equal(t, "N7", f.Items("/archive/customers?phone=" + f.Audience[7][3:])[0]["name"])
	require.Empty(t, f.Node.Shop().Items("/archive/customers"))
	require.Contains(t, f.Call("GET /messages/"+f.SendMessage(notice, f.Audience[7]), nil)["text"], "N7")
}

func TestAnArchivedCustomerComesBackWholeOrIsErased(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	var made []object
	for _, number := range []string{"13800138000", "13800138001", "13800138002", "13800138003"} {
		made = append(made, f.Call("POST /customers", object{
			"phone": number, "name": "A", "tags": []string{"vip"}, "attributes": object{"city": "上海"}, "consent": object{"source": "shop"},
		}))
	}
	f.Call("POST /blacklist", object{"phone": "13800138001"})
	made[1] = f.Call("GET /customers/"+made[1]["id"].(string), nil)
	f.Node.Advance(31 * 24 * time.Hour)
	archiveCustomers(f)
	require.Empty(t, f.Items("/customers"))
	require.EqualValues(t, 0, f.Items("/tags")[0]["count"])

	f.Call("POST /archive/customers/"+made[0]["id"].(string)+"/restore", nil)
	for _, query := range []string{"&dry_run=true", ""} {
		require.Subset(t, f.Call("POST /imports?wait=true"+query, []byte("phone\n13800138001\n")), object{"created": 0.0, "updated": 1.0})
	}
	f.Call("POST /customers", object{"phone": "13800138002"})
	require.Equal(t, "done", f.Call("DELETE /customers/"+made[3]["id"].(string), nil)["state"])
	archiveCustomers(f)
	require.Empty(t, f.Items("/archive/customers"))
	back := f.Items("/customers?tag=vip")
	for i := range back {
		back[i]["updated_at"] = made[i]["updated_at"]
	}
	require.Equal(t, made[:3], back)
	require.EqualValues(t, 3, f.Items("/tags")[0]["count"])
	require.Equal(t, 3, f.CountMatches(`city == "上海" && "vip" in tags`))
	require.Len(t, f.Items("/blacklist?phone=13800138001"), 1)
}

func TestChangesToAttributesAndTagsReachTheArchive(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	id := f.Create("/customers", object{"phone": "13800138000", "tags": []string{"old"}, "attributes": object{"secret": "abc"}})
	f.Node.Advance(31 * 24 * time.Hour)
	archiveCustomers(f)
	attribute := "/attributes/" + f.Items("/attributes")[0]["id"].(string)
	f.Refused(http.StatusConflict, "values_do_not_fit", "PATCH "+attribute, object{"type": "number"})
	f.Call("DELETE "+attribute, nil)
	f.Call("DELETE /tags/"+f.Items("/tags")[0]["id"].(string), nil)
	stored := f.Node.Database(customer.Schema)
	apptest.Until(t, "the value is wiped", func() bool {
		values, err := db.Get[string](t.Context(), stored, "SELECT attributes FROM archived_customers")
		require.NoError(t, err)
		return values == ""
	})
	require.Subset(t, f.Call("POST /archive/customers/"+id+"/restore", nil), object{"tags": []any{}, "attributes": object{}})
}

func TestAddingAnArchivedNumberErasesNothing(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	for _, number := range []string{"13800138000", "13800138001"} {
		f.Create("/customers", object{"phone": number, "name": "Ann", "tags": []string{"vip"}, "attributes": object{"city": "上海"}})
	}
	f.Node.Advance(31 * 24 * time.Hour)
	archiveCustomers(f)
	f.Call("POST /customers", object{"phone": "13800138000", "name": " ", "tags": []string{"new"}, "attributes": object{"city": nil}})
	f.Call("POST /imports?wait=true", []byte("phone,name,tags,city\n13800138001,,new,\n"))
	back := f.Items("/customers?tag=vip")
	require.Len(t, back, 2)
	for _, customer := range back {
		require.Subset(t, customer, object{"name": "Ann", "tags": []any{"new", "vip"}, "attributes": object{"city": "上海"}})
	}
}
