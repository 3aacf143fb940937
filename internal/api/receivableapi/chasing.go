package receivableapi

import (
	"context"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/chase"
)

// DigestRetry is the answer to a retry of the waiting digests, which goes on after it.
type DigestRetry struct{}

// policyFields is checked as a policy, and keeps which fields were given.
type policyFields chase.PolicyChange

// Schema implements huma.SchemaProvider.
func (policyFields) Schema(registry huma.Registry) *huma.Schema {
	return huma.SchemaFromType(registry, reflect.TypeFor[chase.ChasePolicy]())
}

// NewScan asks for a scan.
type NewScan struct {
	BusinessDate string `json:"business_date,omitempty" maxLength:"10" doc:"Today unless given, and never later. A dry run may look ahead."`
}

// NewDryRun asks what a scan would push.
type NewDryRun struct {
	NewScan
	Policy policyFields `json:"policy,omitempty" doc:"Fields to try in place of the stored ones."`
}

// DigestLink is what follows the # of a digest's link.
type DigestLink struct {
	Secret string `json:"secret" maxLength:"1000"`
}

// DigestLinkAction is what a link's holder did about one receivable.
type DigestLinkAction struct {
	DigestLink
	ReceivableID ident.ID `json:"receivable_id"`
	chase.NewAction
}

type scanInput struct {
	Wait bool `query:"wait" doc:"Answer once its digests are in the ledger."`
	Body *NewScan
}

type scanAnswer struct {
	Status int
	Body   chase.Scan
}

func (h *handlers) chasingRoutes() {
	chasing := h.Receivable.Chasing
	rest.Route(h.router, rest.Operation("GET /receivables/policy", "get-chasing-policy", "Get the chasing policy", http.StatusOK, access.ReadReceivables),
		func(ctx context.Context, c rest.Caller, _ *struct{}) (chase.ChasePolicy, error) {
			return chasing.Policy(ctx, creditor(c))
		})
	rest.Route(h.router, rest.Operation("PATCH /receivables/policy", "change-chasing-policy", "Change the chasing policy", http.StatusOK, access.WriteReceivables),
		func(ctx context.Context, c rest.Caller, in *rest.WithBody[policyFields]) (chase.ChasePolicy, error) {
			return chasing.ChangePolicy(ctx, creditor(c), chase.PolicyChange(in.Body))
		})
	rest.Route(h.router, rest.Operation("POST /receivables/dry-run", "try-chasing-policy", "Try the chasing policy", http.StatusOK, access.ReadReceivables),
		func(ctx context.Context, c rest.Caller, in *rest.WithBody[NewDryRun]) (chase.DryRun, error) {
			return chasing.Rehearse(ctx, creditor(c), in.Body.BusinessDate, chase.PolicyChange(in.Body.Policy))
		})

	rest.RawRoute(h.router, rest.Operation("POST /receivables/scans", "scan-receivables", "Scan the receivables", http.StatusAccepted, access.WriteReceivables).WithDescription(
		"Answers 202 while the work goes on, and 201 with wait=true once it is done."), h.startScan)
	rest.Route(h.router, rest.Operation("GET /receivables/scans", "list-scans", "List scans", http.StatusOK, access.ReadReceivables), rest.OnPage(chasing.Scans))

	rest.Route(h.router, rest.Operation("GET /receivables/digests", "list-digests", "List digests", http.StatusOK, access.ReadReceivables),
		func(ctx context.Context, c rest.Caller, in *chase.DigestFilter) (page.Of[chase.Digest], error) {
			return chasing.Digests(ctx, creditor(c), *in)
		})
	rest.Route(h.router, rest.Operation("GET /receivables/digests/{id}/text", "read-digest", "Read a digest", http.StatusOK, access.ReadReceivables),
		func(ctx context.Context, c rest.Caller, in *rest.ByID) (chase.DigestText, error) {
			return chasing.Read(ctx, creditor(c), in.ID.Parse())
		})
	rest.Route(h.router, rest.Operation("POST /receivables/digests/retry", "retry-waiting-digests", "Retry waiting digests", http.StatusAccepted, access.WriteReceivables),
		func(ctx context.Context, c rest.Caller, _ *struct{}) (DigestRetry, error) {
			return DigestRetry{}, chasing.RetryWaiting(ctx, c.Merchant.ID)
		})

	rest.Route(h.router, rest.Operation("GET /receivables/{id}/timeline", "get-receivable-timeline", "Get a receivable's timeline", http.StatusOK, access.ReadReceivables),
		func(ctx context.Context, c rest.Caller, in *rest.ByID) (chase.Timeline, error) {
			return chasing.Timeline(ctx, creditor(c), in.ID.Parse())
		})
	rest.Route(h.router, rest.Operation("POST /receivables/{id}/actions", "act-on-receivable", "Act on a receivable", http.StatusCreated, access.WriteReceivables),
		func(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[chase.NewAction]) (chase.TimelineEntry, error) {
			return chasing.Act(ctx, creditor(c), in.ID.Parse(), c.Actor.Name, in.Body)
		})

	rest.PublicRoute(h.router, rest.Operation("POST /digest-links/read", "read-digest-by-its-link", "Read a digest by its link", http.StatusOK),
		func(ctx context.Context, in *rest.WithBody[DigestLink]) (*rest.WithBody[chase.DigestText], error) {
			text, err := chasing.ReadByLink(ctx, in.Body.Secret)
			return &rest.WithBody[chase.DigestText]{Body: text}, err
		})
	rest.PublicRoute(h.router, rest.Operation("POST /digest-links/actions", "act-by-digest-link", "Act by a digest's link", http.StatusCreated),
		func(ctx context.Context, in *rest.WithBody[DigestLinkAction]) (*rest.WithBody[chase.TimelineEntry], error) {
			entry, err := chasing.ActByLink(ctx, in.Body.Secret, in.Body.ReceivableID, in.Body.NewAction)
			return &rest.WithBody[chase.TimelineEntry]{Body: entry}, err
		})
}

func (h *handlers) startScan(ctx context.Context, c rest.Caller, in *scanInput) (answer *scanAnswer, err error) {
	if in.Body == nil {
		in.Body = &NewScan{}
	}
	if answer = (&scanAnswer{Status: http.StatusAccepted}); in.Wait {
		answer.Status = http.StatusCreated
	}
	answer.Body, err = h.Receivable.Chasing.StartScan(ctx, creditor(c), in.Body.BusinessDate, in.Wait)
	return answer, err
}
