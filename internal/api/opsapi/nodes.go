package opsapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/ops/nodes"
)

func (h *handlers) nodeRoutes() {
	rest.Route(h.router, rest.Operation("GET /admin/nodes", "list-nodes", "List the nodes", http.StatusOK, access.Administer),
		h.listNodes)
}

func (h *handlers) listNodes(context.Context, rest.Caller, *struct{}) (nodes.Cluster, error) {
	return h.Nodes.Cluster(), nil
}
