package released_test

import (
	"encoding/json"
	"fmt"
	"path"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestTheFirstReleasesComingCampaignsGoOnAsTheyWere(t *testing.T) {
	t.Parallel()
	var r record
	require.NoError(t, json.Unmarshal(read(t, "testdata/1/record.json"), &r))
	const approved, scheduled, recurring, plain ident.ID = 3683373404294091842, 3683373404793230402, 3683373404793230403, 3683373404793230404
	shop := open(t, "testdata/1", r, map[string]string{
		"delivery": `
			UPDATE templates SET validity = 600 WHERE id = 3683373404182027330;
			UPDATE template_versions SET kind = 'notice' WHERE id = 3683373404754089026;`,
		"campaign": fmt.Sprintf(`
			UPDATE campaigns SET state = 'draft', batch_id = 0, launched_at = 0, ended_at = 0, content = '',
				approval = '{"by": {"kind": "user", "id": "rzfywde2t8w2", "name": "x"}, "content": "' || content || '"}' WHERE id = %d;
			CREATE TEMP TABLE copies AS SELECT * FROM campaigns WHERE id = %d;
			UPDATE copies SET id = %d; INSERT INTO campaigns SELECT * FROM copies;
			UPDATE copies SET id = %d; INSERT INTO campaigns SELECT * FROM copies;
			UPDATE campaigns SET state = 'scheduled', send_at = 4000000000000 WHERE id = %[2]d;`, approved, scheduled, recurring, plain),
		"schedule": fmt.Sprintf(`
			UPDATE jobs SET merchant_id = 3683373403028827202, kind = 'campaign.repeat', argument = '{"campaign_id": "%s"}' WHERE kind = 'runs.prune';`, recurring),
	})
	get := func(id ident.ID) object { return shop.Call("GET "+path.Join("/campaigns", id.String()), nil) }
	apptest.Until(t, "the campaigns are upgraded", func() bool {
		return get(scheduled)["service_notice"] == true && get(recurring)["service_notice"] == true && get(approved)["approval"] != nil
	})
	require.Equal(t, false, get(plain)["service_notice"])

	edited := shop.Call("PATCH /templates/"+get(scheduled)["template_id"].(string), object{"body": "新的"})
	require.Len(t, edited["kept_by"], 1)
	require.Equal(t, "${name}您好", get(scheduled)["wording"].(object)["body"])
}
