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

// others stands for the other services, so that a test can act in the middle of a launch.
type others struct {
	staging chan ident.ID
	outcome chan error

	mutex   sync.Mutex
	batches map[ident.ID]messaging.Command
	down    error
	jobs    map[job.Ref]job.Spec
}

type audiences struct{}

func (audiences) Check(context.Context, ident.Merchant, []ident.ID) error          { return nil }
func (audiences) Release(context.Context, ident.Merchant, ident.ID) error          { return nil }
func (audiences) Size(context.Context, ident.Merchant, rule.Audience) (int, error) { return 1, nil }
func (audiences) Freeze(context.Context, ident.Merchant, ident.ID, rule.Audience, []string) (int, error) {
	return 1, nil
}

func (audiences) Rules(context.Context, ident.Merchant, []ident.ID) (map[ident.ID]rule.Segment, error) {
	return map[ident.ID]rule.Segment{1: {ID: 1, Rule: "true"}}, nil
}

func (audiences) Page(context.Context, ident.Merchant, ident.ID, int) ([]sms.Recipient, error) {
	return make([]sms.Recipient, 1), nil
}

func (*others) Check(context.Context, ident.Merchant, ident.ID, []ident.ID) error { return nil }
func (*others) Begin(context.Context, ident.Merchant, messaging.Launch) error     { return nil }

func (*others) Quote(context.Context, ident.Merchant, messaging.Terms) (messaging.Quote, error) {
	return messaging.Quote{}, nil
}

func (*others) Texts(context.Context, ident.Merchant, []ident.ID) (map[ident.ID]messaging.Text, error) {
	return map[ident.ID]messaging.Text{0: {Version: 1, Wording: sms.Wording{Signature: "S", Body: "x"}}}, nil
}

func (o *others) Progress(_ context.Context, _ ident.Merchant, ids []ident.ID) (all []messaging.Progress, _ error) {
	for _, batch := range ids {
		all = append(all, messaging.Progress{Staging: o.command(batch).State == ""})
	}
	return all, nil
}

func (*others) Reviser(context.Context, ident.Merchant, ident.ID, time.Time) (ident.ID, error) {
	return 0, nil
}

func (audiences) Revisers(context.Context, ident.Merchant, []ident.ID, time.Time) ([]ident.ID, error) {
	return nil, nil
}

func (o *others) Stage(_ context.Context, _ ident.Merchant, batch ident.ID, _ int64, _ []sms.Recipient) error {
	o.staging <- batch
	return <-o.outcome
}

func (o *others) Steer(_ context.Context, d messaging.Command) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.down == nil && d.Revision > o.batches[d.Batch].Revision {
		o.batches[d.Batch] = d
	}
	return o.down
}

func (o *others) setDown(err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.down = err
}

func (o *others) command(batch ident.ID) messaging.Command {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.batches[batch]
}

type rig struct {
	*campaign.Service
	others *others
	t      *testing.T
	db     *db.DB
	id     ident.ID
	stop   func()
}

func launch(t *testing.T, fields campaign.Change) *rig {
	t.Parallel()
	r := &rig{t: t, db: dbtest.Open(t, campaign.Schema), others: &others{
		staging: make(chan ident.ID, 8), outcome: make(chan error), batches: map[ident.ID]messaging.Command{},
		jobs: map[job.Ref]job.Spec{},
	}}
	a, o := audiences{}, r.others
	r.Service = campaign.New(campaign.Deps{
		DB: r.db, Clock: time.Now, Log: slog.New(slog.DiscardHandler), Scheduler: job.Scheduler{Put: o.Put, Remove: o.Remove, List: o.List},
		Audiences: campaign.Audiences{
			Check: a.Check, Rules: a.Rules, Revisers: a.Revisers, Freeze: a.Freeze, Size: a.Size, Page: a.Page, Release: a.Release,
		},
		Batches: campaign.Batches{
			Check: o.Check, Quote: o.Quote, Texts: o.Texts, Reviser: o.Reviser, Begin: o.Begin, Stage: o.Stage, Steer: o.Steer, Progress: o.Progress,
			Sync: func(context.Context, ident.Merchant, messaging.Terms) error { return nil },
		},
		LaunchLease: func() time.Duration { return 2 * time.Second },
	})
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { r.Run(ctx) })
	r.stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(r.stop)
	fields.Segments = []ident.ID{1}
	draft, err := r.Create(ctx, merchant, "UTC", fields)
	require.NoError(t, err)
	r.id = draft.ID
	r.do(r.Launch)
	return r
}

// Launch is one that names nothing that was seen.
func (r *rig) Launch(ctx context.Context, merchant ident.Merchant, id ident.ID) (campaign.Campaign, error) {
	return r.Service.Launch(ctx, merchant, id, campaign.Seen{})
}

