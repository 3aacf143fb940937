package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func TestErrorsHaveOneFormat(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	require.Equal(t, shop.ID.String(), shop.Call("GET /merchant", nil)["id"])
	shop.Refused(http.StatusNotFound, "no_route", "GET /nothing", nil)

	const traceID = "0af7651916cd43dd8448eb211c80319c"
	answer := shop.Try("GET /merchant", nil, "Authorization", "Bearer wrong", "Accept-Language", "zh-CN,zh;q=0.9,en;q=0.8",
		"traceparent", "00-"+traceID+"-b7ad6b7169203331-01")
	require.Equal(t, "application/problem+json", answer.Header.Get("Content-Type"))
	require.Equal(t, object{
		"status": 401.0, "title": "Unauthorized", "code": "unauthorized", "trace_id": traceID,
		"detail": "请通过 Authorization: Bearer <密钥> 提供有效的 API 密钥",
	}, answer.Body)
	node.Stop()
	require.Contains(t, node.Logged(), traceID)
}
