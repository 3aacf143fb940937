package opsapi

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/ops/flow"
)

// FlowControl is the rate limits of both profiles, and the profile that is in force.
type FlowControl struct {
	Profile   flow.Profile `json:"profile" enum:"normal,promotion"`
	Normal    flowLimits   `json:"normal"`
	Promotion flowLimits   `json:"promotion"`
}

// FlowControlChange holds the settings to replace. An absent limit is left unchanged.
type FlowControlChange struct {
	Profile   flow.Profile `json:"profile,omitempty" enum:"normal,promotion"`
	Normal    flowLimits   `json:"normal,omitempty"`
	Promotion flowLimits   `json:"promotion,omitempty"`
}

// flowLimits maps the name of a rate limit to its value.
type flowLimits map[string]int

// Schema implements huma.SchemaProvider.
func (flowLimits) Schema(huma.Registry) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{}, AdditionalProperties: false}
	for l := range flow.Count {
		schema.Properties[l.Name()] = &huma.Schema{
			Type: huma.TypeInteger, Minimum: new(1.0), Maximum: new(float64(flow.MaxLimit)), Description: "The most " + l.Meaning() + ".",
		}
	}
	return schema
}

// String returns the limits as the audit log stores them.
func (f flowLimits) String() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(f)) {
		pairs = append(pairs, fmt.Sprintf("%s:%d", name, f[name]))
	}
	return strings.Join(pairs, " ")
}

func (h *handlers) flowControlRoutes() {
	rest.Route(h.router, rest.Operation("GET /admin/flow-control", "get-flow-control", "Get the flow control", http.StatusOK, access.Administer),
		h.getFlowControl)
	rest.Route(h.router, rest.Operation("PATCH /admin/flow-control", "change-flow-control", "Change the flow control", http.StatusOK, access.Administer),
		h.changeFlowControl)
}

func (h *handlers) getFlowControl(context.Context, rest.Caller, *struct{}) (FlowControl, error) {
	return h.flowControl(), nil
}

func (h *handlers) changeFlowControl(ctx context.Context, c rest.Caller, in *rest.WithBody[FlowControlChange]) (FlowControl, error) {
	limits := map[flow.Profile]map[string]int{flow.Normal: in.Body.Normal, flow.Promotion: in.Body.Promotion}
	err := h.Ops.ChangeFlow(ctx, c.Actor.Name, in.Body.Profile, limits)
	return h.flowControl(), err
}

func (h *handlers) flowControl() FlowControl {
	settings := h.Ops.Settings().Flow
	shown := FlowControl{Profile: settings.Profile, Normal: flowLimits{}, Promotion: flowLimits{}}
	for l := range flow.Count {
		shown.Normal[l.Name()] = settings.Normal[l]
		shown.Promotion[l.Name()] = settings.Promotion[l]
	}
	return shown
}
