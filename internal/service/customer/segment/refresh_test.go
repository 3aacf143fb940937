package segment_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/service/customer"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestSegmentCountsAreRefreshedPastABrokenRule(t *testing.T) {
	f := apptest.NewFixture(t, 3)
	broken, working := "/segments/"+f.Segment("n > 0"), "/segments/"+f.Segment("true")
	neighbour := f.Node.Shop()
	theirs := "/segments/" + neighbour.Segment("true")
	f.Call("PATCH /attributes/"+f.Items("/attributes")[0]["id"].(string), object{"type": "text"})
	require.Nil(t, f.Call("GET "+working, nil)["count"])
	f.RunJob(f.Node.Customer.Segments.RefreshCounts)
	require.Nil(t, f.Call("GET "+broken, nil)["count"])
	require.EqualValues(t, 3, f.Call("GET "+working, nil)["count"])
	require.EqualValues(t, 0, neighbour.Call("GET "+theirs, nil)["count"])
	require.Nil(t, f.Call("PATCH "+working, object{"rule": "false"})["count"], "it was that of the old rule")
}

func TestTheRefreshJobUpdatesTheCache(t *testing.T) {
	f := apptest.NewFixture(t, 3)
	require.Equal(t, 3, f.CountMatches("true"))
	f.Create("/customers", object{"phone": "13800138000"})
	f.RunJob(f.Node.Customer.Segments.RefreshCache)
	_, err := f.Node.Database(customer.Schema).Exec(t.Context(), "DELETE FROM customer_changes") // The count is right only if the cache has read the changes already.
	require.NoError(t, err)
	require.Equal(t, 4, f.CountMatches("true"))
}
