package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestChangingAJobNeedsItsKindsScopeAndAMerchantThatMaySend(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	body := shop.RepeatJob(object{"every_seconds": 3600})
	path := "/jobs/" + shop.Create("/jobs", body)
	finance := shop.Member(access.Finance)
	finance.Refused(http.StatusForbidden, "forbidden", "POST /jobs", body)
	program := shop.Stranger()
	key := shop.Call("POST /keys", object{"name": "k", "scopes": []string{"jobs:write"}})["key"].(string)
	require.Contains(t, program.Try("POST /jobs", body, "Authorization", "Bearer "+key).Body["detail"], "campaigns:send")
	finance.Refused(http.StatusForbidden, "forbidden", "PATCH "+path, object{"name": "n"})
	finance.Refused(http.StatusForbidden, "forbidden", "POST "+path+"/pause", nil)

	node.Admin().Call("POST /admin/merchants/"+shop.ID.String()+"/suspend", object{"reason": "unpaid"})
	shop.Refused(http.StatusForbidden, "merchant_suspended", "POST /jobs", body)
	shop.Refused(http.StatusForbidden, "merchant_suspended", "POST "+path+"/run", nil)
	shop.Call("POST "+path+"/pause", nil)
	shop.Refused(http.StatusForbidden, "merchant_suspended", "POST "+path+"/resume", nil)
}
