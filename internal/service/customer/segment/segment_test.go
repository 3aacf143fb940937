package segment

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

// fixture is one merchant. Its directory and its segments share only the database, as those of two nodes do.
type fixture struct {
	*Segments
	t         testing.TB
	id        ident.Merchant
	directory *directory.Directory
}

func newFixture(t testing.TB) fixture {
	database, log := dbtest.Open(t, store.Schema), slog.New(slog.DiscardHandler)
	files, err := blob.OpenFolder(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, files.Close()) })
	forget := func(context.Context, ident.Merchant, ident.ID, phone.Number) error { return nil }
	return fixture{
		Segments: New(database, files, log, time.Now, memory.Fixed(256<<20)), t: t,
		directory: directory.New(database, outbox.New(database, "customer", log, time.Now), time.Now, forget),
	}.otherMerchant()
}

func (s fixture) otherMerchant() fixture {
	created, _, err := merchant.New(s.db, nil, time.Now).Add(s.t.Context(),
		merchant.Application{Name: "shop", Timezone: "Asia/Shanghai", Region: "CN", Currency: "CNY"})
	require.NoError(s.t, err)
	s.id = created.ID
	return s
}

func (s fixture) upsert(attributes []directory.Attribute, rows []directory.Row) {
	ctx := s.t.Context()
	assert.NoError(s.t, s.db.Write(ctx, func(tx *db.Tx) error {
		defined, err := s.directory.Define(ctx, tx, s.id, attributes)
		if err == nil {
			_, err = s.directory.Upsert(ctx, tx, s.id, directory.Batch{Attributes: defined, Rows: rows})
		}
		return err
	}))
}

func numberOf(n int) phone.Number { return phone.Number(fmt.Sprintf("+86138%08d", n)) }

var onlyPoints = []directory.Attribute{{Name: "Points", Type: field.Number}}

// fill adds customers whose points are 0 to size-1.
func (s fixture) fill(size int) {
	rows := make([]directory.Row, size)
	for n := range rows {
		rows[n] = directory.Row{Phone: numberOf(n), Name: fmt.Sprint("顾客", n), Values: []string{strconv.Itoa(n)}}
	}
	s.upsert(onlyPoints, rows)
}

func (s fixture) preview(text string) int {
	counted, err := s.Preview(s.t.Context(), s.id, text, 0)
	assert.NoError(s.t, err)
	return counted.Count
}

func (s fixture) segments(rules ...string) (ids []ident.ID) {
	for _, text := range rules {
		created, err := s.Create(s.t.Context(), s.id, fmt.Sprintf("of %.100s", text), text)
		require.NoError(s.t, err)
		ids = append(ids, created.ID)
	}
	return ids
}

func (s fixture) wanted(include, exclude []ident.ID) rule.Audience {
	rules, err := s.Rules(s.t.Context(), s.id, slices.Concat(include, exclude))
	require.NoError(s.t, err)
	segment := func(id ident.ID) rule.Segment { return rules[id] }
	return rule.Audience{Include: xslices.Map(include, segment), Exclude: xslices.Map(exclude, segment)}
}

func (s fixture) freeze(include, exclude []ident.ID, fields ...string) (audience ident.ID, size int) {
	audience = ident.New()
	size, err := s.Freeze(s.t.Context(), s.id, audience, s.wanted(include, exclude), fields)
	require.NoError(s.t, err)
	return audience, size
}

func (s fixture) recipients(audience ident.ID) (all []sms.Recipient) {
	for number := 0; ; number++ {
		recipients, err := s.Page(s.t.Context(), s.id, audience, number)
		require.NoError(s.t, err)
		if len(recipients) == 0 {
			return all
		}
		all = append(all, recipients...)
	}
}

func TestTheCachedTableFollowsEveryKindOfWrite(t *testing.T) {
	s, random := newFixture(t), rand.New(rand.NewPCG(1, 2))
	s.fill(200)
	include, exclude := s.segments(`points < 50`, `"vip" in tags`), s.segments(`name endsWith "7"`)
	for range 120 {
		listed, err := s.directory.List(t.Context(), s.id, directory.Filter{}, page.Request{Limit: 10_000})
		require.NoError(t, err)
		all := listed.Items
		var want []sms.Recipient
		for _, c := range all {
			points, err := strconv.Atoi(c.Attributes["Points"].Text)
			if (err == nil && points < 50 || len(c.Tags) > 0) && (c.Name == "" || c.Name[len(c.Name)-1] != '7') {
				want = append(want, sms.Recipient{Phone: c.Phone, Values: []string{c.Name, c.Attributes["Points"].Text}})
			}
		}
		audience, size := s.freeze(include, exclude, "name", "points")
		require.Equal(t, want, s.recipients(audience))
		require.Equal(t, []int{len(want), len(all)}, []int{size, s.preview("true")})

		someone := all[random.IntN(len(all))].ID
		switch random.IntN(6) {
		case 0:
			_, err = s.directory.Erase(t.Context(), s.id, someone)
		case 1:
			_, err = s.directory.Update(t.Context(), s.id, someone, "", directory.Change{Attributes: map[string]directory.Value{"points": {}}})
		case 2:
			_, err = s.directory.Retag(t.Context(), s.id, directory.Tagging{CustomerIDs: []ident.ID{someone}, Add: []string{"VIP"}})
		case 3: // Shorter numbers sort among the longer ones, before and after.
			abroad := []string{"+1202555%04d", "+4479111%05d", "+9198765%05d"}[random.IntN(3)]
			s.upsert(nil, []directory.Row{{Phone: phone.Number(fmt.Sprintf(abroad, random.IntN(10_000))), Tags: []string{"vip"}}})
		default:
			var rows []directory.Row
			for n := random.IntN(5); n < 400; n += 1 + random.IntN(10) {
				rows = append(rows, directory.Row{Phone: numberOf(n), Values: []string{strconv.Itoa(random.IntN(100))}})
			}
			s.upsert(onlyPoints, rows)
		}
		require.NoError(t, err)
	}
}

