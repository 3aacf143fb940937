package imports_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestAPlaceholderForAMissingNameIsImportedAsEmpty(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Call(apptest.ImportCustomersRequest, columnOf("name", "None", "nan", "undefined", "-", "Nan", "Na"))
	var names []any
	for _, customer := range storedCustomers(shop) {
		names = append(names, customer["name"])
	}
	require.Equal(t, []any{"", "", "", "", "Nan", "Na"}, names)
}

func TestTextThatLooksLikeAnErrorComesBackFromAnExport(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	shop.Call(apptest.ImportCustomersRequest, columnOf("note", "fine"))
	shop.Create("/customers", object{"phone": "13900139000", "name": "None", "attributes": object{"note": "#N/A"}})
	for _, format := range []string{"csv", "xlsx"} {
		other := node.Shop()
		other.Call(apptest.ImportCustomersRequest, shop.Try("GET /customers/export?format="+format, nil).Raw)
		require.Subset(t, customerAt(other, "13900139000"), object{"name": "None", "attributes": object{"note": "#N/A"}}, format)
	}
}
