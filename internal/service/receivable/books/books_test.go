package books_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

var merchant = store.Merchant{ID: 1, Timezone: "Asia/Shanghai", Region: "CN", Currency: "CNY"}

// open returns books on which it is already 2 May in Shanghai.
func open(t *testing.T) (*books.Service, *db.DB) {
	database := dbtest.Open(t, store.Schema)
	return books.New(database, func() time.Time { return time.Date(2026, 5, 1, 17, 0, 0, 0, time.UTC) }), database
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestWhatAChangeTouchesIsStampedForTheNextScan(t *testing.T) {
	kept, database := open(t)
	ctx := t.Context()
	leaver := must(kept.AddPerson(ctx, merchant, books.NewStaffMember{Code: "s1", Name: "First"}))
	must(kept.AddPerson(ctx, merchant, books.NewStaffMember{Code: "s2", Name: "Second"}))
	add := func(number, owner string) books.Receivable {
		return must(kept.Add(ctx, merchant, books.NewReceivable{Number: number, Customer: number, Owner: owner, Amount: "10", DueDate: "2026-04-01"}))
	}
	own, byDebtor, other := add("own", "first"), add("by debtor", ""), add("other", "s2")
	seen := map[ident.ID]int64{}
	stamped := func() (numbers []string) {
		for _, r := range []books.Receivable{own, byDebtor, other} {
			if now := must(store.GetReceivable(ctx, database, merchant.ID, r.ID)).Revision; now > seen[r.ID] {
				numbers, seen[r.ID] = append(numbers, r.Number), now
			}
		}
		return numbers
	}
	require.Len(t, stamped(), 3)

	paid := must(kept.Pay(ctx, merchant, other.ID, books.NewPayment{Amount: "1"}))
	require.Equal(t, "2026-05-02", paid.Date)
	require.Equal(t, []string{"other"}, stamped())
	must(kept.ChangeDebtor(ctx, merchant, byDebtor.DebtorID, books.DebtorChange{Owner: new("s1")}))
	require.Equal(t, []string{"by debtor"}, stamped())
	must(kept.ChangeDebtor(ctx, merchant, other.DebtorID, books.DebtorChange{DoNotChase: new(true)}))
	require.Equal(t, []string{"other"}, stamped())
	must(kept.HandOver(ctx, merchant, leaver.ID, books.HandOver{SuccessorCode: "s2"}))
	require.Equal(t, []string{"own", "by debtor"}, stamped())
	must(kept.Reinstate(ctx, merchant, leaver.ID))
	require.Equal(t, []string{"own", "by debtor"}, stamped())
	require.Equal(t, []books.Book{{Name: "default", AsOf: "2026-05-02"}}, must(kept.Books(ctx, merchant.ID, page.Request{})).Items)
}

func TestStaffAreLimited(t *testing.T) {
	kept, database := open(t)
	staff := make([]store.Person, books.MaxStaff-1)
	for i := range staff {
		staff[i] = store.Person{ID: ident.New(), Code: fmt.Sprint("s", i), Name: fmt.Sprint("n", i), SupervisorCode: fmt.Sprint("s", i+1)}
	}
	require.NoError(t, database.Write(t.Context(), func(tx *db.Tx) error { return store.SaveStaff(t.Context(), tx, merchant.ID, staff...) }))
	must(kept.AddPerson(t.Context(), merchant, books.NewStaffMember{Code: "last", Name: "Last"}))
	_, err := kept.AddPerson(t.Context(), merchant, books.NewStaffMember{Code: "more", Name: "More"})
	require.ErrorContains(t, err, "at most 5000 staff")

	for _, owner := range []string{"last", "nobody"} {
		must(kept.Add(t.Context(), merchant, books.NewReceivable{Number: owner, Customer: "c", Owner: owner, Amount: "1", DueDate: "2026-04-01"}))
	}
	unassigned := must(kept.List(t.Context(), merchant, books.Filter{Unassigned: true}, page.Request{})).Items
	require.Len(t, unassigned, 1)
	require.Equal(t, "nobody", unassigned[0].Number)
}
