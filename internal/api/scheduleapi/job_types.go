package scheduleapi

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/schedule"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/timing"
)

// JobKind is a kind of work that a job can do.
type JobKind struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	Scope   string `json:"scope,omitempty" doc:"What a change to one of its jobs needs, beside jobs:write."`
	Addable bool   `json:"addable" doc:"Whether people may add and delete its jobs."`
	Fixed   bool   `json:"fixed" doc:"Whether its jobs follow something else, and cannot be changed here."`
}

// JobTiming is when a job fires. It has exactly one of at, every_seconds and cron.
type JobTiming struct {
	At           string `json:"at,omitempty" maxLength:"64" doc:"Once. A time with no offset is in timezone."`
	EverySeconds int32  `json:"every_seconds,omitempty" doc:"From 60 seconds to 366 days, counted from when it is set."`
	Cron         string `json:"cron,omitempty" doc:"Minute, hour, day, month and weekday." example:"0 9 * * 1-5"`
	Timezone     string `json:"timezone,omitempty" doc:"By default the merchant's, and Asia/Shanghai for the platform."`
	WorkingDays  bool   `json:"working_days,omitempty" doc:"Fire only on the mainland's working days."`
	Misfire      string `json:"misfire,omitempty" enum:"run_once,skip" doc:"What becomes of a firing that is over a minute late. By default run_once."`
}

// Job is work that is done at set times.
type Job struct {
	ID        ident.ID       `json:"id"`
	Kind      string         `json:"kind"`
	Name      string         `json:"name"`
	Argument  map[string]any `json:"argument"`
	Timing    JobTiming      `json:"timing"`
	State     string         `json:"state" enum:"scheduled,running,paused,done" doc:"It is running from when a run is asked for until that has ended."`
	Paused    bool           `json:"paused"`
	NextTimes []time.Time    `json:"next_times" nullable:"false" doc:"Its next five firings."`
	LastRun   *JobRun        `json:"last_run,omitempty"`
	CreatedAt time.Time      `json:"created_at"`
}

// JobRun is one run of a job.
type JobRun struct {
	ID         ident.ID      `json:"id"`
	FireAt     time.Time     `json:"fire_at" doc:"When it was due."`
	ByHand     bool          `json:"by_hand"`
	State      string        `json:"state" enum:"running,waiting,succeeded,failed,skipped" doc:"One that is waiting has started, and waits for its retry or its next turn."`
	Node       string        `json:"node" doc:"The last node that held it."`
	StartedAt  time.Time     `json:"started_at"`
	EndedAt    time.Time     `json:"ended_at,omitzero"`
	DurationMS int64         `json:"duration_ms" doc:"The time spent working, without the waits."`
	Failures   int           `json:"failures"`
	Takeovers  int           `json:"takeovers" doc:"How often its node died or stalled."`
	Error      *rest.Failure `json:"error,omitempty" doc:"Its last failure, even if the retry succeeded, or why it was skipped."`
	TraceID    string        `json:"trace_id" doc:"What it does is logged under this. A run by hand has that of its request."`
}

// NewJob is a job to create.
type NewJob struct {
	Kind     string         `json:"kind" example:"campaign.repeat"`
	Name     string         `json:"name"`
	Argument map[string]any `json:"argument,omitempty"`
	Timing   JobTiming      `json:"timing"`
}

// JobChange changes a job. An absent field is left unchanged, and an argument or a timing is replaced whole.
type JobChange struct {
	Name     *string        `json:"name,omitempty"`
	Argument map[string]any `json:"argument,omitempty"`
	Timing   *JobTiming     `json:"timing,omitempty"`
}

// JobPreview is a timing to try.
type JobPreview struct {
	Timing JobTiming `json:"timing"`
}

// JobFirings is when a timing would fire next.
type JobFirings struct {
	Times        []time.Time `json:"next_times" nullable:"false"`
	UnknownYears []int       `json:"unknown_years" nullable:"false" doc:"Years whose holidays are not known, in which Monday to Friday count as working days."`
}

func (t JobTiming) parse(c rest.Caller) (job.Timing, error) {
	zone := cmp.Or(t.Timezone, c.Merchant.Timezone, timing.DefaultZone)
	if _, err := timing.Zone(zone); err != nil {
		return job.Timing{}, err
	}
	at, err := date.ParseTime(t.At, zone)
	return job.Timing{
		At: at, Every: time.Duration(t.EverySeconds) * time.Second, Cron: t.Cron, Zone: zone, WorkingDays: t.WorkingDays, Misfire: job.Misfire(t.Misfire),
	}, problem.In("timing.at", err)
}

func toJobKind(ctx context.Context, kind job.Kind) JobKind {
	title := problem.Problem{English: kind.TitleEnglish, Chinese: kind.TitleChinese}
	return JobKind{Name: kind.Name, Title: title.Detail(rest.LanguageOf(ctx)), Scope: string(kind.Scope), Addable: kind.Addable, Fixed: kind.Fixed}
}

func toJob(ctx context.Context, j schedule.Job) Job {
	if j.ID == 0 {
		return Job{}
	}
	shown := Job{
		ID: j.ID, Kind: j.Kind, Name: j.Title.Detail(rest.LanguageOf(ctx)), State: "scheduled", Paused: j.Paused, NextTimes: j.Upcoming, CreatedAt: j.CreatedAt,
		Timing: JobTiming{
			EverySeconds: int32(j.Every.Seconds()), Cron: j.Cron, Timezone: j.Zone, WorkingDays: j.WorkingDays, Misfire: string(j.Misfire),
		},
	}
	_ = json.Unmarshal(j.Argument, &shown.Argument) // Only objects are stored.
	if !j.At.IsZero() {
		shown.Timing.At = j.At.Format(time.RFC3339Nano)
	}
	if j.Last != nil {
		shown.LastRun = new(toJobRun(ctx, *j.Last))
	}
	switch {
	case j.Run != 0 || !j.AskedAt.IsZero():
		shown.State = "running"
	case j.Paused:
		shown.State = "paused"
	case j.NextAt.IsZero():
		shown.State = "done"
	}
	return shown
}

func toJobRun(ctx context.Context, run schedule.Run) JobRun {
	return JobRun{
		ID: run.ID, FireAt: run.FireAt, ByHand: run.ByHand, State: string(run.State), Node: run.Node, StartedAt: run.StartedAt, EndedAt: run.EndedAt,
		DurationMS: run.Duration.Milliseconds(), Failures: run.Failures, Takeovers: run.Takeovers, Error: rest.FailureOf(ctx, run.Problem), TraceID: run.TraceID,
	}
}
