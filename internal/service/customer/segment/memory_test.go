package segment

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

const wideCustomers, wideTexts = 1200, 20

func textOf(n, column int) string { return fmt.Sprintf("%0900d-%d", n, column) }

// fillWide stores 22 MB of texts that all differ, and returns a rule that reads them all and matches every third customer.
func (s fixture) fillWide() string {
	attributes, terms := []directory.Attribute{{Name: "third", Type: field.Number}}, []string{"third == 0"}
	for column := range wideTexts {
		attributes = append(attributes, directory.Attribute{Name: fmt.Sprint("t", column), Type: field.Text})
		terms = append(terms, fmt.Sprintf(`t%d endsWith "-%d"`, column, column))
	}
	rows := make([]directory.Row, wideCustomers)
	for n := range rows {
		rows[n] = directory.Row{Phone: numberOf(n), Name: fmt.Sprint("Guest ", n), Values: []string{strconv.Itoa(n % 3)}}
		for column := range wideTexts {
			rows[n].Values = append(rows[n].Values, textOf(n, column))
		}
		if n%2 == 0 {
			rows[n].Tags = []string{"even"}
		}
	}
	s.upsert(attributes, rows)
	return strings.Join(terms, " && ")
}

// exhaustBudget reserves all of the memory budget except what one rule needs to start.
func (s fixture) exhaustBudget() *memory.Grant {
	other, err := s.tables.budget.Reserve(s.t.Context(), memory.Need{Bytes: s.tables.budget.Size() - workMemory})
	require.NoError(s.t, err)
	return other
}

func everyNth(step int) (numbers []phone.Number) {
	for n := 0; n < wideCustomers; n += step {
		numbers = append(numbers, numberOf(n))
	}
	return numbers
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestRulesOverWideCustomers(t *testing.T) {
	s, ctx := newFixture(t), t.Context()
	text := s.fillWide()
	thirds, odd := s.segments(text), s.segments(`!("even" in tags)`)

	rightAnswers := func() {
		counted, err := s.Preview(ctx, s.id, text, 2)
		require.NoError(t, err)
		require.Equal(t, []any{wideCustomers / 3, numberOf(3)}, []any{counted.Count, counted.Sample[1].Phone})

		audience, _ := s.freeze(thirds, odd, "t7", "name")
		var frozen []phone.Number
		for i, recipient := range s.recipients(audience) {
			require.Equal(t, []string{textOf(6*i, 7), fmt.Sprint("Guest ", 6*i)}, recipient.Values)
			frozen = append(frozen, recipient.Phone)
		}
		require.Equal(t, everyNth(6), frozen)

		search := Search{Segment: thirds[0], Text: "guest", Filter: directory.Filter{Tag: "even"}}
		first, err := s.Find(ctx, s.id, search, page.Request{Limit: 150})
		require.NoError(t, err)
		second, err := s.Find(ctx, s.id, search, page.Request{Limit: 150, Cursor: first.NextCursor})
		require.NoError(t, err)
		require.Equal(t, everyNth(6), xslices.Map(append(first.Items, second.Items...), func(c directory.Customer) phone.Number { return c.Phone }))
	}

	t.Log("with no room, in slices")
	other := s.exhaustBudget()
	rightAnswers()
	require.Empty(t, s.tables.budget.CachedMerchants())

	t.Log("a slice keeps to what was reserved")
	before, slices := liveHeap(), 0
	columns, err := s.tables.borrow(ctx, s.id)
	require.NoError(t, err)
	require.NoError(t, s.db.Snapshot(ctx, func(q db.Querier) error {
		scope, err := s.readScope(ctx, q, s.id)
		require.NoError(t, err)
		fields := xslices.Map(scope.attributes, func(a store.Attribute) string { return a.Name })
		return columns.eachSlice(ctx, q, scope, fields, func(*table) error {
			slices++
			require.Less(t, liveHeap()-before, int64(workMemory))
			return nil
		})
	}))
	columns.close()
	require.Greater(t, slices, 2)

	t.Log("with room, in a copy that the budget counts")
	other.Release()
	rightAnswers()
	require.InEpsilon(t, liveHeap()-before, s.tables.budget.Usage().Kept, 0.2)

	t.Log("other work pushes the copy out")
	s.exhaustBudget().Release()
	require.Equal(t, memory.Usage{Size: 256 << 20}, s.tables.budget.Usage())

	t.Log("pages end early, and lose nobody")
	var listed []phone.Number
	for request := (page.Request{Limit: 1000}); len(listed) == 0 || request.Cursor != ""; {
		found, err := s.directory.List(ctx, s.id, directory.Filter{}, request)
		require.NoError(t, err)
		require.Less(t, len(found.Items), 500)
		listed = append(listed, xslices.Map(found.Items, func(c directory.Customer) phone.Number { return c.Phone })...)
		request.Cursor = found.NextCursor
	}
	require.Equal(t, everyNth(1), listed)
	audience, _ := s.freeze(s.segments("true"), nil, "t0", "t1", "t2")
	firstPage, err := s.Page(ctx, s.id, audience, 0)
	require.NoError(t, err)
	require.Less(t, len(firstPage), wideCustomers)
	require.Len(t, s.recipients(audience), wideCustomers)

	t.Log("a write takes them a chunk at a time, and misses nobody")
	changed, err := s.directory.RetagAll(ctx, s.id, directory.OnePage(everyNth(1)), []string{"even"}, nil)
	require.NoError(t, err)
	require.Equal(t, wideCustomers/2, changed)
	s.upsert(nil, xslices.Map(everyNth(2), func(number phone.Number) directory.Row { return directory.Row{Phone: number, Name: "new"} }))
	require.Equal(t, wideCustomers/6, s.preview(text+` && name == "new" && "even" in tags`))
}

func TestChangesThatDoNotFitAreNotLost(t *testing.T) {
	s := newFixture(t)
	text := s.fillWide()
	require.Equal(t, wideCustomers/3, s.preview(text))
	budget := s.tables.budget
	other, err := budget.Reserve(t.Context(), memory.Need{Bytes: budget.Size() - workMemory - budget.Usage().Kept})
	require.NoError(t, err)
	defer other.Release()
	require.Equal(t, []ident.Merchant{s.id}, budget.CachedMerchants())

	s.upsert([]directory.Attribute{{Name: "third", Type: field.Number}},
		xslices.Map(everyNth(1), func(number phone.Number) directory.Row { return directory.Row{Phone: number, Values: []string{"0"}} }))
	require.Equal(t, wideCustomers, s.preview(text))
}

func TestASpoolSpillsToAFile(t *testing.T) {
	const size = 2*spoolMemory/keyBytes + 77
	chosen := selection{loaded: size}
	for n := range size {
		chosen.phones, chosen.rows = append(chosen.phones, keyOf(numberOf(n))), append(chosen.rows, ^uint64(0))
	}
	var matches spool
	defer matches.close()
	require.NoError(t, matches.collect(chosen))
	var keys []phoneKey
	require.NoError(t, matches.pages(func(numbers []phone.Number) error {
		keys = append(keys, xslices.Map(numbers, keyOf)...)
		return nil
	}))
	require.Equal(t, chosen.phones, keys)
	require.Len(t, matches.keys, 77*keyBytes)
}
