package scheduleapi

import (
	"context"
	"net/http"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/schedule"
)

type listJobsInput struct {
	page.Request
	Kind string `query:"kind" maxLength:"64"`
}

type listRunsInput struct {
	ID rest.TextID `path:"id"`
	page.Request
	schedule.RunFilter
}

// jobRouteSet is the routes of a merchant's jobs or of the platform's, which differ only in their paths, names and scopes.
// The name replaces "job" in each operation ID, and the noun replaces it in each summary.
type jobRouteSet struct {
	path, name, noun string
	read, write      access.Scope
}

func (set jobRouteSet) operation(pattern, id, summary string, status int, scope access.Scope) rest.Op {
	pattern = strings.Replace(pattern, "/jobs", set.path, 1)
	id = strings.Replace(id, "job", set.name, 1)
	summary = strings.Replace(summary, "job", set.noun, 1)
	return rest.Operation(pattern, id, summary, status, scope)
}

func (h *handlers) jobRoutes() {
	for _, set := range []jobRouteSet{
		{"/jobs", "job", "job", access.ReadCampaigns, access.WriteJobs},
		{"/admin/jobs", "platform-job", "platform job", access.Administer, access.Administer},
	} {
		h.jobReadRoutes(set)
		h.jobWriteRoutes(set)
	}
}

func (h *handlers) jobReadRoutes(set jobRouteSet) {
	rest.Route(h.router, set.operation("GET /jobs/kinds", "list-job-kinds", "List job kinds", http.StatusOK, set.read),
		h.listJobKinds)
	rest.Route(h.router, set.operation("GET /jobs", "list-jobs", "List jobs", http.StatusOK, set.read), h.listJobs)
	rest.Route(h.router, set.operation("GET /jobs/{id}", "get-job", "Get a job", http.StatusOK, set.read), h.getJob)
	rest.Route(h.router, set.operation("GET /jobs/{id}/runs", "list-job-runs", "List a job's runs", http.StatusOK, set.read),
		h.listJobRuns)
	// A preview changes nothing. It would be audited by default, since the administrator's one scope can also write.
	rest.Route(h.router, set.operation("POST /jobs/preview", "preview-job-timing", "Preview a job's timing", http.StatusOK, set.read).
		WithAudit(rest.AuditNever),
		h.previewJobTiming)
}

func (h *handlers) listJobKinds(ctx context.Context, c rest.Caller, _ *struct{}) (page.Of[JobKind], error) {
	kinds := h.Schedule.Kinds(c.Merchant.ID)
	return page.Of[JobKind]{Items: xslices.Map(kinds, func(kind job.Kind) JobKind { return toJobKind(ctx, kind) })}, nil
}

func (h *handlers) listJobs(ctx context.Context, c rest.Caller, in *listJobsInput) (page.Of[Job], error) {
	listed, err := h.Schedule.List(ctx, c.Merchant.ID, in.Kind, in.Request)
	return page.Map(listed, func(j schedule.Job) Job { return toJob(ctx, j) }), err
}

func (h *handlers) getJob(ctx context.Context, c rest.Caller, in *rest.ByID) (Job, error) {
	j, err := h.Schedule.Get(ctx, c.Merchant.ID, in.ID.Parse())
	return toJob(ctx, j), err
}

func (h *handlers) listJobRuns(ctx context.Context, c rest.Caller, in *listRunsInput) (page.Of[JobRun], error) {
	runs, err := h.Schedule.Runs(ctx, c.Merchant.ID, in.ID.Parse(), in.RunFilter, in.Request)
	return page.Map(runs, func(run schedule.Run) JobRun { return toJobRun(ctx, run) }), err
}

func (h *handlers) previewJobTiming(ctx context.Context, c rest.Caller, in *rest.WithBody[JobPreview]) (JobFirings, error) {
	when, err := in.Body.Timing.parse(c)
	if err != nil {
		return JobFirings{}, err
	}
	firings, err := h.Schedule.Preview(ctx, when)
	return JobFirings(firings), err
}
