package segment

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

const (
	// A table is reloaded once its changes exceed a quarter of its rows plus changeAllowance. One scan is then cheaper
	// than seeking each change, and it drops the deleted rows.
	changeAllowance = 1024
	// A load estimates its final size once it has used 1/forecastDivisor of the budget.
	forecastDivisor = 5
	// A load's pages double between these sizes, so that the estimate comes early even if the customers are wide.
	minPageRows, maxPageRows = 256, 20_000
)

// eachSlice calls visit with the customers in q, with at least the given fields. If the table fits in memory there is
// one call. Otherwise there is one call for each slice of customers, in order of phone, and the loan is left empty.
func (l *loan) eachSlice(ctx context.Context, q db.Querier, scope scope, fields []string, visit func(*table) error) error {
	version, err := store.Version(ctx, q, scope.merchant)
	if err != nil {
		return fmt.Errorf("read version: %w", err)
	}
	whole, err := l.update(ctx, q, scope, fields, version, visit)
	if err != nil || !whole { // An incomplete table must not be cached.
		l.replace(table{})
		return err
	}
	l.version = version
	return visit(l.table)
}

// update brings the table up to a version, from the change log if it can and otherwise by a load. It reports whether
// the table is complete. If it is not, and there is no error, the load has passed every slice to visit.
func (l *loan) update(ctx context.Context, q db.Querier, scope scope, fields []string, version int64, visit func(*table) error) (whole bool, err error) {
	if l.has(scope, fields) {
		done, err := l.catchUp(ctx, q, scope, version)
		if err != nil || done {
			return done, err
		}
	}
	reload := &load{loan: l, scope: scope, fields: fields, visit: visit}
	return reload.run(ctx, q)
}

// catchUp applies the changes up to a version, unless they are too many or do not fit.
func (l *loan) catchUp(ctx context.Context, q db.Querier, scope scope, version int64) (done bool, err error) {
	changed, known, err := store.Changes(ctx, q, scope.merchant, l.version, version, l.loaded/4+changeAllowance-l.changes)
	if err != nil || !known || len(changed) == 0 {
		return known, err
	}
	l.changes += len(changed)
	l.markDeleted(changed)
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
	slot             cpuSlot
	forecast, sliced bool
	err              error
}

// run loads the given fields and those that the table had, and reports whether all customers fit. If not, it has passed
// them to visit in slices.
func (l *load) run(ctx context.Context, q db.Querier) (whole bool, err error) {
	all := slices.AppendSeq(slices.Clone(l.fields), maps.Keys(l.columns))
	if l.tags != nil {
		all = append(all, field.Tags)
	}
	l.replace(emptyTable(l.scope, all, sharing))
	var parts store.Parts
	parts, l.add = l.appender(l.scope)
	defer l.slot.release()
	var last phone.Number
	for rows, wanted := 0, 0; rows == wanted; {
		wanted += min(max(rows, minPageRows), maxPageRows)
		err := store.CustomersAfter(ctx, q, l.scope.merchant, last, wanted-rows, parts, func(c *store.Customer) {
			rows++
			last = c.Phone
			l.addCustomer(c)
		})
		l.slot.release() // The next query may have to wait for the database.
		if err == nil && rows == wanted {
			err = l.planSize(ctx, q)
		}
		if err := cmp.Or(err, l.err); err != nil {
			return false, err
		}
	}
	l.loaded = len(l.ids)
	if l.sliced {
		l.endSlice()
	}
	return !l.sliced, l.err
}

func (l *load) addCustomer(c *store.Customer) {
	if l.err != nil {
		return
	}
	l.add(c)
	if !l.hasGrown() {
		return
	}
	l.slot.reacquire()
	if bytes := l.bytes(); l.sliced && bytes > sliceBytes || !l.reserve(bytes) {
		l.endSlice()
	}
}

// planSize switches to slices early if the table will never fit, so that it does not evict all the other tables for
// nothing. A table that will fit is allocated at its final size, so it is not copied as it grows.
func (l *load) planSize(ctx context.Context, q db.Querier) error {
	if l.forecast || l.sliced || l.bytes() < l.grant.MaxSize()/forecastDivisor {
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
	l.sliced = true
	l.loaded = len(l.ids)
	l.err = l.visit(l.table)
	l.replace(emptyTable(l.scope, l.fields, notSharing))
	_, l.add = l.appender(l.scope)
}
