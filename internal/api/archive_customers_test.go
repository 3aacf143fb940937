package api_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/customer"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// runToEnd runs every page of a job.
func (r *rig) runToEnd(run func(context.Context, job.Firing) (job.Step, error)) {
	for firing := (job.Firing{Ref: job.Ref{Merchant: r.ID}}); ; {
		step, err := run(r.T.Context(), firing)
		require.NoError(r.T, err)
		if firing.Cursor = step.Cursor; step.Cursor == "" {
			return
		}
	}
}

func (r *rig) passAMonth() { r.node.Advance(31 * 24 * time.Hour) }

func (r *rig) archiveCustomers() {
	r.Call("PATCH /archive/settings", object{"inactive_customer_days": 30})
	r.runToEnd(r.node.Customer.Inactive.Run)
}

func (r *rig) matching(rule string) any {
	return r.Call("POST /segments/preview", object{"rule": rule})["count"]
}

func TestOnlyInactiveCustomersAreArchivedAndOnlyIfAsked(t *testing.T) {
	r := newRig(t, 600)
	channel := r.Channel(r.gateway, nil)
	notice := r.Template("notice", "${name}")
	r.settled(r.send(notice, r.audience[4]))
	r.passAMonth()
	r.settled(r.send(notice, r.audience[0]))
	r.archiveAll()
	r.settled(r.send(notice, r.audience[1]))
	reply := object{"replies": []object{{"from": r.audience[2], "text": "hello"}}}
	require.Equal(t, http.StatusOK, apptest.Exchange(t, http.MethodPost, channel["callback_url"].(string), reply).Status)
	r.Call("POST /imports?wait=true", []byte("phone,name\n"+r.audience[3]+",Renamed\n"))
	r.runToEnd(r.node.Customer.Inactive.Run)
	require.EqualValues(t, 600, r.matching("true"))

	r.Refused(http.StatusUnprocessableEntity, "invalid_days", "PATCH /archive/settings", object{"inactive_customer_days": 29})
	r.archiveCustomers()
	require.EqualValues(t, 4, r.matching("true"))
	require.EqualValues(t, 4, r.matching("n < 4"))
	require.Len(t, r.Items("/archive/customers?limit=250"), 596)
	require.Len(t, r.Items("/archive/customers?name=n599"), 1)
	require.Equal(t, "N7", r.Items("/archive/customers?phone=" + r.audience[7][3:])[0]["name"])
	require.Empty(t, r.node.Shop().Items("/archive/customers"))
	require.Contains(t, r.Call("GET /messages/"+r.send(notice, r.audience[7]), nil)["text"], "N7")
}

func TestAnArchivedCustomerComesBackWholeOrIsErased(t *testing.T) {
	r := newRig(t, 0)
	var made []object
	for _, number := range []string{"13800138000", "13800138001", "13800138002", "13800138003"} {
		made = append(made, r.Call("POST /customers", object{
			"phone": number, "name": "A", "tags": []string{"vip"}, "attributes": object{"city": "上海"}, "consent": object{"source": "shop"},
		}))
	}
	r.Call("POST /blacklist", object{"phone": "13800138001"})
	made[1] = r.Call("GET /customers/"+made[1]["id"].(string), nil)
	r.passAMonth()
	r.archiveCustomers()
	require.Empty(t, r.Items("/customers"))
	require.EqualValues(t, 0, r.Items("/tags")[0]["count"])

	r.Call("POST /archive/customers/"+made[0]["id"].(string)+"/restore", nil)
	for _, query := range []string{"&dry_run=true", ""} {
		require.Subset(t, r.Call("POST /imports?wait=true"+query, []byte("phone\n13800138001\n")), object{"created": 0.0, "updated": 1.0})
	}
	r.Call("POST /customers", object{"phone": "13800138002"})
	require.Equal(t, "done", r.Call("DELETE /customers/"+made[3]["id"].(string), nil)["state"])
	r.archiveCustomers()
	require.Empty(t, r.Items("/archive/customers"))
	back := r.Items("/customers?tag=vip")
	for i := range back {
		back[i]["updated_at"] = made[i]["updated_at"]
	}
	require.Equal(t, made[:3], back)
	require.EqualValues(t, 3, r.Items("/tags")[0]["count"])
	require.EqualValues(t, 3, r.matching(`city == "上海" && "vip" in tags`))
	require.Len(t, r.Items("/blacklist?phone=13800138001"), 1)
}

func TestChangesToAttributesAndTagsReachTheArchive(t *testing.T) {
	r := newRig(t, 0)
	id := r.Create("/customers", object{"phone": "13800138000", "tags": []string{"old"}, "attributes": object{"secret": "abc"}})
	r.passAMonth()
	r.archiveCustomers()
	attribute := "/attributes/" + r.Items("/attributes")[0]["id"].(string)
	r.Refused(http.StatusConflict, "values_do_not_fit", "PATCH "+attribute, object{"type": "number"})
	r.Call("DELETE "+attribute, nil)
	r.Call("DELETE /tags/"+r.Items("/tags")[0]["id"].(string), nil)
	stored := r.database(customer.Schema)
	apptest.Until(t, "the value is wiped", func() bool {
		values, err := db.Get[string](t.Context(), stored, "SELECT attributes FROM archived_customers")
		require.NoError(t, err)
		return values == ""
	})
	require.Subset(t, r.Call("POST /archive/customers/"+id+"/restore", nil), object{"tags": []any{}, "attributes": object{}})
}

func TestSegmentCountsAreRefreshedPastABrokenRule(t *testing.T) {
	r := newRig(t, 3)
	broken, working := "/segments/"+r.Segment("n > 0"), "/segments/"+r.Segment("true")
	neighbour := r.node.Shop()
	theirs := "/segments/" + neighbour.Segment("true")
	r.Call("PATCH /attributes/"+r.Items("/attributes")[0]["id"].(string), object{"type": "text"})
	require.Nil(t, r.Call("GET "+working, nil)["count"])
	r.runToEnd(r.node.Customer.Segments.RefreshCounts)
	require.Nil(t, r.Call("GET "+broken, nil)["count"])
	require.EqualValues(t, 3, r.Call("GET "+working, nil)["count"])
	require.EqualValues(t, 0, neighbour.Call("GET "+theirs, nil)["count"])
	require.Nil(t, r.Call("PATCH "+working, object{"rule": "false"})["count"], "it was that of the old rule")
}

func TestTheCacheIsRefreshedBeforeAnybodyAsks(t *testing.T) {
	r := newRig(t, 3)
	require.EqualValues(t, 3, r.matching("true"))
	r.Create("/customers", object{"phone": "13800138000"})
	r.runToEnd(r.node.Customer.Segments.RefreshCopies)
	_, err := r.database(customer.Schema).Exec(t.Context(), "DELETE FROM customer_changes") // Only a copy that has read them can be right.
	require.NoError(t, err)
	require.EqualValues(t, 4, r.matching("true"))
}
