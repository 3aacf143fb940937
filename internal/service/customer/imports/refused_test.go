package imports

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
)

func TestRefusedNumbersAreFoundAcrossPages(t *testing.T) {
	s, ctx := newFixture(t), t.Context()
	s.start(s.addMerchant(), fourRows)
	r, refused := s.claimExpired(), refusals{}
	numberOf := func(n int) phone.Number { return phone.Number(fmt.Sprintf("+86138%08d", n)) }
	const size = 2*batchRows + 100
	for n := 0; n < size; n += 2 {
		refused[numberOf(n)] = importing.ErrNotFound.New()
	}
	require.NoError(t, s.db.Write(ctx, func(tx *db.Tx) error { return r.claim.AddRefusals(ctx, tx, refused) }))
	wasRefused := r.refusedNumbers(ctx)
	for n := range size {
		found, err := wasRefused(numberOf(n))
		require.NoError(t, err)
		require.Equal(t, n%2 == 0, found, n)
	}
}
