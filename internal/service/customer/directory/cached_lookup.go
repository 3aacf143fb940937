package directory

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/cache"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// maxFilterAdditions is how many changed customers may be added to the cache's filter at once. More would block Redis,
// so the filter is rebuilt instead.
const maxFilterAdditions = 2000

// CachedLookup finds customers by phone through the cache. Use it only for display, never to make a decision.
type CachedLookup struct {
	db    *db.DB
	cache *cache.Cache
}

// NewCachedLookup returns a lookup that reads the database on a cache miss.
func NewCachedLookup(database *db.DB, shared *cache.Cache) *CachedLookup {
	return &CachedLookup{db: database, cache: shared}
}

type cachedCustomer struct {
	Customer   store.Customer
	Attributes []Attribute
}

// Find returns a page with the customer who has a number, or an empty one.
func (l *CachedLookup) Find(ctx context.Context, merchant ident.Merchant, number phone.Number) (page.Of[Customer], error) {
	phones := l.phones(merchant)
	found, err := cache.Get(ctx, l.cache, cache.Query[cachedCustomer]{
		Scope: phones.Scope, Key: string(number), Among: phones,
		Load: func(ctx context.Context) (cachedCustomer, error) {
			customer, err := store.CustomerByPhone(ctx, l.db, merchant, number)
			if err != nil {
				return cachedCustomer{}, err
			}
			attributes, err := store.Attributes(ctx, l.db, merchant)
			return cachedCustomer{Customer: customer, Attributes: attributes}, err
		},
	})
	if err != nil {
		return page.Of[Customer]{Items: []Customer{}}, db.OrElse(err, nil)
	}
	return page.Of[Customer]{Items: []Customer{present(found.Customer, found.Attributes)}}, nil
}

// AttributeNames returns the names of a merchant's attributes.
func (l *CachedLookup) AttributeNames(ctx context.Context, merchant ident.Merchant) ([]string, error) {
	return cache.Get(ctx, l.cache, cache.Query[[]string]{
		Scope: cache.ScopeOf(l.db, store.AttributeChanges(merchant)), Key: "names",
		Load: func(ctx context.Context) ([]string, error) {
			attributes, err := store.Attributes(ctx, l.db, merchant)
			return xslices.Map(attributes, func(a Attribute) string { return a.Name }), err
		},
	})
}

// Forget removes an erased customer from the shared cache.
func (l *CachedLookup) Forget(ctx context.Context, merchant ident.Merchant, number phone.Number) error {
	phones := l.phones(merchant)
	return l.cache.Erase(ctx, phones.Scope, string(number), phones)
}

func (l *CachedLookup) phones(merchant ident.Merchant) *cache.Set {
	return &cache.Set{
		Scope: cache.Scope{
			Name:    store.VersionName(merchant),
			Version: func(ctx context.Context) (int64, error) { return store.Version(ctx, l.db, merchant) },
		},
		All: func(ctx context.Context, visit func(string)) error {
			return store.AllCustomers(ctx, l.db, merchant, 0, func(c *store.Customer) { visit(string(c.Phone)) })
		},
		Added: func(ctx context.Context, from, to int64, visit func(string)) (bool, error) {
			ids, known, err := store.Changes(ctx, l.db, merchant, from, to, maxFilterAdditions)
			if !known {
				return false, err
			}
			return true, store.CustomersByID(ctx, l.db, merchant, ids, 0, func(c *store.Customer) { visit(string(c.Phone)) })
		},
	}
}
