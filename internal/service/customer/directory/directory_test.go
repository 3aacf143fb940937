package directory_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

const merchant ident.Merchant = 7

var errDown = errors.New("down")

type fixture struct {
	*directory.Directory
	t      *testing.T
	db     *db.DB
	events *outbox.Outbox
	// down makes the other services fail. Otherwise forgotten records what they were asked to forget.
	down      bool
	forgotten []phone.Number
}

func setUp(t *testing.T) *fixture {
	f := &fixture{t: t, db: dbtest.Open(t, store.Schema)}
	f.events = outbox.New(f.db, "customer", slog.New(slog.DiscardHandler), time.Now)
	f.Directory = directory.New(f.db, f.events, time.Now, func(_ context.Context, _ ident.Merchant, _ ident.ID, number phone.Number) error {
		if f.down {
			return errDown
		}
		f.forgotten = append(f.forgotten, number)
		return nil
	})
	return f
}

func numberOf(n int) phone.Number { return phone.Number(fmt.Sprintf("+86138%08d", n)) }

func (f *fixture) upsert(batch directory.Batch) (outcome directory.Outcome) {
	require.NoError(f.t, f.db.Write(f.t.Context(), func(tx *db.Tx) (err error) {
		if batch.Attributes, err = f.Define(f.t.Context(), tx, merchant, batch.Attributes); err == nil {
			outcome, err = f.Upsert(f.t.Context(), tx, merchant, batch)
		}
		return err
	}))
	return outcome
}

func (f *fixture) values(n int, fields ...string) []string {
	values, err := f.Values(f.t.Context(), merchant, numberOf(n), fields)
	require.NoError(f.t, err)
	return values
}

func (f *fixture) all(filter directory.Filter) []directory.Customer {
	listed, err := f.List(f.t.Context(), merchant, filter, page.Request{Limit: 10_000})
	require.NoError(f.t, err)
	return listed.Items
}

func (f *fixture) tags() []directory.Tag {
	tags, err := f.Tags(f.t.Context(), merchant, page.Request{})
	require.NoError(f.t, err)
	return tags.Items
}

var cityAndSpend = []directory.Attribute{{Name: "City", Type: field.Text}, {Name: "spend", Type: field.Number}}

func TestUpsertErasesNothing(t *testing.T) {
	f := setUp(t)
	signed := directory.Consent{Source: "shop form", At: time.Date(2025, 1, 2, 3, 4, 5, 0, time.UTC)}
	f.upsert(directory.Batch{Attributes: cityAndSpend, Consent: signed, Rows: []directory.Row{
		{Phone: numberOf(1), Name: "Ann", Values: []string{"Leeds", "1"}, Tags: []string{"VIP"}},
		{Phone: numberOf(2), Values: []string{"", "2"}},
	}})
	outcome := f.upsert(directory.Batch{
		Attributes: []directory.Attribute{{Name: "SPEND", Type: field.Text}, {Name: "city", Type: field.Text}},
		Consent:    directory.Consent{Source: "later file"},
		Rows: []directory.Row{
			{Phone: numberOf(1), Values: []string{"12.50", ""}, Tags: []string{"vip", "new"}},
			{Phone: numberOf(2)},
			{Phone: numberOf(3)},
		},
	})
	require.Equal(t, []int{1, 2}, []int{outcome.Created, outcome.Updated})
	require.Equal(t, []string{"Ann", "Leeds", "12.50", ""}, f.values(1, "name", "city", "spend", "unknown"))
	require.Equal(t, []string{"", string(numberOf(9)), ""}, f.values(9, "name", "phone", "city"))
	all := f.all(directory.Filter{})
	require.Equal(t, []string{"VIP", "new"}, all[0].Tags)
	require.Equal(t, directory.CustomerConsent{Status: "given", Source: signed.Source, At: &signed.At}, all[0].Consent)
	require.True(t, all[0].Attributes["spend"].IsNumber)
	require.Equal(t, "later file", all[2].Consent.Source)

	f.upsert(directory.Batch{Attributes: cityAndSpend, FillBlanks: true, Rows: []directory.Row{
		{Phone: numberOf(1), Name: "Bo", Values: []string{"York", "5"}},
		{Phone: numberOf(2), Name: "Bo", Values: []string{"York", "5"}},
	}})
	require.Equal(t, []string{"Ann", "Leeds", "12.50"}, f.values(1, "name", "city", "spend"))
	require.Equal(t, []string{"Bo", "York", "2"}, f.values(2, "name", "city", "spend"))
}

func TestABadRowIsRefusedAlone(t *testing.T) {
	f := setUp(t)
	var tags []string
	for n := range directory.MaxTagsPerCustomer {
		tags = append(tags, fmt.Sprint("t", n))
	}
	f.upsert(directory.Batch{Rows: []directory.Row{{Phone: numberOf(0), Tags: tags}}})
	outcome := f.upsert(directory.Batch{Attributes: cityAndSpend, Rows: []directory.Row{
		{Phone: numberOf(0), Tags: []string{"one more"}},
		{Phone: numberOf(1), Name: strings.Repeat("名", directory.MaxNameLength+1)},
		{Phone: numberOf(2), Values: []string{"a\x1fb", "1"}},
		{Phone: numberOf(3), Name: strings.Repeat("名", directory.MaxNameLength)},
	}})
	require.Equal(t, []int{1, 0, 3}, []int{outcome.Created, outcome.Updated, len(outcome.Refused)})
	require.Equal(t, []string{"tags", "name", "City"}, []string{outcome.Refused[0].Field, outcome.Refused[1].Field, outcome.Refused[2].Field})
	require.Len(t, f.all(directory.Filter{}), 2)
	require.Len(t, f.tags(), directory.MaxTagsPerCustomer)
}

