package receivableapi

import (
	"context"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/chase"
)

// policyFields has the schema of a whole policy, but records which fields were given.
type policyFields chase.PolicyChange

// Schema implements huma.SchemaProvider.
func (policyFields) Schema(registry huma.Registry) *huma.Schema {
	return huma.SchemaFromType(registry, reflect.TypeFor[chase.ChasePolicy]())
}

// NewScan asks for a scan.
type NewScan struct {
	BusinessDate string `json:"business_date,omitempty" maxLength:"10" doc:"Today unless given, and never later. A dry run may look ahead."`
}

// NewDryRun asks which digests a scan would send.
type NewDryRun struct {
	NewScan
	Policy policyFields `json:"policy,omitempty" doc:"Fields to try in place of the stored ones."`
}

type scanInput struct {
	Wait bool `query:"wait" doc:"Answer once its digests are in the ledger."`
	Body *NewScan
}

type scanOutput struct {
	Status int
	Body   chase.Scan
}

func (h *handlers) chasingRoutes() {
	rest.Route(h.router, rest.Operation("GET /receivables/policy", "get-chasing-policy", "Get the chasing policy", http.StatusOK, access.ReadReceivables),
		h.getChasingPolicy)
	rest.Route(h.router, rest.Operation("PATCH /receivables/policy", "change-chasing-policy", "Change the chasing policy", http.StatusOK, access.WriteReceivables),
		h.changeChasingPolicy)
	rest.Route(h.router, rest.Operation("POST /receivables/dry-run", "try-chasing-policy", "Try the chasing policy", http.StatusOK, access.ReadReceivables),
		h.tryChasingPolicy)

	rest.RawRoute(h.router, rest.Operation("POST /receivables/scans", "scan-receivables", "Scan the receivables", http.StatusAccepted, access.WriteReceivables).
		WithDescription("Answers 202 while the work goes on, and 201 with wait=true once it is done."), h.startScan)
	rest.Route(h.router, rest.Operation("GET /receivables/scans", "list-scans", "List scans", http.StatusOK, access.ReadReceivables),
		rest.OnPage(h.Receivable.Chasing.Scans))

	rest.Route(h.router, rest.Operation("GET /receivables/{id}/timeline", "get-receivable-timeline", "Get a receivable's timeline",
		http.StatusOK, access.ReadReceivables),
		h.getReceivableTimeline)
	rest.Route(h.router, rest.Operation("POST /receivables/{id}/actions", "act-on-receivable", "Act on a receivable", http.StatusCreated, access.WriteReceivables),
		h.actOnReceivable)
}

func (h *handlers) getChasingPolicy(ctx context.Context, c rest.Caller, _ *struct{}) (chase.ChasePolicy, error) {
	return h.Receivable.Chasing.Policy(ctx, merchantOf(c))
}

func (h *handlers) changeChasingPolicy(ctx context.Context, c rest.Caller, in *rest.WithBody[policyFields]) (chase.ChasePolicy, error) {
	return h.Receivable.Chasing.ChangePolicy(ctx, merchantOf(c), chase.PolicyChange(in.Body))
}

func (h *handlers) tryChasingPolicy(ctx context.Context, c rest.Caller, in *rest.WithBody[NewDryRun]) (chase.DryRun, error) {
	return h.Receivable.Chasing.DryRun(ctx, merchantOf(c), in.Body.BusinessDate, chase.PolicyChange(in.Body.Policy))
}

func (h *handlers) getReceivableTimeline(ctx context.Context, c rest.Caller, in *rest.ByID) (chase.Timeline, error) {
	return h.Receivable.Chasing.Timeline(ctx, merchantOf(c), in.ID.Parse())
}

func (h *handlers) actOnReceivable(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[chase.NewAction]) (chase.TimelineEntry, error) {
	return h.Receivable.Chasing.Act(ctx, merchantOf(c), in.ID.Parse(), c.Actor.Name, in.Body)
}

func (h *handlers) startScan(ctx context.Context, c rest.Caller, in *scanInput) (*scanOutput, error) {
	if in.Body == nil {
		in.Body = &NewScan{}
	}
	scan, err := h.Receivable.Chasing.StartScan(ctx, merchantOf(c), in.Body.BusinessDate, in.Wait)
	if err != nil {
		return nil, err
	}
	if in.Wait {
		return &scanOutput{Status: http.StatusCreated, Body: scan}, nil
	}
	return &scanOutput{Status: http.StatusAccepted, Body: scan}, nil
}
