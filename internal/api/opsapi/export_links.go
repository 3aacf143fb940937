package opsapi

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
)

type exportLinkInput struct {
	Token string `path:"token"`
}

func (h *handlers) exportLinkRoutes() {
	rest.PublicRoute(h.router, rest.Operation("GET /export-links/{token}", "download-stored-export", "Download a stored export", http.StatusOK).
		WithDownload(rest.CSVType, rest.XLSXType),
		h.downloadStoredExport)
}

func (h *handlers) downloadStoredExport(ctx context.Context, in *exportLinkInput) (*huma.StreamResponse, error) {
	content, filename, err := h.Exports.Open(ctx, in.Token, time.Now())
	return &huma.StreamResponse{Body: func(response huma.Context) {
		defer content.Close()
		rest.SetTableHeaders(response, filename)
		response.SetHeader("ETag", `"stored"`) // A link's file never changes, and a browser resumes only with a validator.
		r, w := humago.Unwrap(response)
		http.ServeContent(w, r, "", time.Time{}, content)
	}}, err
}
