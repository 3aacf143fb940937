package api_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestAViewersSearchSeesOnlyMaskedText(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	viewer := shop.Member(access.Viewer)
	for i, name := range []string{"王13987654321", "王13987654322", "王1398号", "王13987654323"} {
		number := string(rune('a' + i))
		shop.Create("/customers", object{"phone": guess(i), "name": name})
		shop.Create("/receivables", object{"number": number, "customer": name, "amount": "1", "due_date": "2026-05-01"})
		shop.Create("/staff", object{"code": number, "name": name})
		shop.Draft(object{"name": name})
	}
	for _, search := range []string{"/customers?q=", "/debtors?q=", "/receivables?q=", "/staff?q=", "/campaigns?name="} {
		for text, found := range map[string]int{"王": 4, "王139": 4, "王1398": 1, "王1398765": 0, "王1397": 0} {
			assert.Len(t, viewer.Items(search+url.QueryEscape(text)+"&limit=1"), found, search+text)
			first := viewer.Call("GET "+search+url.QueryEscape(text)+"&limit=1&total=true", nil)
			assert.Equal(t, found > 1, first["next_cursor"] != nil, search+text)
			total, _ := first["total"].(float64)
			assert.InDelta(t, found, total, 0, search+text)
		}
		require.Len(t, shop.Items(search+url.QueryEscape("王1398765")), 3, search)
	}
}
