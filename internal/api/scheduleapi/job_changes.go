package scheduleapi

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/schedule"
)

// jobEffect says whether a change stops a job, or may make it run.
type jobEffect int

const (
	runsJob jobEffect = iota
	stopsJob
)

func (h *handlers) jobWriteRoutes(set jobRouteSet) {
	rest.Route(h.router, set.operation("POST /jobs", "create-job", "Create a job", http.StatusCreated, set.write), h.createJob)
	rest.Route(h.router, set.operation("PATCH /jobs/{id}", "change-job", "Change a job", http.StatusOK, set.write), h.changeJob)
	rest.Route(h.router, set.operation("POST /jobs/{id}/pause", "pause-job", "Pause a job", http.StatusOK, set.write),
		h.jobAction(h.Schedule.Pause, stopsJob))
	rest.Route(h.router, set.operation("POST /jobs/{id}/resume", "resume-job", "Resume a job", http.StatusOK, set.write),
		h.jobAction(h.Schedule.Resume, runsJob))
	rest.Route(h.router, set.operation("POST /jobs/{id}/run", "run-job", "Run a job", http.StatusAccepted, set.write),
		h.jobAction(h.Schedule.RunNow, runsJob))
	rest.Route(h.router, set.operation("DELETE /jobs/{id}", "delete-job", "Delete a job", http.StatusOK, set.write),
		h.jobAction(h.Schedule.Delete, stopsJob))
}

func (h *handlers) createJob(ctx context.Context, c rest.Caller, in *rest.WithBody[NewJob]) (Job, error) {
	if err := h.authorizeKind(c, in.Body.Kind, runsJob); err != nil {
		return Job{}, err
	}
	when, err := in.Body.Timing.parse(c)
	if err != nil {
		return Job{}, err
	}
	j, err := h.Schedule.Add(ctx, job.Spec{
		Ref: job.Ref{Merchant: c.Merchant.ID, Kind: in.Body.Kind}, Name: in.Body.Name, Argument: encodeArgument(in.Body.Argument), Timing: when,
	})
	return toJob(ctx, j), err
}

func (h *handlers) changeJob(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[JobChange]) (Job, error) {
	if err := h.authorizeJob(ctx, c, in.ID.Parse(), runsJob); err != nil {
		return Job{}, err
	}
	change := schedule.Change{Name: in.Body.Name, Argument: encodeArgument(in.Body.Argument)}
	if in.Body.Timing != nil {
		when, err := in.Body.Timing.parse(c)
		if err != nil {
			return Job{}, err
		}
		change.Timing = &when
	}
	j, err := h.Schedule.Edit(ctx, c.Merchant.ID, in.ID.Parse(), change)
	return toJob(ctx, j), err
}

func (h *handlers) jobAction(act func(context.Context, ident.Merchant, ident.ID) (schedule.Job, error), effect jobEffect) rest.Handler[rest.ByID, Job] {
	return func(ctx context.Context, c rest.Caller, in *rest.ByID) (Job, error) {
		if err := h.authorizeJob(ctx, c, in.ID.Parse(), effect); err != nil {
			return Job{}, err
		}
		j, err := act(ctx, c.Merchant.ID, in.ID.Parse())
		return toJob(ctx, j), err
	}
}

func (h *handlers) authorizeJob(ctx context.Context, c rest.Caller, id ident.ID, effect jobEffect) error {
	j, err := h.Schedule.Get(ctx, c.Merchant.ID, id)
	if err != nil {
		return err
	}
	return h.authorizeKind(c, j.Kind, effect)
}

// authorizeKind checks the scope that a kind of job needs in addition to the route's scope.
func (h *handlers) authorizeKind(c rest.Caller, name string, effect jobEffect) error {
	kind, err := h.Schedule.Kind(c.Merchant.ID, name)
	if err != nil {
		return err
	}
	if kind.Platform || kind.Scope == "" {
		return nil
	}
	if effect == stopsJob && c.Scopes.Has(kind.Scope) { // A suspended merchant may still stop a job that sends.
		return nil
	}
	return c.Authorize(kind.Scope)
}

func encodeArgument(argument map[string]any) json.RawMessage {
	if argument == nil {
		return nil
	}
	raw, _ := json.Marshal(argument) // It was decoded from JSON, so it encodes.
	return raw
}