func (r *rig) do(action func(context.Context, ident.Merchant, ident.ID) (campaign.Campaign, error)) campaign.State {
	found, err := action(r.t.Context(), merchant, r.id)
	require.NoError(r.t, err)
	return found.State
}

func (r *rig) await(batch ident.ID, state messaging.BatchState) {
	apptest.Until(r.t, "the batch is "+string(state), func() bool { return r.others.command(batch).State == state })
}

func TestACancelWinsOverTheCommit(t *testing.T) {
	r := launch(t, campaign.Change{})
	batch := <-r.others.staging
	r.do(r.Cancel)
	r.others.outcome <- nil
	r.stop()
	require.EqualValues(t, "cancelled", r.do(r.Get))
	require.Equal(t, messaging.BatchDiscarded, r.others.command(batch).State)
}

func TestAPauseWhilePreparingOpensTheBatchPaused(t *testing.T) {
	r := launch(t, campaign.Change{})
	batch := <-r.others.staging
	r.do(r.Pause)
	r.others.outcome <- nil
	r.await(batch, messaging.BatchPaused)
	require.EqualValues(t, "sending", r.do(r.Resume))
	require.Equal(t, messaging.BatchOpen, r.others.command(batch).State)
}

func TestALaunchThatBreaksIsDiscardedAndMadeAgain(t *testing.T) {
	r := launch(t, campaign.Change{})
	first := <-r.others.staging
	r.others.outcome <- errors.New("the disk is full")
	second := <-r.others.staging
	r.others.outcome <- nil
	r.await(first, messaging.BatchDiscarded)
	r.await(second, messaging.BatchOpen)
}

func TestACampaignIsPreparingUntilItsBatchOpens(t *testing.T) {
	r := launch(t, campaign.Change{})
	batch := <-r.others.staging
	r.others.setDown(errors.New("no answer"))
	r.others.outcome <- nil
	apptest.Until(t, "the launch is decided", func() bool {
		stored, err := store.Get(t.Context(), r.db, merchant, r.id)
		require.NoError(t, err)
		return stored.Decided()
	})
	require.EqualValues(t, "preparing", r.do(r.Get))

	r.others.setDown(nil)
	r.await(batch, messaging.BatchOpen)
	require.EqualValues(t, "sending", r.do(r.Get))
}

func TestAPauseIsNotConfirmedUntilTheLedgerHasIt(t *testing.T) {
	r := launch(t, campaign.Change{})
	batch := <-r.others.staging
	r.others.outcome <- nil
	r.await(batch, messaging.BatchOpen)
	stale := messaging.Report{Merchant: merchant, Campaign: r.id, Revision: r.others.command(batch).Revision, Serial: 1, Finished: true}

	r.others.setDown(errors.New("no answer"))
	_, err := r.Pause(t.Context(), merchant, r.id)
	require.ErrorContains(t, err, "not confirmed")
	r.others.setDown(nil)
	r.await(batch, messaging.BatchPaused)

	require.NoError(t, r.Report(t.Context(), stale))
	require.EqualValues(t, "paused", r.do(r.Get), "a report under an earlier directive changes nothing")
}

func TestARestoreHandsOverTheDirectivesThatWereOnTheirWay(t *testing.T) {
	r := launch(t, campaign.Change{})
	batch := <-r.others.staging
	r.others.outcome <- nil
	r.await(batch, messaging.BatchOpen)
	r.stop()
	r.others.setDown(errors.New("no answer"))
	_, err := r.Cancel(t.Context(), merchant, r.id)
	require.Error(t, err)
	r.others.setDown(nil)
	_, err = r.db.Exec(t.Context(), "UPDATE campaign_outbox SET due_at = 0")
	require.NoError(t, err)

	failed, err := r.Restored(t.Context(), math.MaxInt64)
	require.NoError(t, err)
	require.Zero(t, failed)
	require.Equal(t, messaging.BatchCancelled, r.others.command(batch).State)
}

func TestAnApprovalThatIsRequiredAfterTheLaunchIsAskedForAtItsTime(t *testing.T) {
	r := launch(t, later)
	require.NoError(t, r.RequireApproval(t.Context(), merchant, true))
	spec := r.dueSince(time.Minute)
	require.NoError(t, r.fire(spec))
	apptest.Until(t, "it has failed", func() bool { return r.do(r.Get) == "failed" })
	require.Empty(t, r.others.staging)
	require.ErrorContains(t, r.fire(spec), "must approve", "its run fails with it")
	require.Equal(t, []alert.Kind{alert.CampaignStalled}, r.troubles())
}
