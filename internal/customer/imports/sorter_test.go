package imports

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestTheSorterIsStableHoweverOftenItSpills(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := &sorter{memory: rapid.IntRange(1, 400).Draw(t, "memory")}
		defer s.close()
		var want []string
		for i, key := range rapid.SliceOf(rapid.Uint64Range(0, 9)).Draw(t, "keys") {
			want = append(want, fmt.Sprintf("%d/%04d", key, i))
			require.NoError(t, s.add(key, []byte(want[i])))
		}
		slices.Sort(want)
		for range 2 {
			var got []string
			require.NoError(t, s.each(func(record []byte) error {
				got = append(got, string(record))
				return nil
			}))
			require.Equal(t, want, got)
		}
	})
}
