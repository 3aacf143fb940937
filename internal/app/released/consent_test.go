package released_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// dropMadeUpConsent changes what the first release said of a customer who was imported with no consent.
func dropMadeUpConsent(customer object) {
	if consent, ok := customer["consent"].(object); ok && consent["source"] == "import" && consent["at"] == customer["created_at"] {
		consent["source"], consent["at"] = "", nil
	}
}

func TestRefusalsStoredByTheFirstReleaseTakeEffectBeforeAnythingIsSent(t *testing.T) {
	t.Parallel()
	const folder, merchant, made = "testdata/1", "3683373403028827202", "1798522169750"
	var r record
	require.NoError(t, json.Unmarshal(read(t, folder+"/record.json"), &r))
	customers := `
		INSERT INTO attributes VALUES (MERCHANT, 3, 1, '是否退订', 'text'), (MERCHANT, 4, 2, 'Accepts Marketing', 'number');
		UPDATE customers SET attributes = char(31, 31, 31) || '否' || char(31) || '0' WHERE phone = '+8613900000002';
		UPDATE customers SET attributes = char(31, 31, 31) || '是', consent_source = '门店' WHERE phone = '+8613900000003';
		UPDATE customers SET consent_source = '网站', consent_at = 1700000000000 WHERE phone = '+14155550100';
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2500)
		INSERT INTO archived_customers SELECT MERCHANT, '+86137' || (10000000 + i), i, '', char(31, 31, 31) || '是', '', 'api', MADE, MADE, MADE FROM n;`
	replies := `INSERT INTO replies VALUES (MERCHANT, 1, 1, '+14155550100', 'Please remove me from your list', 0, '', MADE);`
	fill := strings.NewReplacer("MERCHANT", merchant, "MADE", made).Replace
	shop := open(t, folder, r, map[string]string{"customer": fill(customers), "delivery": fill(replies)})

	shop.Call("POST "+r.Paused+"/resume", nil)
	shop.Await(r.Paused, "finished")
	outcomes := map[any]any{}
	for _, m := range shop.Messages(r.Paused, "") {
		outcomes[m["phone"]] = m["reason"]
	}
	require.Subset(t, outcomes, map[any]any{"+14155550100": "reply_unclear", "+8613900000002": "no_consent", "+8613900000003": "blacklist"})
	require.Len(t, shop.Items("/blacklist"), 2503)

	var histories []string
	for _, customer := range shop.Items("/customers") {
		history := fmt.Sprint(customer["consent"].(object)["status"], ":")
		for _, e := range shop.Items("/customers/" + customer["id"].(string) + "/consents") {
			history += fmt.Sprint(" ", e["kind"], "/", e["status"], "/", e["source"], "/", e["at"] != nil)
		}
		histories = append(histories, history)
	}
	require.Equal(t, []string{
		"given: consent/given/网站/true",
		"refused: opt_out/refused/reply/true",
		"refused: consent/refused//false",
		"refused: opt_out/refused/import/false consent/given/门店/false",
		"refused: opt_out/refused/merchant/true",
	}, histories)
}

func TestLooselyWordedRefusalsOfTheFirstReleaseTakeEffect(t *testing.T) {
	t.Parallel()
	const folder, merchant = "testdata/1", "3683373403028827202"
	var r record
	require.NoError(t, json.Unmarshal(read(t, folder+"/record.json"), &r))
	customers := `
		INSERT INTO attributes VALUES (MERCHANT, 3, 1, '是否退订', 'text'), (MERCHANT, 4, 2, 'DNC', 'text'), (MERCHANT, 5, 3, '状态', 'text');
		UPDATE customers SET attributes = char(31, 31, 31) || '2026-03-01已退订' WHERE phone = '+8613900000002';
		UPDATE customers SET attributes = char(31, 31, 31, 31) || 'x' WHERE phone = '+8613900000003';
		UPDATE customers SET attributes = char(31, 31, 31, 31, 31) || '已退订' WHERE phone = '+14155550100';`
	shop := open(t, folder, r, map[string]string{"customer": strings.ReplaceAll(customers, "MERCHANT", merchant)})

	shop.Call("POST "+r.Paused+"/resume", nil)
	shop.Await(r.Paused, "finished")
	outcomes := map[any]any{}
	for _, m := range shop.Messages(r.Paused, "") {
		outcomes[m["phone"]] = m["reason"]
	}
	require.Subset(t, outcomes, map[any]any{"+14155550100": "no_consent", "+8613900000002": "blacklist", "+8613900000003": "no_consent"})
}

func TestTheFirstReleasesDeadNumbersRestUnlessAMerchantBlockedThem(t *testing.T) {
	t.Parallel()
	const folder = "testdata/1"
	var r record
	require.NoError(t, json.Unmarshal(read(t, folder+"/record.json"), &r))
	shop := open(t, folder, r, map[string]string{"delivery": `INSERT INTO blacklist VALUES
		(3683373403028827202, '+8613900000002', 'marketing', 'INVALID_NUMBER', 'dead', 1700000000000),
		(3683373403028827202, '+8613900000003', 'all', 'INVALID_NUMBER', 'dead', 1700000000000);`})
	entries := shop.Items("/blacklist")
	require.Len(t, entries, 4)
	for _, entry := range entries {
		if entry["phone"] != "+8613900000002" {
			require.NotEqual(t, "dead", entry["source"])
			require.NotContains(t, entry, "rests_until")
			continue
		}
		until, err := time.Parse(time.RFC3339, entry["rests_until"].(string))
		require.NoError(t, err)
		require.WithinDuration(t, r.At.Add(30*24*time.Hour), until, time.Minute)
	}
}
