package scheduleapi

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/schedule"
)

type listJobs struct {
	page.Request
	Kind string `query:"kind" maxLength:"64"`
}

type listRuns struct {
	ID rest.TextID `path:"id"`
	page.Request
	schedule.RunFilter
}

// jobArea is the routes of a merchant's jobs or of the platform's, which differ only in their names and scopes.
type jobArea struct {
	path, name, noun string
	read, write      access.Scope
}

func (a jobArea) operation(pattern, id, summary string, status int, needs access.Scope) rest.Op {
	return rest.Operation(strings.Replace(pattern, "/jobs", a.path, 1), strings.Replace(id, "job", a.name, 1), strings.Replace(summary, "job", a.noun, 1), status, needs)
}

func (h *handlers) jobRoutes() {
	for _, area := range []jobArea{
		{"/jobs", "job", "job", access.ReadCampaigns, access.WriteJobs},
		{"/admin/jobs", "platform-job", "platform job", access.Administer, access.Administer},
	} {
		h.jobReadingRoutes(area)
		h.jobChangingRoutes(area)
	}
}

func (h *handlers) jobReadingRoutes(a jobArea) {
	rest.Route(h.router, a.operation("GET /jobs/kinds", "list-job-kinds", "List job kinds", http.StatusOK, a.read),
		func(ctx context.Context, c rest.Caller, _ *struct{}) (page.Of[JobKind], error) {
			kinds := h.Schedule.Kinds(c.Merchant.ID)
			return page.Of[JobKind]{Items: xslices.Map(kinds, func(kind job.Kind) JobKind { return presentJobKind(ctx, kind) })}, nil
		})
	rest.Route(h.router, a.operation("GET /jobs", "list-jobs", "List jobs", http.StatusOK, a.read),
		func(ctx context.Context, c rest.Caller, in *listJobs) (page.Of[Job], error) {
			listed, err := h.Schedule.List(ctx, c.Merchant.ID, in.Kind, in.Request)
			return page.Map(listed, func(j schedule.Job) Job { return presentJob(ctx, j) }), err
		})
	rest.Route(h.router, a.operation("GET /jobs/{id}", "get-job", "Get a job", http.StatusOK, a.read),
		func(ctx context.Context, c rest.Caller, in *rest.ByID) (Job, error) {
			j, err := h.Schedule.Get(ctx, c.Merchant.ID, in.ID.Parse())
			return presentJob(ctx, j), err
		})
	rest.Route(h.router, a.operation("GET /jobs/{id}/runs", "list-job-runs", "List a job's runs", http.StatusOK, a.read),
		func(ctx context.Context, c rest.Caller, in *listRuns) (page.Of[JobRun], error) {
			runs, err := h.Schedule.Runs(ctx, c.Merchant.ID, in.ID.Parse(), in.RunFilter, in.Request)
			return page.Map(runs, func(run schedule.Run) JobRun { return presentJobRun(ctx, run) }), err
		})
	// It changes nothing, although the one scope of an administrator could.
	rest.Route(h.router, a.operation("POST /jobs/preview", "preview-job-timing", "Preview a job's timing", http.StatusOK, a.read).WithAudit(rest.AuditNever),
		func(ctx context.Context, c rest.Caller, in *rest.WithBody[JobPreview]) (JobFirings, error) {
			when, err := in.Body.Timing.read(c)
			if err != nil {
				return JobFirings{}, err
			}
			firings, err := h.Schedule.Preview(ctx, when)
			return JobFirings(firings), err
		})
}

func (h *handlers) jobChangingRoutes(a jobArea) {
	rest.Route(h.router, a.operation("POST /jobs", "create-job", "Create a job", http.StatusCreated, a.write),
		func(ctx context.Context, c rest.Caller, in *rest.WithBody[NewJob]) (Job, error) {
			if err := h.admitToKind(c, in.Body.Kind, false); err != nil {
				return Job{}, err
			}
			when, err := in.Body.Timing.read(c)
			if err != nil {
				return Job{}, err
			}
			j, err := h.Schedule.Add(ctx, job.Spec{
				Ref: job.Ref{Merchant: c.Merchant.ID, Kind: in.Body.Kind}, Name: in.Body.Name, Argument: rawArgument(in.Body.Argument), Timing: when,
			})
			return presentJob(ctx, j), err
		})
	rest.Route(h.router, a.operation("PATCH /jobs/{id}", "change-job", "Change a job", http.StatusOK, a.write),
		func(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[JobChange]) (Job, error) {
			if err := h.admitToJob(ctx, c, in.ID.Parse(), false); err != nil {
				return Job{}, err
			}
			change := schedule.Change{Name: in.Body.Name, Argument: rawArgument(in.Body.Argument)}
			if in.Body.Timing != nil {
				when, err := in.Body.Timing.read(c)
				if err != nil {
					return Job{}, err
				}
				change.Timing = &when
			}
			j, err := h.Schedule.Edit(ctx, c.Merchant.ID, in.ID.Parse(), change)
			return presentJob(ctx, j), err
		})
	for _, action := range []struct {
		pattern, id, summary string
		status               int
		stops                bool
		do                   func(*schedule.Service, context.Context, ident.Merchant, ident.ID) (schedule.Job, error)
	}{
		{"POST /jobs/{id}/pause", "pause-job", "Pause a job", http.StatusOK, true, (*schedule.Service).Pause},
		{"POST /jobs/{id}/resume", "resume-job", "Resume a job", http.StatusOK, false, (*schedule.Service).Resume},
		{"POST /jobs/{id}/run", "run-job", "Run a job", http.StatusAccepted, false, (*schedule.Service).RunNow},
		{"DELETE /jobs/{id}", "delete-job", "Delete a job", http.StatusOK, true, (*schedule.Service).Delete},
	} {
		rest.Route(h.router, a.operation(action.pattern, action.id, action.summary, action.status, a.write), func(ctx context.Context, c rest.Caller, in *rest.ByID) (Job, error) {
			if err := h.admitToJob(ctx, c, in.ID.Parse(), action.stops); err != nil {
				return Job{}, err
			}
			j, err := action.do(h.Schedule, ctx, c.Merchant.ID, in.ID.Parse())
			return presentJob(ctx, j), err
		})
	}
}

func (h *handlers) admitToJob(ctx context.Context, c rest.Caller, id ident.ID, stops bool) error {
	j, err := h.Schedule.Get(ctx, c.Merchant.ID, id)
	if err != nil {
		return err
	}
	return h.admitToKind(c, j.Kind, stops)
}

// admitToKind asks for the kind's own scope. A suspended merchant may still stop a job that sends.
func (h *handlers) admitToKind(c rest.Caller, name string, stops bool) error {
	kind, err := h.Schedule.Kind(c.Merchant.ID, name)
	if err != nil || kind.Platform || kind.Scope == "" || stops && c.Scopes.Has(kind.Scope) {
		return err
	}
	return c.Authorize(kind.Scope)
}

func rawArgument(argument map[string]any) json.RawMessage {
	if argument == nil {
		return nil
	}
	raw, _ := json.Marshal(argument) // It was JSON a moment ago.
	return raw
}
