package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAddingAndRemovingTagsLeavesTheOthers(t *testing.T) {
	r := newRig(t, 0)
	customer := "PATCH /customers/" + r.Create("/customers", object{"phone": "13800138000", "tags": []string{"old", "vip"}})
	r.Call(customer, object{"add_tags": []string{"colleague"}})
	changed := r.Call(customer, object{"add_tags": []string{"new", "VIP"}, "remove_tags": []string{"OLD", "vip", "absent"}})
	require.Equal(t, []any{"colleague", "new", "vip"}, changed["tags"])
	require.Empty(t, r.Items("/customers?tag=old"))

	answer := r.Try(customer, object{"add_tags": []string{"a,b"}, "remove_tags": []string{"vip"}})
	require.Equal(t, []any{http.StatusUnprocessableEntity, "add_tags"}, []any{answer.Status, answer.Body["field"]})
	require.Len(t, r.Items("/customers?tag=vip"), 1)
}

func TestAddingAnArchivedNumberErasesNothing(t *testing.T) {
	r := newRig(t, 0)
	for _, number := range []string{"13800138000", "13800138001"} {
		r.Create("/customers", object{"phone": number, "name": "Ann", "tags": []string{"vip"}, "attributes": object{"city": "上海"}})
	}
	r.passAMonth()
	r.archiveCustomers()
	r.Call("POST /customers", object{"phone": "13800138000", "name": " ", "tags": []string{"new"}, "attributes": object{"city": nil}})
	r.Call("POST /imports?wait=true", []byte("phone,name,tags,city\n13800138001,,new,\n"))
	back := r.Items("/customers?tag=vip")
	require.Len(t, back, 2)
	for _, customer := range back {
		require.Subset(t, customer, object{"name": "Ann", "tags": []any{"new", "vip"}, "attributes": object{"city": "上海"}})
	}
}
