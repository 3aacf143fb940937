package campaign_test

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

const merchant ident.Merchant = 1

// fakeServices fakes the delivery and schedule services, so that a test can act in the middle of a launch.
type fakeServices struct {
	staging chan ident.ID
	outcome chan error

	mutex   sync.Mutex
	batches map[ident.ID]messaging.Command
	down    error
	jobs    map[job.Ref]job.Spec
}

type fakeAudiences struct{}

func (fakeAudiences) Check(context.Context, ident.Merchant, []ident.ID) error          { return nil }
func (fakeAudiences) Release(context.Context, ident.Merchant, ident.ID) error          { return nil }
func (fakeAudiences) Size(context.Context, ident.Merchant, rule.Audience) (int, error) { return 1, nil }
func (fakeAudiences) Freeze(context.Context, ident.Merchant, ident.ID, rule.Audience, []string) (int, error) {
	return 1, nil
}

func (fakeAudiences) Rules(context.Context, ident.Merchant, []ident.ID) (map[ident.ID]rule.Segment, error) {
	return map[ident.ID]rule.Segment{1: {ID: 1, Rule: "true"}}, nil
}

func (fakeAudiences) Page(context.Context, ident.Merchant, ident.ID, int) ([]sms.Recipient, error) {
	return make([]sms.Recipient, 1), nil
}

func (*fakeServices) Check(context.Context, ident.Merchant, ident.ID, []ident.ID) error { return nil }
func (*fakeServices) Begin(context.Context, ident.Merchant, messaging.Launch) error     { return nil }

func (*fakeServices) Quote(context.Context, ident.Merchant, messaging.SendOptions) (messaging.Quote, error) {
	return messaging.Quote{}, nil
}

func (*fakeServices) Texts(context.Context, ident.Merchant, []ident.ID) (map[ident.ID]messaging.TemplateText, error) {
	return map[ident.ID]messaging.TemplateText{0: {Version: 1, Wording: sms.Wording{Signature: "S", Body: "x"}}}, nil
}

func (o *fakeServices) Progress(_ context.Context, _ ident.Merchant, ids []ident.ID) (all []messaging.Progress, _ error) {
	for _, batch := range ids {
		all = append(all, messaging.Progress{Staging: o.command(batch).State == ""})
	}
	return all, nil
}

func (*fakeServices) TextEditor(context.Context, ident.Merchant, ident.ID, time.Time) (ident.ID, error) {
	return 0, nil
}

func (fakeAudiences) RuleEditors(context.Context, ident.Merchant, []ident.ID, time.Time) ([]ident.ID, error) {
	return nil, nil
}

func (o *fakeServices) Stage(_ context.Context, _ ident.Merchant, batch ident.ID, _ int64, _ []sms.Recipient) error {
	o.staging <- batch
	return <-o.outcome
}

func (o *fakeServices) Apply(_ context.Context, d messaging.Command) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.down == nil && d.Revision > o.batches[d.Batch].Revision {
		o.batches[d.Batch] = d
	}
	return o.down
}

func (o *fakeServices) setDown(err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.down = err
}

func (o *fakeServices) command(batch ident.ID) messaging.Command {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.batches[batch]
}

type fixture struct {
	*campaign.Service
	fakes *fakeServices
	t     *testing.T
	db    *db.DB
	id    ident.ID
	stop  func()
}

func launch(t *testing.T, fields campaign.Change) *fixture {
	t.Parallel()
	f := &fixture{t: t, db: dbtest.Open(t, campaign.Schema), fakes: &fakeServices{
		staging: make(chan ident.ID, 8), outcome: make(chan error), batches: map[ident.ID]messaging.Command{},
		jobs: map[job.Ref]job.Spec{},
	}}
	a, o := fakeAudiences{}, f.fakes
	f.Service = campaign.New(campaign.Deps{
		DB: f.db, Clock: time.Now, Log: slog.New(slog.DiscardHandler), Scheduler: job.Scheduler{Put: o.Put, Remove: o.Remove, List: o.List},
		Audiences: campaign.Audiences{
			Check: a.Check, Rules: a.Rules, RuleEditors: a.RuleEditors, Freeze: a.Freeze, Size: a.Size, Page: a.Page, Release: a.Release,
		},
		Batches: campaign.Batches{
			Check: o.Check, Quote: o.Quote, Texts: o.Texts, TextEditor: o.TextEditor, Begin: o.Begin, Stage: o.Stage, Apply: o.Apply, Progress: o.Progress,
			Sync: func(context.Context, ident.Merchant, messaging.SendOptions) error { return nil },
		},
		LaunchLease: func() time.Duration { return 2 * time.Second },
	})
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { f.Run(ctx) })
	f.stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(f.stop)
	fields.Segments = []ident.ID{1}
	draft, err := f.Create(ctx, merchant, "UTC", fields)
	require.NoError(t, err)
	f.id = draft.ID
	f.do(f.Launch)
	return f
}

