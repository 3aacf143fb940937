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
	defaultLinkTTL = 15 * time.Minute
	// Under sandboxPolicy, a file that a browser shows in spite of its type has no origin, runs no script and loads nothing.
	sandboxPolicy = "sandbox; default-src 'none'; style-src 'unsafe-inline'"
	// A PDF needs pdfPolicy, since browsers' PDF viewers do not start in a sandbox. The viewers themselves keep a file's
	// scripts away from the origin.
	pdfPolicy = "script-src 'none'; frame-ancestors 'self'"
)

// NewAssetLink asks for a link.
type NewAssetLink struct {
	ExpiresInSeconds int `json:"expires_in_seconds,omitempty" minimum:"1" maximum:"604800" doc:"900 unless given."`
}

// AssetLink lets anyone who has it read an asset for a time.
type AssetLink asset.Link

// DownloadOption is the part of an input that says whether the browser shows a file or saves it.
type DownloadOption struct {
	Download bool `query:"download" doc:"Have the browser save even an image or a PDF."`
}

type assetLinkInput struct {
	Token string `path:"token"`
	DownloadOption
}

type assetContentInput struct {
	ID rest.TextID `path:"id"`
	DownloadOption
}

func (h *handlers) assetLinkRoutes() {
	rest.Route(h.router, rest.Operation("POST /assets/{id}/link", "link-to-asset", "Link to an asset", http.StatusOK, access.WriteCampaigns),
		h.linkToAsset)
	rest.PublicRoute(h.router, rest.Operation("GET /asset-links/{token}", "download-asset", "Download an asset", http.StatusOK).
		WithDownload(rest.BinaryType),
		h.downloadAsset)
	rest.RawRoute(h.router, rest.Operation("GET /assets/{id}/content", "get-asset-content", "Get an asset's content", http.StatusOK, access.ReadCampaigns).
		WithDownload(rest.BinaryType),
		h.getAssetContent)
}

func (h *handlers) linkToAsset(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[*NewAssetLink]) (AssetLink, error) {
	ttl := defaultLinkTTL
	if in.Body != nil && in.Body.ExpiresInSeconds > 0 {
		ttl = time.Duration(in.Body.ExpiresInSeconds) * time.Second
	}
	link, err := h.Assets.Link(ctx, c.Grant(access.WriteCampaigns), in.ID.Parse(), ttl)
	return AssetLink(link), err
}

func (h *handlers) downloadAsset(ctx context.Context, in *assetLinkInput) (*huma.StreamResponse, error) {
	file, err := h.Assets.Open(ctx, in.Token)
	return serveAsset(file, in.Download), err
}

func (h *handlers) getAssetContent(ctx context.Context, c rest.Caller, in *assetContentInput) (*huma.StreamResponse, error) {
	file, err := h.Assets.Content(ctx, c.Merchant.ID, in.ID.Parse())
	return serveAsset(file, in.Download), err
}

func serveAsset(file asset.Opened, download bool) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(response huma.Context) {
		defer file.Close()
		r, w := humago.Unwrap(response)
		setAssetHeaders(w.Header(), file, download)
		http.ServeContent(w, r, "", file.CreatedAt, file)
	}}
}

// setAssetHeaders lets a browser show only images and PDFs, since files are served from the console's own origin.
func setAssetHeaders(header http.Header, file asset.Opened, download bool) {
	contentType := file.ContentType
	disposition := "attachment"
	policy := sandboxPolicy
	switch {
	case file.Preview == asset.None:
		contentType = rest.BinaryType
	case download: // The defaults apply.
	case file.Preview == asset.PDF:
		disposition = "inline"
		policy = pdfPolicy
	default:
		disposition = "inline"
	}
	header.Set("Content-Type", contentType)
	header.Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": file.Name}))
	header.Set("Content-Security-Policy", policy)
	header.Set("Cache-Control", fmt.Sprint("private, max-age=", int(file.CacheTTL.Seconds())))
	header.Set("Referrer-Policy", "no-referrer")
}
