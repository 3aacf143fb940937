package segment

import (
	"context"
	"errors"
	"sync"

	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

const (
	// workMemory is what every use of rules reserves: enough for a slice of customers, and for a page of the result.
	workMemory = 16 << 20
	sliceBytes = 6 << 20
)

var errNoSpareMemory = errors.New("the memory budget has too little to spare")

// cache lends each merchant's table to one caller at a time. Between uses the memory budget retains the table while it
// has room.
type cache struct {
	budget *memory.Budget

	mutex sync.Mutex
	locks map[ident.Merchant]chan struct{}
}

func newCache(budget *memory.Budget) *cache {
	return &cache{budget: budget, locks: map[ident.Merchant]chan struct{}{}}
}

// loan is a merchant's table, which may be empty, with the memory to work on it. It must be closed.
type loan struct {
	*table
	grant *memory.Grant
	lock  chan struct{}
	// maxBytes limits the table further than the budget does, unless it is 0.
	maxBytes int64
}

func (c *cache) borrow(ctx context.Context, merchant ident.Merchant) (*loan, error) {
	return c.lend(ctx, merchant, func() (*memory.Grant, error) { return c.reserve(ctx, merchant) })
}

// borrowSpare is borrow with memory that is unused. It returns errNoSpareMemory if there is too little.
func (c *cache) borrowSpare(ctx context.Context, merchant ident.Merchant) (*loan, error) {
	return c.lend(ctx, merchant, func() (*memory.Grant, error) {
		grant, found := c.budget.ReserveSpare(memory.Need{Merchant: merchant, Bytes: workMemory})
		if !found {
			return nil, errNoSpareMemory
		}
		return grant, nil
	})
}

func (c *cache) lend(ctx context.Context, merchant ident.Merchant, reserve func() (*memory.Grant, error)) (*loan, error) {
	lock := c.lockOf(merchant)
	select {
	case lock <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	grant, err := reserve()
	if err != nil {
		<-lock
		return nil, err
	}
	kept, found := grant.Take().(*table)
	if !found {
		kept = &table{}
	}
	return &loan{table: kept, grant: grant, lock: lock}, nil
}

func (c *cache) reserve(ctx context.Context, merchant ident.Merchant) (*memory.Grant, error) {
	return c.budget.Reserve(ctx, memory.Need{Merchant: merchant, Bytes: workMemory})
}

func (c *cache) lockOf(merchant ident.Merchant) chan struct{} {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.locks[merchant] == nil {
		c.locks[merchant] = make(chan struct{}, 1)
	}
	return c.locks[merchant]
}

// reserve resizes the memory grant for a table of a size, and reports whether it could.
func (l *loan) reserve(bytes int64) bool {
	if l.maxBytes != 0 && bytes > l.maxBytes {
		return false
	}
	return l.grant.Resize(workMemory + max(bytes-sliceBytes, 0))
}

// replace drops the table for an empty one.
func (l *loan) replace(empty table) {
	*l.table = empty
	l.reserve(0)
}

// returnTable hands the table back for the next caller, but keeps the working memory. It is safe to repeat.
func (l *loan) returnTable() {
	if l.table == nil {
		return
	}
	if l.columns != nil {
		l.grant.Keep(l.table, l.bytes())
	}
	l.table = nil
	<-l.lock
}

func (l *loan) close() {
	l.returnTable()
	l.grant.Release()
}

// residentAfter returns the next merchant whose table is cached and not on loan.
func (c *cache) residentAfter(after ident.Merchant) (ident.Merchant, bool) {
	for _, merchant := range c.budget.CachedMerchants() {
		if merchant > after {
			return merchant, true
		}
	}
	return 0, false
}
