package report

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hongyan-sms/hongyan/internal/domain/money"
)

func TestATotalIsExactBeyondWhatAnAmountHolds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var sum total
		want := new(big.Rat)
		for _, cents := range rapid.SliceOfN(rapid.Int64Range(1-1e14, 1e14-1), 0, 6).Draw(t, "cents") {
			var part total
			times := rapid.Int64Range(1, 3000).Draw(t, "times")
			for range times {
				part.add(money.Amount(cents * 100))
			}
			before := sum
			sum = sum.plus(part)
			require.Equal(t, big.NewInt(cents).Sign(), sum.compare(before))
			want.Add(want, big.NewRat(cents*times, 100))
		}
		require.Equal(t, want.FloatString(2), sum.format("CNY"))
	})
}
