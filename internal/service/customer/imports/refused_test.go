package imports

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

func TestRefusedNumbersAreFoundAcrossPages(t *testing.T) {
	s, ctx := newFixture(t), t.Context()
	s.start(s.addMerchant(), fourRows)
	r, refused := s.claimExpired(), store.ImportRefusals{}
	numberOf := func(n int) phone.Number { return phone.Number(fmt.Sprintf("+86138%08d", n)) }
	const size = 2*batchRows + 100
	for n := 0; n < size; n += 2 {
		refused[numberOf(n)] = importing.ErrNotFound.New()
	}
	require.NoError(t, s.db.Write(ctx, func(tx *db.Tx) error { return store.AddImportRefusals(ctx, tx, r.job.Merchant, r.job.ID, refused) }))
	wasRefused := r.refusedNumbers(ctx)
	for n := range size {
		found, err := wasRefused(numberOf(n))
		require.NoError(t, err)
		require.Equal(t, n%2 == 0, found, n)
	}
}
