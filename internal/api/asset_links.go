package api

import (
	"context"
	"fmt"
	"mime"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/ops/asset"
)

const (
	binaryType      = "application/octet-stream"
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
	ID textID `path:"id"`
	AsDownload
}

func (s *server) assetLinkRoutes() {
	route(s, operation("POST /assets/{id}/link", "link-to-asset", "Link to an asset", http.StatusOK, access.WriteCampaigns),
		func(ctx context.Context, c caller, in *changeOf[*NewAssetLink]) (AssetLink, error) {
			lasting := defaultLinkLife
			if in.Body != nil && in.Body.ExpiresInSeconds > 0 {
				lasting = time.Duration(in.Body.ExpiresInSeconds) * time.Second
			}
			link, err := s.Assets.Link(ctx, c.grant(access.WriteCampaigns), in.ID.id(), lasting)
			return AssetLink(link), err
		})
	publicRoute(s, withDownload(operation("GET /asset-links/{token}", "download-asset", "Download an asset", http.StatusOK), binaryType),
		func(ctx context.Context, in *followedLink) (*huma.StreamResponse, error) {
			file, err := s.Assets.Open(ctx, in.Token)
			return serveAsset(file, in.Download), err
		})
	rawRoute(s, withDownload(operation("GET /assets/{id}/content", "get-asset-content", "Get an asset's content", http.StatusOK, access.ReadCampaigns), binaryType),
		func(ctx context.Context, c caller, in *assetContent) (*huma.StreamResponse, error) {
			file, err := s.Assets.Content(ctx, c.Merchant.ID, in.ID.id())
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

// addPreviews gives those who may not make a public link a preview that needs their login or key.
func (s *server) addPreviews(request huma.Context, _ string, body any) (any, error) {
	withPreview := func(a asset.Asset) asset.Asset {
		switch c, _ := request.Context().Value(callerKey{}).(caller); {
		case a.Preview == asset.None:
		case c.Scopes.Has(access.WriteCampaigns):
			a.PreviewPath = s.Assets.PreviewPath(c.grant(access.WriteCampaigns), a.ID)
		default:
			a.PreviewPath = prefix + "/assets/" + a.ID.String() + "/content"
		}
		return a
	}
	switch shown := body.(type) {
	case asset.Asset:
		return withPreview(shown), nil
	case page.Of[asset.Asset]:
		return page.Map(shown, withPreview), nil
	}
	return body, nil
}

// describeAsset lets a browser show only images and PDFs, since files are served from the console's own origin.
func describeAsset(header http.Header, file asset.Opened, download bool) {
	contentType, disposition, policy := file.ContentType, "attachment", sandboxed
	switch {
	case file.Preview == asset.None:
		contentType = binaryType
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
