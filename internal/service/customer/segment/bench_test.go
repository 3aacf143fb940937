package segment

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

var benchCustomers = flag.Int("customers", 1_000_000, "how many customers the benchmarks have")

func (s fixture) fillEightColumns(size int) {
	attributes := []directory.Attribute{
		{Name: "city", Type: field.Text},
		{Name: "level", Type: field.Text},
		{Name: "points", Type: field.Number},
		{Name: "spend", Type: field.Number},
		{Name: "last_order", Type: field.Date},
		{Name: "birthday", Type: field.Date},
	}
	random := rand.New(rand.NewPCG(1, 2))
	date := func() string {
		return time.Date(2020, 1, random.IntN(2000), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	var rows []directory.Row
	for n := range size {
		rows = append(rows, directory.Row{Phone: numberOf(n * 7), Name: "顾客" + strconv.Itoa(n), Values: []string{
			fmt.Sprint("城市", random.IntN(8)), fmt.Sprint("V", random.IntN(5)), strconv.Itoa(random.IntN(1000)),
			fmt.Sprintf("%.2f", random.Float64()*1000), date(), date(),
		}})
		if len(rows) == 5000 || n == size-1 {
			s.upsert(attributes, rows)
			rows = rows[:0]
		}
	}
}

func BenchmarkSegments(b *testing.B) {
	const (
		threeConditions = `city in ["城市1", "城市2"] && points >= 500 && last_order < date("2023-01-01")`
		everyColumn     = threeConditions + ` && name != "" && level != "" && spend > 0 && birthday != nil`
	)
	s, started := newFixture(b), time.Now()
	s.fillEightColumns(*benchCustomers)
	filling := time.Since(started)
	everyone := s.segments("true")
	cold := func(text string) func() {
		return func() {
			s.tables = newCache(memory.Fixed(s.tables.budget.Size()))
			s.preview(text)
		}
	}
	find := func(search Search) func() {
		return func() {
			_, err := s.Find(b.Context(), s.id, search, page.Request{})
			require.NoError(b, err)
		}
	}
	for _, c := range []struct {
		name string
		run  func()
	}{
		{"cold count of every column", cold(everyColumn)},
		{"cold count of everyone", cold("true")},
		{"cold count", cold(threeConditions)},
		{"warm count", func() { s.preview(threeConditions) }},
		{"write and count", func() {
			s.upsert(nil, []directory.Row{{Phone: numberOf(7), Name: time.Now().String()}})
			s.preview(threeConditions)
		}},
		{"first search", find(Search{Text: "顾客"})},
		{"search by name", find(Search{Text: "客99999"})},
		{"search by digits", find(Search{Text: "7007", Digits: "7007"})},
		{"page of a segment", find(Search{Segment: s.segments(threeConditions)[0]})},
		{"freeze and page everyone", func() {
			audience, size := s.freeze(everyone, nil, "name", "points")
			for number := range (size + recipientsPerPage - 1) / recipientsPerPage {
				_, err := s.Page(b.Context(), s.id, audience, number)
				require.NoError(b, err)
			}
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				c.run()
			}
			b.ReportMetric(float64(s.tables.budget.Usage().Kept)/(1<<20), "MB-held")
		})
	}
	b.Logf("filled at %.0f rows/s", float64(*benchCustomers)/filling.Seconds())
}
