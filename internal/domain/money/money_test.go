package money

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnAmountIsNeverRounded(t *testing.T) {
	for _, c := range [][3]string{
		{"600", "CNY", "600.00"},
		{" 0.045", "CNY", "0.045"},
		{"-0.5", "USD", "-0.50"},
		{"1200.00", "JPY", "1200"},
		{"0.0079", "USD", "0.0079"},
		{"1.5", "KWD", "1.500"},
		{"999999999999.9999", "CNY", "999999999999.9999"},
	} {
		amount, err := Parse(c[0])
		require.NoError(t, err)
		require.Equal(t, c[2], amount.In(c[1]))
	}
	for _, bad := range []string{"", "1e3", "0.00001", "1,000", ".5", "1000000000000", "NaN"} {
		_, err := Parse(bad)
		require.ErrorIs(t, err, errAmount, bad)
	}
}
