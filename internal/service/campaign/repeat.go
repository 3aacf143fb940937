package campaign

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

// RepeatKind is the kind of job that launches a copy of a draft at each firing.
const RepeatKind = "campaign.repeat"

const copiedTopic outbox.Topic[Copy] = "campaign.copied.v1"

var (
	errRepeatArgument = problem.Define(problem.Invalid, "invalid_argument",
		"name the draft to repeat", "请选择要重复发送的草稿")
	errNotDraft = problem.Define(problem.Conflict, "not_a_draft",
		"only a draft can be repeated, and this campaign is %s", "只有草稿才能重复发送，此活动的状态为 %s")
	errRepeated = problem.Define(problem.Conflict, "campaign_repeats",
		"the recurring job %s sends copies of this draft; delete the job first, or run it to send one now",
		"周期任务%s会按时发送此草稿的副本；请先删除该任务，或立即执行该任务以发送一次")
	errSuspended = problem.Define(problem.Forbidden, "merchant_suspended", "the merchant is suspended and cannot send", "商户已被暂停，无法发送")
)

// Copy is a campaign that a recurring job has made and launched.
type Copy struct {
	Merchant ident.Merchant `json:"merchant"`
	Campaign ident.ID       `json:"campaign"`
	Name     string         `json:"name"`
	Draft    ident.ID       `json:"draft"`
	Run      ident.ID       `json:"run"`
	// Late is set if the run was too late to launch the copy, which then waits for a person.
	Late bool `json:"late"`
}

func parseRepeatArgument(argument json.RawMessage) (ident.ID, error) {
	var named struct {
		Campaign ident.ID `json:"campaign_id"`
	}
	decoder := json.NewDecoder(bytes.NewReader(argument))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&named) != nil || named.Campaign == 0 {
		return 0, errRepeatArgument.New().WithHint(`give {"campaign_id": "…"}`)
	}
	return named.Campaign, nil
}

func (e *edit) checkRepeatable() error {
	switch {
	case e.State != store.Draft:
		return errNotDraft.New(problem.State(e.State))
	case e.File != nil:
		return errFile.New()
	case e.expired():
		return errExpired.New()
	}
	return nil
}

// repeatsOf returns a merchant's recurring jobs, by the ID of the draft that each repeats.
func (s *Service) repeatsOf(ctx context.Context, merchant ident.Merchant) (map[ident.ID][]Named, error) {
	jobs, err := s.deps.Scheduler.List(ctx, merchant, RepeatKind)
	byDraft := map[ident.ID][]Named{}
	for _, j := range jobs {
		if draft, err := parseRepeatArgument(j.Argument); err == nil {
			byDraft[draft] = append(byDraft[draft], Named{j.ID, j.Name})
		}
	}
	return byDraft, err
}

// checkNotRepeated refuses to launch, cancel or delete a draft while a job repeats it.
func (s *Service) checkNotRepeated(ctx context.Context, c *store.Campaign) error {
	if c.State != store.Draft {
		return nil
	}
	jobs, err := s.repeatsOf(ctx, c.Merchant)
	if len(jobs[c.ID]) > 0 {
		return errRepeated.New(quoteNames(jobs[c.ID]))
	}
	return err
}

// CheckRepeat refuses an argument that names no draft. It does not require an approval or a channel,
// which may still be added before the first firing.
func (s *Service) CheckRepeat(ctx context.Context, merchant ident.Merchant, argument json.RawMessage) error {
	id, err := parseRepeatArgument(argument)
	if err != nil {
		return err
	}
	draft, err := s.find(ctx, merchant, id)
	if err != nil {
		return problem.In("campaign_id", err)
	}
	e := edit{Campaign: draft, now: s.now()}
	return problem.In("campaign_id", e.checkRepeatable())
}

// Repeat runs a RepeatKind job. It makes one copy for each run, and fails for whatever would refuse a person's launch, or
// if the copy's own launch fails.
func (s *Service) Repeat(ctx context.Context, firing job.Firing) (job.Step, error) {
	made, err := store.CopyOfRun(ctx, s.deps.DB, firing.Merchant, firing.Run)
	if errors.Is(err, db.ErrNoRows) {
		return awaitLaunch, s.makeCopy(ctx, firing)
	}
	if err != nil {
		return job.Step{}, err
	}
	c, err := store.Get(ctx, s.deps.DB, firing.Merchant, made)
	if err != nil {
		return job.Step{}, db.OrElse(err, nil)
	}
	return stepOf(&c)
}

func (s *Service) makeCopy(ctx context.Context, firing job.Firing) error {
	id, err := parseRepeatArgument(firing.Argument)
	if err != nil {
		return err
	}
	if err := s.upgrade(ctx); err != nil {
		return err
	}
	draft, content, err := s.findWithContent(ctx, firing.Merchant, id)
	if err != nil {
		return err
	}
	draft.Confirmed, err = s.confirmFiring(ctx, &draft, content)
	if err != nil {
		return err
	}
	err = s.deps.DB.Write(ctx, func(tx *db.Tx) error { return s.addCopy(ctx, tx, firing, draft) })
	if db.IsDuplicate(err) { // Another node has made the copy for this run.
		return nil
	}
	s.outbox.Wake()
	s.launchDue.Notify()
	return err
}

func (s *Service) confirmFiring(ctx context.Context, draft *store.Campaign, content store.Content) (*store.Confirmed, error) {
	e := edit{Campaign: *draft, now: s.now()}
	if err := e.checkRepeatable(); err != nil {
		return nil, err
	}
	suspended, err := s.deps.Suspended(ctx, draft.Merchant)
	if err != nil {
		return nil, err
	}
	if suspended {
		return nil, errSuspended.New()
	}
	if err := s.deps.Batches.Sync(ctx, draft.Merchant, sendOptionsOf(draft, content)); err != nil {
		return nil, err
	}
	return s.confirm(ctx, draft, content)
}

// addCopy launches a copy of a draft that has been confirmed.
func (s *Service) addCopy(ctx context.Context, tx *db.Tx, firing job.Firing, draft store.Campaign) error {
	e := &edit{Campaign: draft, now: s.now()}
	zone, err := time.LoadLocation(draft.Timezone)
	if err != nil {
		return err
	}
	e.ID = ident.New()
	e.CopyOf = draft.ID
	e.CreatedAt = e.now
	e.TraceID = trace.ID(ctx)
	e.Approval = store.Approval{}
	e.SendAt = firing.At.UTC().Truncate(time.Millisecond)
	e.Name = fmt.Sprintf("%.189s %s", draft.Name, firing.At.In(zone).Format(time.DateOnly)) // A name has at most 200 characters.
	if content := draft.Confirmed.Content; draft.Approval.Content == revisionOf(&draft, content) {
		e.Approval = store.Approval{By: draft.Approval.By, At: draft.Approval.At, Content: revisionOf(&e.Campaign, content)}
	}
	if err := store.AddRepeat(ctx, tx, firing.Merchant, firing.Run, e.ID); err != nil {
		return err
	}
	e.startUnlessLate()
	made := Copy{Merchant: e.Merchant, Campaign: e.ID, Name: e.Name, Draft: draft.ID, Run: firing.Run, Late: missed(&e.Campaign)}
	if _, err := copiedTopic.Put(ctx, s.outbox, tx, made); err != nil {
		return err
	}
	return store.Add(ctx, tx, &e.Campaign)
}
