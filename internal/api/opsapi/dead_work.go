package opsapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/ops/deadwork"
)

func (h *handlers) deadWorkRoutes() {
	rest.Route(h.router, rest.Operation("GET /admin/dead-work", "list-dead-work", "List dead work", http.StatusOK, access.Administer),
		h.listDeadWork)
	rest.Route(h.router, rest.Operation("POST /admin/dead-work/{id}/replay", "replay-dead-work", "Replay dead work", http.StatusAccepted, access.Administer),
		h.replayDeadWork)
	rest.Route(h.router, rest.Operation("DELETE /admin/dead-work/{id}", "discard-dead-work", "Discard dead work", http.StatusOK, access.Administer),
		h.discardDeadWork)
}

func (h *handlers) listDeadWork(ctx context.Context, _ rest.Caller, in *page.Request) (page.Of[deadwork.DeadWork], error) {
	return h.DeadWork.List(ctx, *in)
}

func (h *handlers) replayDeadWork(ctx context.Context, _ rest.Caller, in *rest.ByID) (deadwork.DeadWork, error) {
	return h.DeadWork.Replay(ctx, in.ID.Parse())
}

func (h *handlers) discardDeadWork(ctx context.Context, _ rest.Caller, in *rest.ByID) (deadwork.DeadWork, error) {
	return h.DeadWork.Discard(ctx, in.ID.Parse())
}
