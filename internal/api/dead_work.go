package api

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/ops/deadwork"
)

func (s *server) deadWorkRoutes() {
	route(s, operation("GET /admin/dead-work", "list-dead-work", "List dead work", http.StatusOK, access.Administer),
		func(ctx context.Context, _ caller, in *page.Request) (page.Of[deadwork.DeadWork], error) {
			return s.DeadWork.List(ctx, *in)
		})
	route(s, operation("POST /admin/dead-work/{id}/replay", "replay-dead-work", "Replay dead work", http.StatusAccepted, access.Administer),
		func(ctx context.Context, _ caller, in *byID) (deadwork.DeadWork, error) {
			return s.DeadWork.Replay(ctx, in.ID.id())
		})
	route(s, operation("DELETE /admin/dead-work/{id}", "discard-dead-work", "Discard dead work", http.StatusOK, access.Administer),
		func(ctx context.Context, _ caller, in *byID) (deadwork.DeadWork, error) {
			return s.DeadWork.Discard(ctx, in.ID.id())
		})
}