func TestUpsertRollsBackWithItsCallersTransaction(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	f.upsert(directory.Batch{Attributes: cityAndSpend})
	attributes, err := f.Attributes(ctx, merchant)
	require.NoError(t, err)
	failing := func(tx *db.Tx) error {
		_, err := f.Upsert(ctx, tx, merchant, directory.Batch{
			Attributes: attributes, Rows: []directory.Row{{Phone: numberOf(1), Values: []string{"Leeds"}, Tags: []string{"new"}}},
		})
		return errors.Join(err, errDown)
	}
	require.EqualError(t, f.db.Write(ctx, failing), errDown.Error())
	require.Empty(t, f.all(directory.Filter{}))
	require.Empty(t, f.tags())

	_, err = f.ChangeAttribute(ctx, merchant, attributes[0].ID, directory.AttributeChange{Type: field.Number})
	require.NoError(t, err)
	require.Equal(t, "attribute_changed", problem.From(f.db.Write(ctx, failing)).Code)
}

func TestATagWithPagesOfMembers(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	rows := make([]directory.Row, 4500)
	for n := range rows {
		rows[n] = directory.Row{Phone: numberOf(n), Tags: []string{"All", "kept"}}
	}
	f.upsert(directory.Batch{Rows: rows})
	require.NoError(t, f.db.Write(ctx, func(tx *db.Tx) error {
		removed, err := f.Untag(ctx, tx, merchant, "all", []phone.Number{numberOf(1), numberOf(4000), numberOf(9999)})
		require.Equal(t, 2, removed)
		return err
	}))
	members, err := f.Members(ctx, merchant, "ALL", numberOf(0), 2)
	require.NoError(t, err)
	require.Equal(t, []phone.Number{numberOf(2), numberOf(3)}, members)

	deleted, err := f.DeleteTag(ctx, merchant, f.tags()[0].ID)
	require.NoError(t, err)
	require.Equal(t, 4498, deleted.Count)
	require.Len(t, f.tags(), 1)
	kept := f.all(directory.Filter{Tag: "kept"})
	require.Len(t, kept, 4500)
	for _, c := range kept {
		require.Equal(t, []string{"kept"}, c.Tags)
	}
}

func TestAnErasureIsDoneOnlyOnceConfirmed(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	created, err := f.Create(ctx, merchant, numberOf(1), directory.Change{Tags: []string{"vip"}})
	require.NoError(t, err)
	f.down = true
	for range 2 {
		erasure, err := f.Erase(ctx, merchant, created.ID)
		require.NoError(t, err)
		require.Equal(t, "running", erasure.State)
	}
	require.Empty(t, f.all(directory.Filter{}))
	require.Zero(t, f.tags()[0].Count)

	f.down = false
	require.Eventually(t, func() bool {
		_, _ = f.events.Step(ctx)
		_ = f.FinishErasures(ctx, new(purger).purge())
		erasure, _ := f.Erasure(ctx, merchant, created.ID)
		return erasure.State == "done"
	}, time.Minute, 100*time.Millisecond)
	require.Equal(t, []phone.Number{numberOf(1)}, f.forgotten)
}

func TestADeletedAttributesValuesGoAndNeverComeBack(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	rows := make([]directory.Row, 2500)
	for n := range rows {
		rows[n] = directory.Row{Phone: numberOf(n), Values: []string{"kept", "secret"}}
	}
	f.upsert(directory.Batch{Attributes: []directory.Attribute{{Name: "a", Type: field.Text}, {Name: "b", Type: field.Text}}, Rows: rows})
	attributes, err := f.Attributes(ctx, merchant)
	require.NoError(t, err)
	_, err = f.DeleteAttribute(ctx, merchant, attributes[1].ID)
	require.NoError(t, err)
	more, err := f.Wipe(ctx)
	require.NoError(t, err)
	require.True(t, more)

	last, err := f.List(ctx, merchant, directory.Filter{Phone: numberOf(len(rows) - 1)}, page.Request{})
	require.NoError(t, err)
	changed, err := f.Update(ctx, merchant, last.Items[0].ID, "", directory.Change{Attributes: map[string]directory.Value{"b": {Text: "new"}}})
	require.NoError(t, err)
	require.Equal(t, map[string]directory.Value{"a": {Text: "kept"}, "b": {Text: "new"}}, changed.Attributes)
	values, err := f.Values(ctx, merchant, numberOf(len(rows)-2), []string{"a", "b"})
	require.NoError(t, err)
	require.Equal(t, []string{"kept", ""}, values)

	for more {
		more, err = f.Wipe(ctx)
		require.NoError(t, err)
	}
	stored := map[string]int{}
	require.NoError(t, store.AllCustomers(ctx, f.db, merchant, store.WithAttributes, func(c *store.Customer) {
		stored[strings.Join(c.Attributes.Items(0), ",")]++
	}))
	require.Equal(t, map[string]int{"kept": len(rows) - 1, "kept,,new": 1}, stored)
}
