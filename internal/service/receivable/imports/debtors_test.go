package imports

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

func (s fixture) customers(numbers ...string) []string {
	return xslices.Map(s.on("2024-06-01", numbers...), func(r books.Receivable) string { return r.Customer })
}

func TestWidthAndSpacesMakeNoOtherDebtor(t *testing.T) {
	s := newFixture(t)
	const name = "华东（上海）A公司"
	s.load(plain + "A," + name + ",1,2024-05-01\nB,华东(上海）Ａ公司,1,2024-05-01\n")
	s.load(plain+"A,华东(上海)a公司,1,2024-05-01\nB,华东 (上海) A公司,1,2024-05-01\nC,华东（上海)　A公司,1,2024-05-01\n", "mode=snapshot")
	require.Equal(t, []string{name, name, name}, s.customers("A", "B", "C"))
	_, err := s.books.AddDebtor(t.Context(), s.shop, books.NewDebtor{Name: "华东(上海)A公司"})
	require.ErrorContains(t, err, "already a debtor")
}

func TestDebtorsThatWereStoredApartKeepTheirInvoices(t *testing.T) {
	s := newFixture(t)
	wide, narrow := store.Debtor{ID: ident.New(), Name: "甲（沪）"}, store.Debtor{ID: ident.New(), Name: "甲(沪)"}
	require.NoError(t, s.db.Write(t.Context(), func(tx *db.Tx) error { return store.SaveDebtors(t.Context(), tx, s.shop.ID, wide, narrow) }))
	s.load(plain + "A,甲（沪）,1,2024-05-01\nB,甲(沪),1,2024-05-01\n")
	s.load(plain + "A,甲(沪),1,2024-05-01\nB,甲（沪）,1,2024-05-01\n")
	require.Equal(t, []string{wide.Name, narrow.Name}, s.customers("A", "B"))

	stop := true
	_, err := s.books.ChangeDebtor(t.Context(), s.shop, narrow.ID, books.DebtorChange{DoNotChase: &stop})
	require.NoError(t, err)
	_, err = s.books.ChangeDebtor(t.Context(), s.shop, narrow.ID, books.DebtorChange{Name: &wide.Name})
	require.ErrorContains(t, err, "already a debtor")
}

func TestANameWinsOverACode(t *testing.T) {
	s := newFixture(t)
	for _, headers := range []string{"客户,客户全称", "客户,客户简称", "Customer,Customer Name", "Client,Name"} {
		s.shop = newShop()
		s.load("单号," + headers + ",金额,到期日\nA,C001,华东公司,1,2024-05-01\nB,1002,Bolt Ltd,1,2024-05-01\nC,C003,,1,2024-05-01\nD,C001,华东公司,1,2024-05-01\n")
		require.Equal(t, []string{"华东公司", "Bolt Ltd", "C003", "华东公司"}, s.customers("A", "B", "C", "D"), headers)
	}
	s.load("单号,客户,客户全称,金额,到期日\nE,华北,华北有限公司,1,2024-05-01\n")
	require.Equal(t, []string{"华北"}, s.customers("E"))
}

func TestADebtorThatIsStoredUnderItsCodeStays(t *testing.T) {
	s := newFixture(t)
	s.load(plain + "A,C001,1,2024-05-01\n")
	s.load("单号,客户,客户全称,金额,到期日\nA,C001,华东公司,1,2024-05-01\nB,,,1,2024-05-01\nC,C002,华北公司,1,2024-05-01\nD,,,1,2024-05-01\n")
	require.Equal(t, []string{"C001", "C001", "华北公司", "华北公司"}, s.customers("A", "B", "C", "D"))
}
