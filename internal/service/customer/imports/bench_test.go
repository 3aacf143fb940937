package imports

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// fileOfWidth has a phone, and then texts, numbers and dates in turn.
func fileOfWidth(columns, rows int) string {
	var file strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	file.WriteString("phone")
	for column := 1; column < columns; column++ {
		fmt.Fprintf(&file, ",field %d", column)
	}
	for _, row := range random.Perm(rows) {
		fmt.Fprintf(&file, "\n138%08d", row)
		for column := 1; column < columns; column++ {
			switch n := random.IntN(10_000); column % 3 {
			case 0:
				fmt.Fprintf(&file, ",%d.%02d", n, n%100)
			case 1:
				fmt.Fprintf(&file, ",城市%d", n)
			default:
				fmt.Fprintf(&file, ",2025-%02d-%02d", 1+n%12, 1+n%28)
			}
		}
	}
	return file.String()
}

// BenchmarkWidth imports as many cells in 10 columns and in 200, and reports the time for a cell and the ratio.
func BenchmarkWidth(b *testing.B) {
	const cells, narrow, wide = 1_000_000, 10, sheet.MaxColumns
	s, spent := openFixture(b), map[int]time.Duration{}
	files := map[int]string{narrow: fileOfWidth(narrow, cells/narrow), wide: fileOfWidth(wide, cells/wide)}
	for b.Loop() {
		for columns, file := range files {
			s.start(s.addMerchant(), file)
			began := time.Now()
			job := s.finish(s.claimJob(sheet.MaxFileBytes, 0))
			spent[columns] += time.Since(began)
			require.Equal(b, cells/columns, job.Progress.Created)
		}
	}
	b.ReportMetric(float64(spent[narrow])/float64(cells*b.N), "ns/cell-of-10")
	b.ReportMetric(float64(spent[wide])/float64(cells*b.N), "ns/cell-of-200")
	b.ReportMetric(float64(spent[wide])/float64(spent[narrow]), "wide/narrow")
}
