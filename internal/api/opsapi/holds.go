package opsapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/ops/hold"
)

func (h *handlers) holdRoutes() {
	rest.Route(h.router, rest.Operation("GET /admin/holds", "list-holds", "List the holds", http.StatusOK, access.Administer),
		h.listHolds)
	release := rest.Operation("POST /admin/holds/release", "release-holds", "Release the holds", http.StatusOK, access.Administer)
	rest.Route(h.router, release.WithDescription("Lifts the holds on all merchants, as `hongyan release` does. Those on one merchant stay."),
		h.releaseHolds)
}

func (h *handlers) listHolds(ctx context.Context, _ rest.Caller, _ *struct{}) (hold.Holds, error) {
	return h.Holds.List(ctx)
}

func (h *handlers) releaseHolds(ctx context.Context, _ rest.Caller, in *rest.WithBody[hold.Release]) (hold.Released, error) {
	return h.Holds.Release(ctx, in.Body)
}
