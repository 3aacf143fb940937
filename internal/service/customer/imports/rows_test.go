package imports_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func givenConsent(source, at string) object {
	return object{"status": "given", "source": source, "at": at, "opted_out": false}
}

func TestConsentColumnsGiveEachCustomerTheirOwn(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Call(apptest.ImportCustomersRequest+"&consent_source=till&consent_at=2025-01-02", []byte("13800138000"))
	file := []byte("phone,授权来源,授权时间\n13800138000,web,2025/3/4 10:00\n13800138001,app,2025/5/6\n13800138002,app,2999/1/1\n")
	consents := func(options string) (all []any) {
		require.EqualValues(t, 1, shop.Call(apptest.ImportCustomersRequest+options, file)["rejected"])
		for _, customer := range shop.Items("/customers") {
			all = append(all, customer["consent"])
		}
		return all
	}
	app := givenConsent("app", "2025-05-05T16:00:00Z")
	require.Equal(t, []any{givenConsent("till", "2025-01-01T16:00:00Z"), app}, consents("&fill_blanks=true"))
	require.Equal(t, []any{givenConsent("web", "2025-03-04T02:00:00Z"), app}, consents(""))
}

func TestAColumnsTypeIsInferredFromEveryRow(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	var file strings.Builder
	file.WriteString("phone,card,joined,points\n")
	for i := range 1100 {
		fmt.Fprintf(&file, "138%08d,123,01/02/2024,5\n", i)
	}
	file.WriteString("13900000000,,,many\n13900000001,00123,13/02/2024,n/a\n")
	require.Equal(t, "1102 rows: 1101 created, 0 updated, 0 duplicates, 1 rejected", importSummary(shop.Call(apptest.ImportCustomersRequest, []byte(file.String()))))
	require.Equal(t, object{"card": "123", "joined": "2024-02-01", "points": 5.0}, shop.Items("/customers?phone=13800000000")[0]["attributes"])
}

func TestAMemberWhoseRowIsRejectedKeepsTheTag(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	const replacing = apptest.ImportCustomersRequest + "&tag=vip&replace_tag=true"
	shop.Call(replacing, []byte("phone,points\n13800138000,1\n13800138001,2\n"))
	report := shop.Call(replacing, []byte("phone,points\n13800138000,many\n"))
	require.Equal(t, []any{1.0, 1.0}, []any{report["rejected"], report["untagged"]})
	members := shop.Items("/customers?tag=vip")
	require.Len(t, members, 1)
	require.Equal(t, "+8613800138000", members[0]["phone"])
}
