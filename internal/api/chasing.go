package api

import (
	"context"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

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

func (s *server) chasingRoutes() {
	chasing := s.Receivable.Chasing
	route(s, operation("GET /receivables/policy", "get-chasing-policy", "Get the chasing policy", http.StatusOK, access.ReadReceivables),
		func(ctx context.Context, c caller, _ *struct{}) (chase.ChasePolicy, error) {
			return chasing.Policy(ctx, c.creditor())
		})
	route(s, operation("PATCH /receivables/policy", "change-chasing-policy", "Change the chasing policy", http.StatusOK, access.WriteReceivables),
		func(ctx context.Context, c caller, in *withBody[policyFields]) (chase.ChasePolicy, error) {
			return chasing.ChangePolicy(ctx, c.creditor(), chase.PolicyChange(in.Body))
		})
	route(s, operation("POST /receivables/dry-run", "try-chasing-policy", "Try the chasing policy", http.StatusOK, access.ReadReceivables),
		func(ctx context.Context, c caller, in *withBody[NewDryRun]) (chase.DryRun, error) {
			return chasing.Rehearse(ctx, c.creditor(), in.Body.BusinessDate, chase.PolicyChange(in.Body.Policy))
		})

	rawRoute(s, describedAs(operation("POST /receivables/scans", "scan-receivables", "Scan the receivables", http.StatusAccepted, access.WriteReceivables),
		"Answers 202 while the work goes on, and 201 with wait=true once it is done."), s.startScan)
	route(s, operation("GET /receivables/scans", "list-scans", "List scans", http.StatusOK, access.ReadReceivables), onPage(chasing.Scans))

	route(s, operation("GET /receivables/digests", "list-digests", "List digests", http.StatusOK, access.ReadReceivables),
		func(ctx context.Context, c caller, in *chase.DigestFilter) (page.Of[chase.Digest], error) {
			return chasing.Digests(ctx, c.creditor(), *in)
		})
	route(s, operation("GET /receivables/digests/{id}/text", "read-digest", "Read a digest", http.StatusOK, access.ReadReceivables),
		func(ctx context.Context, c caller, in *byID) (chase.DigestText, error) {
			return chasing.Read(ctx, c.creditor(), in.ID.id())
		})
	route(s, operation("POST /receivables/digests/retry", "retry-waiting-digests", "Retry waiting digests", http.StatusAccepted, access.WriteReceivables),
		func(ctx context.Context, c caller, _ *struct{}) (DigestRetry, error) {
			return DigestRetry{}, chasing.RetryWaiting(ctx, c.Merchant.ID)
		})

	route(s, operation("GET /receivables/{id}/timeline", "get-receivable-timeline", "Get a receivable's timeline", http.StatusOK, access.ReadReceivables),
		func(ctx context.Context, c caller, in *byID) (chase.Timeline, error) {
			return chasing.Timeline(ctx, c.creditor(), in.ID.id())
		})
	route(s, operation("POST /receivables/{id}/actions", "act-on-receivable", "Act on a receivable", http.StatusCreated, access.WriteReceivables),
		func(ctx context.Context, c caller, in *changeOf[chase.NewAction]) (chase.TimelineEntry, error) {
			return chasing.Act(ctx, c.creditor(), in.ID.id(), c.Actor.Name, in.Body)
		})

	publicRoute(s, operation("POST /digest-links/read", "read-digest-by-its-link", "Read a digest by its link", http.StatusOK),
		func(ctx context.Context, in *withBody[DigestLink]) (*withBody[chase.DigestText], error) {
			text, err := chasing.ReadByLink(ctx, in.Body.Secret)
			return &withBody[chase.DigestText]{text}, err
		})
	publicRoute(s, operation("POST /digest-links/actions", "act-by-digest-link", "Act by a digest's link", http.StatusCreated),
		func(ctx context.Context, in *withBody[DigestLinkAction]) (*withBody[chase.TimelineEntry], error) {
			entry, err := chasing.ActByLink(ctx, in.Body.Secret, in.Body.ReceivableID, in.Body.NewAction)
			return &withBody[chase.TimelineEntry]{entry}, err
		})
}

func (s *server) startScan(ctx context.Context, c caller, in *scanInput) (answer *scanAnswer, err error) {
	if in.Body == nil {
		in.Body = &NewScan{}
	}
	if answer = (&scanAnswer{Status: http.StatusAccepted}); in.Wait {
		answer.Status = http.StatusCreated
	}
	answer.Body, err = s.Receivable.Chasing.StartScan(ctx, c.creditor(), in.Body.BusinessDate, in.Wait)
	return answer, err
}
