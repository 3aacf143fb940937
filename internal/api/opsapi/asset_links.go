package opsapi

import (
	"context"
	"fmt"
	"mime"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/ops/asset"
)

const (
	defaultLinkLife = 15 * time.Minute
	// Should a browser show a file in spite of its type, it has no origin, runs no script and loads nothing.
	sandboxed = "sandbox; default-src 'none'; style-src 'unsafe-inline'"
	// Browsers' PDF viewers do not start in a sandbox. They keep a file's scripts away from the origin by themselves.
	scriptless = "script-src 'none'; frame-ancestors 'self'"
)

// NewAssetLink asks for a link.
type NewAssetLink struct {
	ExpiresInSeconds int `json:"expires_in_seconds,omitempty" minimum:"1" maximum:"604800" doc:"900 unless given."`
}

// AssetLink lets anyone who has it read an asset for a time.
type AssetLink asset.Link

// AsDownload says how a browser is to treat a file.
type AsDownload struct {
	Download bool `query:"download" doc:"Have the browser save even an image or a PDF."`
}

type followedLink struct {
	Token string `path:"token"`
	AsDownload
}

type assetContent struct {
	ID rest.TextID `path:"id"`
	AsDownload
}

func (h *handlers) assetLinkRoutes() {
	rest.Route(h.router, rest.Operation("POST /assets/{id}/link", "link-to-asset", "Link to an asset", http.StatusOK, access.WriteCampaigns),
		func(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[*NewAssetLink]) (AssetLink, error) {
			lasting := defaultLinkLife
			if in.Body != nil && in.Body.ExpiresInSeconds > 0 {
				lasting = time.Duration(in.Body.ExpiresInSeconds) * time.Second
			}
			link, err := h.Assets.Link(ctx, c.Grant(access.WriteCampaigns), in.ID.Parse(), lasting)
			return AssetLink(link), err
		})
	rest.PublicRoute(h.router, rest.Operation("GET /asset-links/{token}", "download-asset", "Download an asset", http.StatusOK).WithDownload(rest.BinaryType),
		func(ctx context.Context, in *followedLink) (*huma.StreamResponse, error) {
			file, err := h.Assets.Open(ctx, in.Token)
			return serveAsset(file, in.Download), err
		})
	rest.RawRoute(h.router, rest.Operation("GET /assets/{id}/content", "get-asset-content", "Get an asset's content", http.StatusOK, access.ReadCampaigns).WithDownload(rest.BinaryType),
		func(ctx context.Context, c rest.Caller, in *assetContent) (*huma.StreamResponse, error) {
			file, err := h.Assets.Content(ctx, c.Merchant.ID, in.ID.Parse())
			return serveAsset(file, in.Download), err
		})
}

func serveAsset(file asset.Opened, download bool) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(answer huma.Context) {
		defer file.Close()
		r, w := humago.Unwrap(answer)
		describeAsset(w.Header(), file, download)
		http.ServeContent(w, r, "", file.CreatedAt, file)
	}}
}

// describeAsset lets a browser show only images and PDFs, since files are served from the console's own origin.
func describeAsset(header http.Header, file asset.Opened, download bool) {
	contentType, disposition, policy := file.ContentType, "attachment", sandboxed
	switch {
	case file.Preview == asset.None:
		contentType = rest.BinaryType
	case download:
	case file.Preview == asset.PDF:
		disposition, policy = "inline", scriptless
	default:
		disposition = "inline"
	}
	header.Set("Content-Type", contentType)
	header.Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": file.Name}))
	header.Set("Content-Security-Policy", policy)
	header.Set("Cache-Control", fmt.Sprint("private, max-age=", int(file.KeepFor.Seconds())))
	header.Set("Referrer-Policy", "no-referrer")
}
