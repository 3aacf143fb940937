package rule_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/rule"
)

// hugeTable has ten million rows, of which only the first and the last have a tag.
type hugeTable struct{ table }

const lastRow = 10_000_000

func (hugeTable) Tags() map[string]*roaring.Bitmap {
	return map[string]*roaring.Bitmap{"vip": roaring.BitmapOf(0, lastRow), "new": roaring.BitmapOf(1, lastRow)}
}

func TestManyTermsTakeLittleMemory(t *testing.T) {
	parsed, err := rule.Parse(strings.Repeat(`"vip" in tags && `, 190)+`"new" in tags`, rule.Scope{})
	require.NoError(t, err)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	matches := parsed.Matcher(hugeTable{})
	runtime.ReadMemStats(&after)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(16<<20))
	require.Equal(t, []uint64{0, 1}, []uint64{matches(0), matches(lastRow / rule.BlockSize)})
}