// Launch launches with an empty Seen, which checks nothing.
func (f *fixture) Launch(ctx context.Context, merchant ident.Merchant, id ident.ID) (campaign.Campaign, error) {
	return f.Service.Launch(ctx, merchant, id, campaign.Seen{})
}

func (f *fixture) do(action func(context.Context, ident.Merchant, ident.ID) (campaign.Campaign, error)) campaign.State {
	found, err := action(f.t.Context(), merchant, f.id)
	require.NoError(f.t, err)
	return found.State
}

func (f *fixture) await(batch ident.ID, state messaging.BatchState) {
	apptest.Until(f.t, "the batch is "+string(state), func() bool { return f.fakes.command(batch).State == state })
}

func TestACancelWinsOverTheCommit(t *testing.T) {
	f := launch(t, campaign.Change{})
	batch := <-f.fakes.staging
	f.do(f.Cancel)
	f.fakes.outcome <- nil
	f.stop()
	require.EqualValues(t, "cancelled", f.do(f.Get))
	require.Equal(t, messaging.BatchDiscarded, f.fakes.command(batch).State)
}

func TestAPauseWhilePreparingOpensTheBatchPaused(t *testing.T) {
	f := launch(t, campaign.Change{})
	batch := <-f.fakes.staging
	f.do(f.Pause)
	f.fakes.outcome <- nil
	f.await(batch, messaging.BatchPaused)
	require.EqualValues(t, "sending", f.do(f.Resume))
	require.Equal(t, messaging.BatchOpen, f.fakes.command(batch).State)
}

func TestALaunchThatBreaksIsDiscardedAndMadeAgain(t *testing.T) {
	f := launch(t, campaign.Change{})
	first := <-f.fakes.staging
	f.fakes.outcome <- errors.New("the disk is full")
	second := <-f.fakes.staging
	f.fakes.outcome <- nil
	f.await(first, messaging.BatchDiscarded)
	f.await(second, messaging.BatchOpen)
}

func TestACampaignIsPreparingUntilItsBatchOpens(t *testing.T) {
	f := launch(t, campaign.Change{})
	batch := <-f.fakes.staging
	f.fakes.setDown(errors.New("no answer"))
	f.fakes.outcome <- nil
	apptest.Until(t, "the launch is decided", func() bool {
		stored, err := store.Get(t.Context(), f.db, merchant, f.id)
		require.NoError(t, err)
		return stored.Decided()
	})
	require.EqualValues(t, "preparing", f.do(f.Get))

	f.fakes.setDown(nil)
	f.await(batch, messaging.BatchOpen)
	require.EqualValues(t, "sending", f.do(f.Get))
}

func TestAPauseIsNotConfirmedUntilTheLedgerHasIt(t *testing.T) {
	f := launch(t, campaign.Change{})
	batch := <-f.fakes.staging
	f.fakes.outcome <- nil
	f.await(batch, messaging.BatchOpen)
	stale := messaging.Report{Merchant: merchant, Campaign: f.id, Revision: f.fakes.command(batch).Revision, Serial: 1, Finished: true}

	f.fakes.setDown(errors.New("no answer"))
	_, err := f.Pause(t.Context(), merchant, f.id)
	require.ErrorContains(t, err, "not confirmed")
	f.fakes.setDown(nil)
	f.await(batch, messaging.BatchPaused)

	require.NoError(t, f.Report(t.Context(), stale))
	require.EqualValues(t, "paused", f.do(f.Get), "a report under an earlier command changes nothing")
}

func TestARestoreDeliversPendingCommands(t *testing.T) {
	f := launch(t, campaign.Change{})
	batch := <-f.fakes.staging
	f.fakes.outcome <- nil
	f.await(batch, messaging.BatchOpen)
	f.stop()
	f.fakes.setDown(errors.New("no answer"))
	_, err := f.Cancel(t.Context(), merchant, f.id)
	require.Error(t, err)
	f.fakes.setDown(nil)
	_, err = f.db.Exec(t.Context(), "UPDATE campaign_outbox SET due_at = 0")
	require.NoError(t, err)

	failed, err := f.Restored(t.Context(), math.MaxInt64)
	require.NoError(t, err)
	require.Zero(t, failed)
	require.Equal(t, messaging.BatchCancelled, f.fakes.command(batch).State)
}

func TestAnApprovalThatIsRequiredAfterTheLaunchIsAskedForAtItsTime(t *testing.T) {
	f := launch(t, later)
	require.NoError(t, f.RequireApproval(t.Context(), merchant, true))
	spec := f.dueSince(time.Minute)
	require.NoError(t, f.fire(spec))
	apptest.Until(t, "it has failed", func() bool { return f.do(f.Get) == "failed" })
	require.Empty(t, f.fakes.staging)
	require.ErrorContains(t, f.fire(spec), "must approve", "its run fails with it")
	require.Equal(t, []alert.Kind{alert.CampaignStalled}, f.conditionKinds())
}
