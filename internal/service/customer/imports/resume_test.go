package imports

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

func (s fixture) customers(shop store.Merchant) []directory.Customer {
	found, err := s.directory.List(s.t.Context(), shop.ID, directory.Filter{}, page.Request{})
	require.NoError(s.t, err)
	return found.Items
}

func TestAWorkerThatTakesOverReadsTheFileAsTheFirstDid(t *testing.T) {
	s, ctx := newFixture(t), t.Context()
	shop := s.addMerchant()
	const headers = "phone,country,joined,name\n"
	_, err := s.Start(ctx, shop, Request{Map: []string{"country_code:country"}, DateOrder: "dmy"}, strings.NewReader(headers))
	require.NoError(t, err)
	taught := s.finish(s.claimJob(sheet.MaxFileBytes, 0))

	const zhangInGBK = "\xd5\xc5"
	s.start(shop, headers+"15123456781,DE,01/02/2024,"+zhangInGBK+"\n15123456782,DE,01/02/2024,"+zhangInGBK+"\n")
	s.storePart(s.claimJob(sheet.MaxFileBytes, 0), 1)
	_, err = merchant.New(s.db, nil, s.clock).SetFileEncoding(ctx, shop.ID, "big5")
	require.NoError(t, err)
	require.NoError(t, s.db.Write(ctx, func(tx *db.Tx) error {
		other := taught.Job
		other.ID++
		return s.history.Save(ctx, tx, other, strings.Split(strings.TrimSpace(headers), ","), 0, store.ImportByHeaders{ImportReading: Reading{DateOrder: "mdy"}}, store.ImportForRejects{})
	}))

	require.Equal(t, 2, s.finish(s.claimJob(sheet.MaxFileBytes, importing.LeaseTTL)).Progress.Created)
	for _, c := range s.customers(shop) {
		require.Equal(t, []string{"DE", "张", "2024-02-01"}, []string{c.Phone.Region(), c.Name, c.Attributes["joined"].Text})
	}
}

func TestAJobThatAnEarlierReleaseBeganKeepsItsColumns(t *testing.T) {
	s, ctx := newFixture(t), t.Context()
	shop := s.addMerchant()
	s.start(shop, "phone,收货人姓名,Country,Suppressed\n15123456789,张伟,DE,yes\n")
	layout := &store.ImportLayout{Encoding: "utf-8", Columns: []Column{{Header: "phone", Field: "phone"}}}
	for _, header := range []string{"收货人姓名", "Country", "Suppressed"} {
		layout.Columns = append(layout.Columns, Column{Header: header, Field: header, Type: field.Text})
	}
	first := s.claimJob(sheet.MaxFileBytes, 0)
	require.NoError(t, s.db.Write(ctx, func(tx *db.Tx) error { return first.claim.SaveLayout(ctx, tx, layout) }))

	require.Nil(t, s.finish(s.claimJob(sheet.MaxFileBytes, importing.LeaseTTL)).Failure)
	c := s.customers(shop)[0]
	require.Equal(t, []string{"+8615123456789", "", "张伟"}, []string{string(c.Phone), c.Name, c.Attributes["收货人姓名"].Text})
}
