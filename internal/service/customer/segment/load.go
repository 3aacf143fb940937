package segment

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

const (
	// A table is loaded again once its changes pass a quarter of its rows and this many. One scan is then cheaper than
	// seeking each, and it clears out the dead rows.
	fewChanges = 1024
	// A load works out its final size once it has taken one part in this many of the budget.
	forecastAt = 5
	// Its pages double between these sizes, so that it comes to that early even if the customers are wide.
	firstPage, largestPage = 256, 20_000
)

// eachSlice shows visit the customers that q sees, with at least the given fields. That is one call with the loan's
// table, unless the table does not fit in memory. Then it is a call for each slice of customers, by phone, and the loan
// is left empty.
func (l *loan) eachSlice(ctx context.Context, q db.Querier, scope scope, fields []string, visit func(*table) error) error {
	version, err := store.Version(ctx, q, scope.merchant)
	if err != nil {
		return err
	}
	whole := false
	if l.has(scope, fields) {
		whole, err = l.catchUp(ctx, q, scope, version)
	}
	if err == nil && !whole {
		whole, err = (&load{loan: l, scope: scope, fields: fields, visit: visit}).run(ctx, q)
	}
	if err != nil || !whole { // A part of a table is worse than none.
		l.replace(table{})
		return err
	}
	l.version = version
	return visit(l.table)
}

// catchUp applies the changes up to a version, unless they are too many or do not fit.
func (l *loan) catchUp(ctx context.Context, q db.Querier, scope scope, version int64) (done bool, err error) {
	changed, few, err := store.Changes(ctx, q, scope.merchant, l.version, version, l.loaded/4+fewChanges-l.changes)
	if err != nil || !few || len(changed) == 0 {
		return few, err
	}
	l.changes += len(changed)
	l.kill(changed)
	parts, add := l.appender(scope)
	fits := true
	err = store.CustomersByID(ctx, q, scope.merchant, changed, parts, func(c *store.Customer) {
		if fits {
			add(c)
			fits = !l.hasGrown() || l.reserve(l.bytes())
		}
	})
	return fits, err
}

// load is one read of all of a merchant's customers.
type load struct {
	*loan
	scope  scope
	fields []string
	visit  func(*table) error

	add              func(*store.Customer)
	core             core
	forecast, sliced bool
	err              error
}

// run reads the given fields and those that the table had, and reports whether they all fit. If not, visit has had them.
func (l *load) run(ctx context.Context, q db.Querier) (whole bool, err error) {
	all := slices.AppendSeq(slices.Clone(l.fields), maps.Keys(l.columns))
	if l.tags != nil {
		all = append(all, field.Tags)
	}
	l.replace(emptyTable(l.scope, all, sharing))
	var parts store.Parts
	parts, l.add = l.appender(l.scope)
	defer l.core.leave()
	var last phone.Number
	for rows, wanted := 0, 0; rows == wanted; {
		wanted += min(max(rows, firstPage), largestPage)
		err := store.CustomersAfter(ctx, q, l.scope.merchant, last, wanted-rows, parts, func(c *store.Customer) {
			rows, last = rows+1, c.Phone
			l.take(c)
		})
		l.core.leave() // The next query may have to wait for the database.
		if err == nil && rows == wanted {
			err = l.lookAhead(ctx, q)
		}
		if err := cmp.Or(err, l.err); err != nil {
			return false, err
		}
	}
	if l.loaded = len(l.ids); l.sliced {
		l.endSlice()
	}
	return !l.sliced, l.err
}

func (l *load) take(c *store.Customer) {
	if l.err != nil {
		return
	}
	if l.add(c); !l.hasGrown() {
		return
	}
	l.core.takeTurn()
	if bytes := l.bytes(); l.sliced && bytes > sliceBytes || !l.reserve(bytes) {
		l.endSlice()
	}
}

// lookAhead gives up early on a table that will never fit, so that it does not push out all the others for nothing. One
// that will fit gets its final size, which spares it from being copied as it grows.
func (l *load) lookAhead(ctx context.Context, q db.Querier) error {
	if l.forecast || l.sliced || l.bytes() < l.grant.MaxSize()/forecastAt {
		return nil
	}
	l.forecast = true
	rows, err := store.CountCustomers(ctx, q, l.scope.merchant)
	if err != nil {
		return err
	}
	rows += rows / 32 // Changes add rows.
	if withRoom := l.bytesWithRoomFor(rows); l.bytesWhenFilled(rows) <= l.grant.MaxSize() && l.reserve(withRoom) {
		l.makeRoomFor(rows)
	} else {
		l.endSlice()
	}
	return nil
}

func (l *load) endSlice() {
	l.sliced, l.loaded = true, len(l.ids)
	l.err = l.visit(l.table)
	l.replace(emptyTable(l.scope, l.fields, notSharing))
	_, l.add = l.appender(l.scope)
}
