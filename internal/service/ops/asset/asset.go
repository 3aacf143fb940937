// Package asset stores merchants' posters and attachments, and signs the links that they are read by.
//
// A file is stored before its row and deleted after it, so a crash leaves no row without a file. A periodic sweep
// deletes the files that have no row.
package asset

import (
	"context"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/token"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

// How an asset can be shown.
const (
	Image = "image"
	PDF   = "pdf"
	None  = "none"
)

// imageTypes leaves out SVG, which can hold scripts.
var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

var errNotFound = problem.Define(problem.NotFound, "asset_not_found", "there is no such asset", "素材不存在")

// Asset is a stored file.
type Asset struct {
	store.Asset
	Preview     string `json:"preview" enum:"image,pdf,none"`
	PreviewPath string `json:"preview_path,omitempty" doc:"Of an image or a PDF: a link that works for at least ten minutes."`
}

// Exists returns a NotFound problem unless a merchant has the campaign or customer with an ID.
type Exists func(context.Context, ident.Merchant, ident.ID) error

// Deps is what the service works with.
type Deps struct {
	DB    *db.DB
	Files blob.Store
	Log   *slog.Logger
	Clock func() time.Time
	// Links signs links, which begin with PublicURL.
	Links      *token.Signer
	CheckGrant access.GrantChecker
	PublicURL  string

	Campaigns, Customers Exists
}

// Service manages assets.
type Service struct {
	deps  Deps
	quota store.Usage
}

// New returns the service.
func New(deps Deps) *Service {
	return &Service{deps: deps, quota: store.Usage{Assets: maxAssets, Bytes: maxTotalBytes}}
}

func present(stored store.Asset) Asset {
	shown := Asset{Asset: stored, Preview: None}
	switch {
	case slices.Contains(imageTypes, stored.ContentType):
		shown.Preview = Image
	case stored.ContentType == "application/pdf":
		shown.Preview = PDF
	}
	return shown
}

// Get returns one asset.
func (s *Service) Get(ctx context.Context, merchant ident.Merchant, id ident.ID) (Asset, error) {
	stored, err := store.GetAsset(ctx, s.deps.DB, merchant, id)
	return present(stored), db.OrElse(err, errNotFound.New())
}

// List returns a page of the assets that are attached to every one of some holders, newest first.
func (s *Service) List(ctx context.Context, merchant ident.Merchant, holders []Holder, request page.Request) (page.Of[Asset], error) {
	for _, holder := range holders {
		if err := s.checkHolder(ctx, merchant, holder); err != nil {
			return page.Of[Asset]{}, err
		}
	}
	ids := xslices.Map(holders, func(h Holder) ident.ID { return h.ID })
	return page.Read(request, math.MaxInt64, func(a Asset) ident.ID { return a.ID }, func(before ident.ID, limit int) ([]Asset, error) {
		found, err := store.AssetsBefore(ctx, s.deps.DB, merchant, ids, before, limit)
		return xslices.Map(found, present), err
	})
}

// Delete removes an asset, its attachments and its file, and returns it as it was.
func (s *Service) Delete(ctx context.Context, merchant ident.Merchant, id ident.ID) (Asset, error) {
	deleted, err := s.change(ctx, merchant, id, func(tx *db.Tx) error { return store.DeleteAsset(ctx, tx, merchant, id) })
	if err != nil {
		return Asset{}, err
	}
	return deleted, s.deleteLeftovers(ctx)
}

// write runs work in a transaction that locks the merchant's assets.
func (s *Service) write(ctx context.Context, merchant ident.Merchant, work func(*db.Tx) error) error {
	return s.deps.DB.Write(ctx, func(tx *db.Tx) error {
		if err := store.LockAssets(ctx, tx, merchant); err != nil {
			return err
		}
		return work(tx)
	})
}

// change is write for an asset that must exist, and returns it as it was.
func (s *Service) change(ctx context.Context, merchant ident.Merchant, id ident.ID, work func(*db.Tx) error) (Asset, error) {
	var stored store.Asset
	err := s.write(ctx, merchant, func(tx *db.Tx) (err error) {
		stored, err = store.GetAsset(ctx, tx, merchant, id)
		if err != nil {
			return db.OrElse(err, errNotFound.New())
		}
		return work(tx)
	})
	return present(stored), err
}
