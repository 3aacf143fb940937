package campaign

import (
	"context"
	"math"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/cache"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

// State is the stage of its life that a campaign is in.
type State = store.State

// File is an audience made of the rows of one import that match a rule.
type File = store.File

// editableStates is the states in which a campaign can still be edited.
var editableStates = []State{store.Draft, store.Scheduled, store.Failed}

func (s *Service) find(ctx context.Context, merchant ident.Merchant, id ident.ID) (store.Campaign, error) {
	c, err := store.Get(ctx, s.deps.DB, merchant, id)
	return c, db.OrElse(err, errNotFound.New())
}

// Get returns one campaign.
func (s *Service) Get(ctx context.Context, merchant ident.Merchant, id ident.ID) (Campaign, error) {
	c, err := s.find(ctx, merchant, id)
	if err != nil {
		return Campaign{}, err
	}
	return s.present(ctx, c)
}

// GetCached is Get for display only, since the result may be out of date. Its counts are not cached.
func (s *Service) GetCached(ctx context.Context, merchant ident.Merchant, id ident.ID) (Campaign, error) {
	c, err := cache.Get(ctx, s.deps.Cache, cache.Query[store.Campaign]{
		Scope: cache.ScopeOf(s.deps.DB, store.Changes(merchant)), Key: id.String(), Among: s.allIDs(merchant),
		Load: func(ctx context.Context) (store.Campaign, error) { return store.Get(ctx, s.deps.DB, merchant, id) },
	})
	if err != nil {
		return Campaign{}, db.OrElse(err, errNotFound.New())
	}
	return s.present(ctx, c)
}

func (s *Service) allIDs(merchant ident.Merchant) *cache.Set {
	return &cache.Set{
		Scope: cache.ScopeOf(s.deps.DB, store.Additions(merchant)),
		All: func(ctx context.Context, visit func(string)) error {
			ids, err := store.IDs(ctx, s.deps.DB, merchant)
			for _, id := range ids {
				visit(id.String())
			}
			return err
		},
	}
}

// Filter narrows a list.
type Filter = store.Filter

// List returns campaigns, newest first.
func (s *Service) List(ctx context.Context, merchant ident.Merchant, filter Filter, request page.Request) (page.Of[Campaign], error) {
	sight := phone.SearchMaskFor(ctx, filter.Name)
	list := page.Filter(func(c store.Campaign) bool { return sight.Allows(c.Name) }, func(c store.Campaign) ident.ID { return c.ID },
		func(before ident.ID, limit int) ([]store.Campaign, error) {
			return store.List(ctx, s.deps.DB, merchant, filter, before, limit)
		})
	return page.Read(request, math.MaxInt64, func(c Campaign) ident.ID { return c.ID }, func(before ident.ID, limit int) ([]Campaign, error) {
		stored, err := list(before, limit)
		if err != nil {
			return nil, err
		}
		return s.presentAll(ctx, merchant, stored)
	})
}

// Names returns the names of up to a thousand campaigns.
func (s *Service) Names(ctx context.Context, merchant ident.Merchant, ids []ident.ID) (map[ident.ID]string, error) {
	return store.Names(ctx, s.deps.DB, merchant, ids)
}
