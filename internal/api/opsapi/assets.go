package opsapi

import (
	"cmp"
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/ops/asset"
)

type uploadAssetInput struct {
	Filename string      `query:"filename" maxLength:"1000" doc:"A multipart upload brings its own."`
	Customer rest.TextID `query:"customer_id" doc:"Makes it this customer's own file, which is attached to them and erased with them. It needs customers:write too."`
	rest.Upload
}

type listAssetsInput struct {
	page.Request
	Campaign rest.TextID `query:"campaign_id" doc:"Only those attached to this campaign."`
	Customer rest.TextID `query:"customer_id" doc:"Only those attached to this customer."`
}

type attachmentInput struct {
	Holder rest.TextID `path:"id"`
	Asset  rest.TextID `path:"asset_id"`
}

func (h *handlers) assetRoutes() {
	upload := rest.Operation("POST /assets", "upload-asset", "Upload an asset", http.StatusCreated, access.WriteCampaigns)
	assetRoute(h, upload, h.uploadAsset)
	h.router.DescribeUpload(upload)

	rest.Route(h.router, rest.Operation("GET /assets", "list-assets", "List assets", http.StatusOK, access.ReadCampaigns),
		h.listAssets)
	assetRoute(h, rest.Operation("GET /assets/{id}", "get-asset", "Get an asset", http.StatusOK, access.ReadCampaigns),
		rest.OnID(h.Assets.Get))
	assetRoute(h, rest.Operation("DELETE /assets/{id}", "delete-asset", "Delete an asset", http.StatusOK, access.WriteCampaigns),
		rest.OnID(h.Assets.Delete))
	h.attachmentRoutes(asset.Campaign, access.WriteCampaigns)
	h.attachmentRoutes(asset.Customer, access.WriteCustomers)
}

func (h *handlers) uploadAsset(ctx context.Context, c rest.Caller, in *uploadAssetInput) (asset.Asset, error) {
	if in.Customer != "" && !c.Scopes.Has(access.WriteCustomers) {
		return asset.Asset{}, rest.MissingScope(access.WriteCustomers)
	}
	if in.Exceeds(asset.MaxBytes) {
		return asset.Asset{}, asset.ErrTooLarge.New(asset.MaxBytes >> 20)
	}
	content, filename, err := in.Open()
	if err != nil {
		return asset.Asset{}, err
	}
	return h.Assets.AddFor(ctx, c.Merchant.ID, in.Customer.Parse(), cmp.Or(in.Filename, filename), c.Actor.Name, content)
}

func (h *handlers) listAssets(ctx context.Context, c rest.Caller, in *listAssetsInput) (page.Of[asset.Asset], error) {
	var holders []asset.Holder
	if in.Campaign != "" {
		holders = append(holders, asset.Holder{Kind: asset.Campaign, ID: in.Campaign.Parse()})
	}
	if in.Customer != "" {
		holders = append(holders, asset.Holder{Kind: asset.Customer, ID: in.Customer.Parse()})
	}
	listed, err := h.Assets.List(ctx, c.Merchant.ID, holders, in.Request)
	return page.Map(listed, func(a asset.Asset) asset.Asset { return h.withPreviewPath(c, a) }), err
}

func (h *handlers) attachmentRoutes(kind asset.Kind, scope access.Scope) {
	add := func(method, id, summary string, change func(context.Context, ident.Merchant, asset.Holder, ident.ID) (asset.Asset, error)) {
		assetRoute(h, rest.Operation(method+" /"+string(kind)+"s/{id}/assets/{asset_id}", id+string(kind), summary+string(kind), http.StatusOK, scope),
			func(ctx context.Context, c rest.Caller, in *attachmentInput) (asset.Asset, error) {
				return change(ctx, c.Merchant.ID, asset.Holder{Kind: kind, ID: in.Holder.Parse()}, in.Asset.Parse())
			})
	}
	add(http.MethodPut, "attach-asset-to-", "Attach an asset to a ", h.Assets.Attach)
	add(http.MethodDelete, "detach-asset-from-", "Detach an asset from a ", h.Assets.Detach)
}

// assetRoute registers a route that answers with one asset, and adds the asset's preview path.
func assetRoute[In any](h *handlers, op rest.Op, handle rest.Handler[In, asset.Asset]) {
	rest.Route(h.router, op, func(ctx context.Context, c rest.Caller, in *In) (asset.Asset, error) {
		found, err := handle(ctx, c, in)
		if err != nil {
			return asset.Asset{}, err
		}
		return h.withPreviewPath(c, found), nil
	})
}

// withPreviewPath gives a signed link to a caller who may make public links. Any other caller gets a path that needs
// their login or key.
func (h *handlers) withPreviewPath(c rest.Caller, a asset.Asset) asset.Asset {
	if a.Preview == asset.None {
		return a
	}
	if c.Scopes.Has(access.WriteCampaigns) {
		a.PreviewPath = h.Assets.PreviewPath(c.Grant(access.WriteCampaigns), a.ID)
	} else {
		a.PreviewPath = rest.Prefix + "/assets/" + a.ID.String() + "/content"
	}
	return a
}
