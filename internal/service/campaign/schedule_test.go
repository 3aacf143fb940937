package campaign_test

import (
	"context"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
)

func (o *fakeServices) Put(_ context.Context, spec job.Spec) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.jobs[spec.Ref] = spec
	return nil
}

func (o *fakeServices) Remove(_ context.Context, ref job.Ref) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	delete(o.jobs, ref)
	return nil
}

func (*fakeServices) List(context.Context, ident.Merchant, string) ([]job.Listed, error) {
	return nil, nil
}

func (f *fixture) jobs() []job.Spec {
	f.fakes.mutex.Lock()
	defer f.fakes.mutex.Unlock()
	return slices.Collect(maps.Values(f.fakes.jobs))
}

func (f *fixture) fire(spec job.Spec) error {
	_, err := f.Send(f.t.Context(), job.Firing{Ref: spec.Ref, Argument: spec.Argument, At: spec.At})
	return err
}

// dueSince makes the scheduled campaign one whose time came a while ago, and returns its job.
func (f *fixture) dueSince(ago time.Duration) job.Spec {
	spec, at := f.jobs()[0], time.Now().Add(-ago).Truncate(time.Second)
	_, err := f.db.Exec(f.t.Context(), "UPDATE campaigns SET send_at = ?", db.Millis(at))
	require.NoError(f.t, err)
	spec.Argument = []byte(`{"campaign_id": "` + f.id.String() + `", "send_at": "` + at.Format(time.RFC3339) + `"}`)
	return spec
}

func (f *fixture) conditionKinds() (kinds []alert.Kind) {
	found, err := f.Conditions(f.t.Context())
	require.NoError(f.t, err)
	for _, condition := range found {
		kinds = append(kinds, condition.Kind)
	}
	return kinds
}

var later = campaign.Change{SendAt: new("2099-01-01 10:00")}

func TestFiveTicksGiveOneSend(t *testing.T) {
	f := launch(t, later)
	spec := f.dueSince(59 * time.Minute)
	require.Equal(t, []alert.Kind{alert.CampaignLate}, f.conditionKinds())
	require.NoError(t, f.fire(spec))
	require.NoError(t, f.fire(spec))
	batch := <-f.fakes.staging
	require.NoError(t, f.fire(spec))
	f.fakes.outcome <- nil
	f.await(batch, messaging.BatchOpen)
	require.NoError(t, f.fire(spec))
	require.NoError(t, f.fire(spec))
	require.EqualValues(t, "sending", f.do(f.Get))
	f.stop()
	require.Empty(t, f.fakes.staging)
	require.Empty(t, f.conditionKinds())
}

func TestTheJobFollowsItsCampaign(t *testing.T) {
	f := launch(t, later)
	first := f.jobs()[0]
	require.Equal(t, time.Date(2099, 1, 1, 10, 0, 0, 0, time.UTC), first.At)
	_, err := f.Delete(t.Context(), merchant, f.id)
	require.ErrorContains(t, err, "was launched")
	_, err = f.Edit(t.Context(), merchant, f.id, campaign.Change{SendAt: new("2099-02-01 10:00")})
	require.NoError(t, err)
	require.Empty(t, f.jobs())

	f.do(f.Launch)
	require.Equal(t, time.February, f.jobs()[0].At.Month())
	require.NoError(t, f.fire(first))
	require.EqualValues(t, "scheduled", f.do(f.Get), "a firing for the earlier time starts nothing")
	f.do(f.Cancel)
	require.Empty(t, f.jobs())
}

func TestOverAnHourLateAPersonSendsIt(t *testing.T) {
	f := launch(t, later)
	require.ErrorContains(t, f.fire(f.dueSince(61*time.Minute)), "within an hour")
	require.EqualValues(t, "failed", f.do(f.Get))
	require.Equal(t, []alert.Kind{alert.CampaignLate}, f.conditionKinds())
	require.Empty(t, f.fakes.staging)

	f.do(f.Launch)
	batch := <-f.fakes.staging
	f.fakes.outcome <- nil
	f.await(batch, messaging.BatchOpen)
	require.Empty(t, f.conditionKinds())
}

func TestOverAnHourLateAPersonCancelsIt(t *testing.T) {
	f := launch(t, later)
	require.ErrorContains(t, f.fire(f.dueSince(61*time.Minute)), "within an hour")
	require.EqualValues(t, "cancelled", f.do(f.Cancel))
	require.Empty(t, f.conditionKinds())
}

func TestACampaignThatStaysPreparingIsStalled(t *testing.T) {
	f := launch(t, campaign.Change{})
	batch := <-f.fakes.staging
	require.Empty(t, f.conditionKinds())
	_, err := f.db.Exec(t.Context(), "UPDATE campaigns SET started_at = 1")
	require.NoError(t, err)
	require.Equal(t, []alert.Kind{alert.CampaignStalled}, f.conditionKinds())
	f.fakes.outcome <- nil
	f.await(batch, messaging.BatchOpen)
	require.Empty(t, f.conditionKinds())
}
