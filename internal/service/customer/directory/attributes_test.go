package directory_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func TestRenamingAndDeletingAttributes(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	shop.Call(apptest.ImportCustomersRequest, []byte("phone,a,b\n13800138000,x,y\n"))
	ids := apptest.Pluck(shop.Items("/attributes"), "id")
	first, second := "/attributes/"+ids[0].(string), "/attributes/"+ids[1].(string)
	require.Equal(t, 1, shop.CountMatches(`a == "x" && b == "y"`))
	shop.Refused(http.StatusConflict, "attribute_exists", "PATCH "+first, object{"name": "B"})
	shop.Refused(http.StatusUnprocessableEntity, "invalid_attribute_name", "PATCH "+first, object{"name": "phone"})
	shop.Refused(http.StatusConflict, "values_do_not_fit", "PATCH "+first, object{"name": "lost", "type": "number"})
	node.Shop().Refused(http.StatusNotFound, "attribute_not_found", "DELETE "+first, nil)

	shop.Call("PATCH "+first, object{"name": "c"})
	shop.Call("PATCH "+second, object{"name": "a"})
	shop.Call("PATCH "+first, object{"name": "b"})
	require.Equal(t, 1, shop.CountMatches(`a == "y" && b == "x"`))

	require.Equal(t, "a", shop.Call("DELETE "+second, nil)["name"])
	shop.Refused(http.StatusNotFound, "attribute_not_found", "PATCH "+second, object{"type": "text"})
	shop.Create("/attributes", object{"name": "a", "type": "text"})
	require.Equal(t, 1, shop.CountMatches(`a == nil && b == "x"`))
	require.Equal(t, object{"b": "x"}, shop.Items("/customers")[0]["attributes"])
}
