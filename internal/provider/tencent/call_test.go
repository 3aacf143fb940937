package tencent

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestThePublishedSignature(t *testing.T) {
	call := signedRequest{
		service: "cvm", host: "cvm.tencentcloudapi.com", contentType: "application/json; charset=utf-8",
		at:   time.Unix(1551113065, 0).In(time.FixedZone("already the 26th", 8*60*60)),
		body: []byte(`{"Limit": 1, "Filters": [{"Values": ["\u672a\u547d\u540d"], "Name": "instance-name"}]}`),
	}
	require.Equal(t, "TC3-HMAC-SHA256 Credential=id/2019-02-25/cvm/tc3_request, SignedHeaders=content-type;host, "+
		"Signature=72e494ea809ad7a8c8f7a4507b9bddcbaa8e581f516e8da2f66e2c5a96525168", call.authorization("id", "Gu5t9xGARNpq86cd98joQYCN3EXAMPLE"))
}
