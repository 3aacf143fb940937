package api

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/ops/nodes"
)

func (s *server) nodeRoutes() {
	route(s, operation("GET /admin/nodes", "list-nodes", "List the nodes", http.StatusOK, access.Administer),
		func(context.Context, caller, *struct{}) (nodes.Cluster, error) { return s.Nodes.Cluster(), nil })
}
