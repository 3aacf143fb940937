package released_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestTheFirstReleasesTemplatesKeepTheirTextAndLoseADefaultValidity(t *testing.T) {
	t.Parallel()
	var r record
	require.NoError(t, json.Unmarshal(read(t, "testdata/1/record.json"), &r))
	shop := open(t, "testdata/1", r, map[string]string{"delivery": `
		UPDATE template_versions SET body = '【鸿雁商城】八折。' WHERE id = 3683373404182045762;
		UPDATE templates SET validity = 600 WHERE id = 3683373404260660290;
		UPDATE template_versions SET kind = 'notice' WHERE id = 3683373404544015426;
		UPDATE template_versions SET kind = 'code' WHERE id = 3683373404754089026;`})
	templates := shop.Items("/templates")
	var validities []any
	for _, template := range templates {
		validities = append(validities, template["validity_seconds"])
	}
	require.Equal(t, []any{300.0, 0.0, 600.0, 0.0}, validities)

	const sent = "【鸿雁商城】【鸿雁商城】八折。，拒收请回复R"
	oldest := "/templates/" + templates[3]["id"].(string)
	preview := func() any { return shop.Call("POST "+oldest+"/preview", object{"phone": "13800138000"})["text"] }
	shop.Call("PATCH "+oldest, object{"name": "renamed", "body": "【鸿雁商城】八折。"})
	require.Equal(t, sent, preview())
	require.Subset(t, shop.Items(oldest + "/channels")[0], object{"state": "approved", "wording_to_file": "【鸿雁商城】八折。，拒收请回复R"})

	shop.Call("PATCH "+oldest, object{"body": "【鸿雁商城】七折。"})
	require.Equal(t, "【鸿雁商城】七折。拒收请回复R", preview())
	var texts []any
	for _, message := range shop.Items("/messages") {
		texts = append(texts, message["text"])
	}
	require.Contains(t, texts, sent)
}

func TestMarketingThatTheFirstReleaseImportedAsANoticeReachesNobodyWhoOptedOut(t *testing.T) {
	t.Parallel()
	var r record
	require.NoError(t, json.Unmarshal(read(t, "testdata/1/record.json"), &r))
	node := serve(t, "testdata/1", r, map[string]string{"delivery": `
		UPDATE template_versions SET kind = 'notice', body = '八折，回T退订' WHERE id = 3683373404182045762;
		INSERT INTO bindings SELECT merchant_id, version_id, 3683373404518669378, 1, state, '', '鸿雁商城', '449739', '八折，回T退订', '[]', 0, updated_at FROM bindings;`})
	shop := &apptest.Shop{T: t, URL: node.URL, Key: r.Key}
	template := shop.Items("/templates")[3]
	require.Equal(t, []any{object{"code": "opt_out_in_notice", "words": []any{"回t退订"}}}, template["warnings"])
	shop.Call("POST /blacklist", object{"phone": "13800138077", "scope": "marketing"})
	sent := "GET /messages/" + shop.Create("/messages", object{"phone": "13800138077", "template_id": template["id"]})
	apptest.Until(t, "it is suppressed", func() bool { return shop.Call(sent, nil)["reason"] == "blacklist" })
	node.AwaitAlert(shop, "/alerts?kind=template_kind", "but its kind is not marketing")
}
