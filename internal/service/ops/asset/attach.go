package asset

import (
	"context"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

// Kind is a sort of thing that assets can be attached to.
type Kind string

// The kinds.
const (
	Campaign Kind = "campaign"
	Customer Kind = "customer"
)

// Holder is what an asset is attached to.
type Holder struct {
	Kind Kind
	ID   ident.ID
}

func (s *Service) checkHolder(ctx context.Context, merchant ident.Merchant, holder Holder) error {
	if holder.Kind == Campaign {
		return s.deps.Campaigns(ctx, merchant, holder.ID)
	}
	return s.deps.Customers(ctx, merchant, holder.ID)
}

// Attach attaches an asset to a holder. It is safe to repeat.
func (s *Service) Attach(ctx context.Context, merchant ident.Merchant, holder Holder, id ident.ID) (Asset, error) {
	if err := s.checkHolder(ctx, merchant, holder); err != nil {
		return Asset{}, err
	}
	return s.change(ctx, merchant, id, func(tx *db.Tx) error { return store.Attach(ctx, tx, merchant, holder.ID, id) })
}

// Detach undoes Attach, and keeps the asset.
func (s *Service) Detach(ctx context.Context, merchant ident.Merchant, holder Holder, id ident.ID) (Asset, error) {
	if err := s.checkHolder(ctx, merchant, holder); err != nil {
		return Asset{}, err
	}
	return s.change(ctx, merchant, id, func(tx *db.Tx) error { return store.Detach(ctx, tx, merchant, holder.ID, id) })
}

// ForgetCampaign detaches a deleted campaign's assets. It is safe to repeat.
func (s *Service) ForgetCampaign(ctx context.Context, merchant ident.Merchant, id ident.ID) error {
	return s.write(ctx, merchant, func(tx *db.Tx) error { return store.DeleteHolder(ctx, tx, merchant, id) })
}

// ForgetCustomer detaches an erased customer's assets, and deletes those that were uploaded for the customer and are
// attached to nothing else. It is safe to repeat, and succeeds only once their files are gone.
func (s *Service) ForgetCustomer(ctx context.Context, merchant ident.Merchant, id ident.ID) error {
	err := s.write(ctx, merchant, func(tx *db.Tx) error {
		owned, err := store.OwnedBy(ctx, tx, merchant, id)
		if err != nil {
			return fmt.Errorf("list the customer's assets: %w", err)
		}
		for _, asset := range owned {
			if err := store.DeleteAsset(ctx, tx, merchant, asset); err != nil {
				return fmt.Errorf("delete an asset: %w", err)
			}
		}
		return store.DeleteHolder(ctx, tx, merchant, id)
	})
	if err != nil {
		return err
	}
	return s.deleteLeftovers(ctx)
}
