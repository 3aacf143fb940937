package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/customer"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestARefusedChangeIsNotAuditedAndAnUnauditedChangeIsNotMade(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	require.Equal(t, http.StatusUnprocessableEntity, shop.Try("POST /segments", object{"name": strings.Repeat("长", 5000), "rule": "true"}).Status)
	require.Equal(t, http.StatusNotFound, shop.Try("DELETE /templates/%ff"+strings.Repeat("x", 500), nil).Status)
	require.Empty(t, shop.Items("/audit"))

	database, err := db.Open(t.Context(), node.Config.Source("customer"), customer.Schema)
	require.NoError(t, err)
	defer database.Close()
	rename := func(statement string) {
		_, err := database.Exec(t.Context(), statement)
		require.NoError(t, err)
	}
	rename("ALTER TABLE audit_entries RENAME TO out_of_reach")
	defer rename("ALTER TABLE out_of_reach RENAME TO audit_entries")
	node.Tolerate("audit_entries")
	require.Equal(t, http.StatusInternalServerError, shop.Try("POST /debtors", object{"name": "n"}).Status)
	require.Empty(t, shop.Items("/debtors"))
}

func TestTheAuditLogHasNoNameOfACustomersFile(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	person := shop.Create("/customers", object{"phone": "13800138000"})
	shop.Call("PUT /customers/"+person+shop.UploadAsset("张伟.png", apptest.PosterPNG), nil)
	require.Subset(t, shop.Items("/audit")[0], object{"action": "attach-asset-to-customer", "target_id": person, "target_name": ""})
}