func TestACountSeesEveryWriteAnsweredBeforeIt(t *testing.T) {
	s := newFixture(t)
	var writers sync.WaitGroup
	for writer := range 4 {
		writers.Go(func() {
			tag := fmt.Sprint("writer", writer)
			for n := range 25 {
				s.upsert(nil, []directory.Row{{Phone: numberOf(n), Tags: []string{tag}}})
				assert.Equal(t, n+1, s.preview(`"`+tag+`" in tags`))
			}
		})
	}
	writers.Wait()
	require.Equal(t, 25, s.preview("true"))
}

func TestAnAudienceStaysAsItWasFrozen(t *testing.T) {
	s, ctx := newFixture(t), t.Context()
	s.fill(21_000)
	include, exclude := s.segments("points < 8000", "points >= 6000 && points < 10010"), s.segments("points < 10")
	fields := []string{"points", "phone", "name", "unknown"}
	audience, size := s.freeze(include, exclude, fields...)
	require.Equal(t, 10_000, size)

	s.upsert(onlyPoints, []directory.Row{{Phone: numberOf(10), Values: []string{"99999"}}})
	size, err := s.Freeze(ctx, s.id, audience, s.wanted(include, exclude), fields)
	require.NoError(t, err)
	recipients := s.recipients(audience)
	require.Len(t, recipients, size)
	require.Equal(t, 10_000, size)
	for i, recipient := range recipients {
		n := i + 10
		require.Equal(t, sms.Recipient{Phone: numberOf(n), Values: []string{strconv.Itoa(n), string(numberOf(n)), fmt.Sprint("顾客", n), ""}}, recipient)
	}

	sparse, _ := s.freeze(s.segments(`name endsWith "00"`), nil, "points")
	require.Equal(t, []string{"20900"}, s.recipients(sparse)[208].Values)
	bare, _ := s.freeze(exclude, nil)
	require.Len(t, s.recipients(bare), 10)
	nobody, size := s.freeze(exclude, exclude)
	require.Zero(t, size)
	require.Empty(t, s.recipients(nobody))

	_, err = s.Page(ctx, s.otherMerchant().id, audience, 0)
	require.ErrorIs(t, err, ErrAudienceGone)
	require.NoError(t, s.Release(ctx, s.id, audience))
	require.NoError(t, s.Release(ctx, s.id, audience))
	_, err = s.Page(ctx, s.id, audience, 0)
	require.ErrorIs(t, err, ErrAudienceGone)

	require.NoError(t, s.Sweep(ctx, time.Now()))
	require.Len(t, s.recipients(bare), 10)
	require.NoError(t, s.Sweep(ctx, time.Now().Add(audienceTTL+time.Minute)))
	_, err = s.Page(ctx, s.id, bare, 0)
	require.ErrorIs(t, err, ErrAudienceGone)
}

func TestFreezeNamesTheSegmentAtFault(t *testing.T) {
	s, ctx := newFixture(t), t.Context()
	s.fill(3)
	fine, broken, foreign := s.segments("true"), s.segments("points > 1"), s.otherMerchant().segments("true")
	attributes, err := s.directory.Attributes(ctx, s.id)
	require.NoError(t, err)
	_, err = s.directory.ChangeAttribute(ctx, s.id, attributes[0].ID, directory.AttributeChange{Type: field.Text})
	require.NoError(t, err)

	_, err = s.Freeze(ctx, s.id, ident.New(), s.wanted(fine, broken), nil)
	require.ErrorIs(t, err, errBroken)
	require.ErrorContains(t, err, `"of points > 1"`)
	rules, err := s.Rules(ctx, s.id, foreign)
	require.NoError(t, err)
	require.Empty(t, rules)
	require.Equal(t, problem.NotFound, problem.From(s.Check(ctx, s.id, slices.Concat(fine, foreign))).Kind)
	require.NoError(t, s.Check(ctx, s.id, slices.Concat(fine, broken)))
}

func TestCachedTablesStayWithinTheirBudget(t *testing.T) {
	first := newFixture(t)
	second, third, large := first.otherMerchant(), first.otherMerchant(), first.otherMerchant()
	for _, s := range []fixture{first, second, third} {
		s.fill(100)
	}
	large.fill(1000)
	require.Equal(t, 10, first.preview("points < 10"))
	setting := 2 * first.tables.budget.Usage().Kept
	first.tables = newCache(memory.Fixed(setting))

	for _, s := range []fixture{first, second, first, third, large} {
		require.Equal(t, 10, s.preview("points < 10"))
	}
	require.ElementsMatch(t, []ident.Merchant{first.id, third.id}, first.tables.budget.CachedMerchants())
	require.Equal(t, memory.Usage{Size: memory.MinSize, Kept: setting}, first.tables.budget.Usage())
	require.Equal(t, 10, second.preview("points < 10"))
}
