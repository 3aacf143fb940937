package released_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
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
