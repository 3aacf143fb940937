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

// Adding more changed customers than this to a filter would hold Redis up, so it is built again.
const mostAdded = 2000

// CachedLookup finds customers by phone through the cache. It is for showing them, never for deciding.
type CachedLookup struct {
	db    *db.DB
	cache *cache.Cache
}

// NewCachedLookup returns the phone book.
func NewCachedLookup(database *db.DB, copies *cache.Cache) *CachedLookup {
	return &CachedLookup{db: database, cache: copies}
}

type listing struct {
	Customer   store.Customer
	Attributes []Attribute
}

// Find returns a page with the customer who has a number, or an empty one.
func (b *CachedLookup) Find(ctx context.Context, merchant ident.Merchant, number phone.Number) (page.Of[Customer], error) {
	phones := b.phones(merchant)
	found, err := cache.Get(ctx, b.cache, cache.Query[listing]{
		Scope: phones.Scope, Key: string(number), Among: phones,
		Load: func(ctx context.Context) (l listing, err error) {
			if l.Customer, err = store.CustomerByPhone(ctx, b.db, merchant, number); err == nil {
				l.Attributes, err = store.Attributes(ctx, b.db, merchant)
			}
			return l, err
		},
	})
	if err != nil {
		return page.Of[Customer]{Items: []Customer{}}, db.OrElse(err, nil)
	}
	return page.Of[Customer]{Items: []Customer{present(found.Customer, found.Attributes)}}, nil
}

// AttributeNames returns those of a merchant's attributes.
func (b *CachedLookup) AttributeNames(ctx context.Context, merchant ident.Merchant) ([]string, error) {
	return cache.Get(ctx, b.cache, cache.Query[[]string]{
		Scope: cache.ScopeOf(b.db, store.AttributeChanges(merchant)), Key: "names",
		Load: func(ctx context.Context) ([]string, error) {
			attributes, err := store.Attributes(ctx, b.db, merchant)
			return xslices.Map(attributes, func(a Attribute) string { return a.Name }), err
		},
	})
}

// Forget takes an erased customer out of what the nodes share.
func (b *CachedLookup) Forget(ctx context.Context, merchant ident.Merchant, number phone.Number) error {
	phones := b.phones(merchant)
	return b.cache.Erase(ctx, phones.Scope, string(number), phones)
}

func (b *CachedLookup) phones(merchant ident.Merchant) *cache.Set {
	return &cache.Set{
		Scope: cache.Scope{
			Name:    store.VersionName(merchant),
			Version: func(ctx context.Context) (int64, error) { return store.Version(ctx, b.db, merchant) },
		},
		All: func(ctx context.Context, visit func(string)) error {
			return store.AllCustomers(ctx, b.db, merchant, 0, func(c *store.Customer) { visit(string(c.Phone)) })
		},
		Added: func(ctx context.Context, from, to int64, visit func(string)) (bool, error) {
			ids, known, err := store.Changes(ctx, b.db, merchant, from, to, mostAdded)
			if !known {
				return false, err
			}
			return true, store.CustomersByID(ctx, b.db, merchant, ids, 0, func(c *store.Customer) { visit(string(c.Phone)) })
		},
	}
}
