package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestAnImportGoesOnAfterItsAnswerAndIsItsMerchantsAlone(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop, other := node.Shop(), node.Shop()
	answer := shop.Try("POST /imports", []byte("phone,joined\n13800138000,01/02/2024\n"))
	require.Equal(t, http.StatusAccepted, answer.Status)
	job := fmt.Sprint("GET /imports/", answer.Body["id"])
	apptest.Until(t, "the import fails", func() bool { return shop.Call(job, nil)["state"] == "failed" })
	require.Contains(t, shop.Call(job, nil, "Accept-Language", "zh")["error"].(object)["detail"], "date_order: 无法")
	require.Equal(t, http.StatusCreated, shop.Try(importing, []byte("13800138000")).Status)

	jobs := shop.Items("/imports")
	require.Len(t, jobs, 2)
	require.Equal(t, answer.Body["id"], jobs[1]["id"])
	require.Empty(t, other.Items("/imports"))
	other.Refused(http.StatusNotFound, "import_not_found", job, nil)
	require.Equal(t, 1, strings.Count(string(other.Try("GET /customers/export", nil).Raw), "\n"))
}

func TestConsentColumnsGiveEachCustomerTheirOwn(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Call(importing+"&consent_source=till&consent_at=2025-01-02", []byte("13800138000"))
	file := []byte("phone,授权来源,授权时间\n13800138000,web,2025/3/4 10:00\n13800138001,app,2025/5/6\n13800138002,app,2999/1/1\n")
	consents := func(options string) (all []any) {
		require.EqualValues(t, 1, shop.Call(importing+options, file)["rejected"])
		for _, customer := range shop.Items("/customers") {
			all = append(all, customer["consent"])
		}
		return all
	}
	app := given("app", "2025-05-05T16:00:00Z")
	require.Equal(t, []any{given("till", "2025-01-01T16:00:00Z"), app}, consents("&fill_blanks=true"))
	require.Equal(t, []any{given("web", "2025-03-04T02:00:00Z"), app}, consents(""))
}

func TestTheLastRowHasAsMuchSayInAColumnAsTheFirst(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	var file strings.Builder
	file.WriteString("phone,card,joined,points\n")
	for i := range 1100 {
		fmt.Fprintf(&file, "138%08d,123,01/02/2024,5\n", i)
	}
	file.WriteString("13900000000,,,many\n13900000001,00123,13/02/2024,n/a\n")
	require.Equal(t, "1102 rows: 1101 created, 0 updated, 0 duplicates, 1 rejected", tally(shop.Call(importing, []byte(file.String()))))
	require.Equal(t, object{"card": "123", "joined": "2024-02-01", "points": 5.0}, shop.Items("/customers?phone=13800000000")[0]["attributes"])
}

func TestAMemberWhoseRowIsRejectedKeepsTheTag(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	const replacing = importing + "&tag=vip&replace_tag=true"
	shop.Call(replacing, []byte("phone,points\n13800138000,1\n13800138001,2\n"))
	report := shop.Call(replacing, []byte("phone,points\n13800138000,many\n"))
	require.Equal(t, []any{1.0, 1.0}, []any{report["rejected"], report["untagged"]})
	members := shop.Items("/customers?tag=vip")
	require.Len(t, members, 1)
	require.Equal(t, "+8613800138000", members[0]["phone"])
}
