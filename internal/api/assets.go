package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/ops/asset"
)

type assetUpload struct {
	Filename string `query:"filename" maxLength:"1000" doc:"A multipart upload brings its own."`
	Customer textID `query:"customer_id" doc:"Makes it this customer's own file, which is attached to them and erased with them. It needs customers:write too."`
	Upload
}

type assetQuery struct {
	page.Request
	Campaign textID `query:"campaign_id" doc:"Only those attached to this campaign."`
	Customer textID `query:"customer_id" doc:"Only those attached to this customer."`
}

type attachment struct {
	Holder textID `path:"id"`
	Asset  textID `path:"asset_id"`
}

func (s *server) assetRoutes() {
	upload := operation("POST /assets", "upload-asset", "Upload an asset", http.StatusCreated, access.WriteCampaigns)
	route(s, upload, func(ctx context.Context, c caller, in *assetUpload) (asset.Asset, error) {
		if in.Customer != "" && !c.Scopes.Has(access.WriteCustomers) {
			return asset.Asset{}, lackOf(access.WriteCustomers)
		}
		if in.exceeds(asset.MaxBytes) {
			return asset.Asset{}, asset.ErrTooLarge.New(asset.MaxBytes >> 20)
		}
		content, filename, err := in.open()
		if err != nil {
			return asset.Asset{}, err
		}
		return s.Assets.AddFor(ctx, c.Merchant.ID, in.Customer.id(), cmp.Or(in.Filename, filename), c.Actor.Name, content)
	})
	s.describeUpload(upload)

	route(s, operation("GET /assets", "list-assets", "List assets", http.StatusOK, access.ReadCampaigns),
		func(ctx context.Context, c caller, in *assetQuery) (page.Of[asset.Asset], error) {
			var holders []asset.Holder
			if in.Campaign != "" {
				holders = append(holders, asset.Holder{Kind: asset.Campaign, ID: in.Campaign.id()})
			}
			if in.Customer != "" {
				holders = append(holders, asset.Holder{Kind: asset.Customer, ID: in.Customer.id()})
			}
			return s.Assets.List(ctx, c.Merchant.ID, holders, in.Request)
		})
	route(s, operation("GET /assets/{id}", "get-asset", "Get an asset", http.StatusOK, access.ReadCampaigns), onID(s.Assets.Get))
	route(s, operation("DELETE /assets/{id}", "delete-asset", "Delete an asset", http.StatusOK, access.WriteCampaigns), onID(s.Assets.Delete))
	s.attachmentRoutes(asset.Campaign, access.WriteCampaigns)
	s.attachmentRoutes(asset.Customer, access.WriteCustomers)
	s.assetLinkRoutes()
}

func (s *server) attachmentRoutes(kind asset.Kind, needs access.Scope) {
	add := func(method, id, summary string, change func(context.Context, ident.Merchant, asset.Holder, ident.ID) (asset.Asset, error)) {
		route(s, operation(method+" /"+string(kind)+"s/{id}/assets/{asset_id}", id+string(kind), summary+string(kind), http.StatusOK, needs),
			func(ctx context.Context, c caller, in *attachment) (asset.Asset, error) {
				return change(ctx, c.Merchant.ID, asset.Holder{Kind: kind, ID: in.Holder.id()}, in.Asset.id())
			})
	}
	add(http.MethodPut, "attach-asset-to-", "Attach an asset to a ", s.Assets.Attach)
	add(http.MethodDelete, "detach-asset-from-", "Detach an asset from a ", s.Assets.Detach)
}
