package api

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/ops/hold"
)

func (s *server) holdRoutes() {
	route(s, operation("GET /admin/holds", "list-holds", "List the holds", http.StatusOK, access.Administer),
		func(ctx context.Context, _ caller, _ *struct{}) (hold.Holds, error) { return s.Holds.List(ctx) })
	release := operation("POST /admin/holds/release", "release-holds", "Release the holds", http.StatusOK, access.Administer)
	route(s, describedAs(release, "Lifts the holds on all merchants, as `hongyan release` does. Those on one merchant stay."),
		func(ctx context.Context, _ caller, in *withBody[hold.Release]) (hold.Released, error) {
			return s.Holds.Release(ctx, in.Body)
		})
}
