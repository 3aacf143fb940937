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

func (o *others) Put(_ context.Context, spec job.Spec) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.jobs[spec.Ref] = spec
	return nil
}

func (o *others) Remove(_ context.Context, ref job.Ref) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	delete(o.jobs, ref)
	return nil
}

func (*others) List(context.Context, ident.Merchant, string) ([]job.Listed, error) { return nil, nil }

func (r *rig) jobs() []job.Spec {
	r.others.mutex.Lock()
	defer r.others.mutex.Unlock()
	return slices.Collect(maps.Values(r.others.jobs))
}

func (r *rig) fire(spec job.Spec) error {
	_, err := r.Send(r.t.Context(), job.Firing{Ref: spec.Ref, Argument: spec.Argument, At: spec.At})
	return err
}

// dueSince makes the scheduled campaign one whose time came a while ago, and returns its job.
func (r *rig) dueSince(ago time.Duration) job.Spec {
	spec, at := r.jobs()[0], time.Now().Add(-ago).Truncate(time.Second)
	_, err := r.db.Exec(r.t.Context(), "UPDATE campaigns SET send_at = ?", db.Millis(at))
	require.NoError(r.t, err)
	spec.Argument = []byte(`{"campaign_id": "` + r.id.String() + `", "send_at": "` + at.Format(time.RFC3339) + `"}`)
	return spec
}

func (r *rig) troubles() (kinds []alert.Kind) {
	found, err := r.Conditions(r.t.Context())
	require.NoError(r.t, err)
	for _, condition := range found {
		kinds = append(kinds, condition.Kind)
	}
	return kinds
}

var later = campaign.Change{SendAt: new("2099-01-01 10:00")}

func TestFiveTicksGiveOneSend(t *testing.T) {
	r := launch(t, later)
	spec := r.dueSince(59 * time.Minute)
	require.Equal(t, []alert.Kind{alert.CampaignLate}, r.troubles())
	require.NoError(t, r.fire(spec))
	require.NoError(t, r.fire(spec))
	batch := <-r.others.staging
	require.NoError(t, r.fire(spec))
	r.others.outcome <- nil
	r.await(batch, messaging.BatchOpen)
	require.NoError(t, r.fire(spec))
	require.NoError(t, r.fire(spec))
	require.EqualValues(t, "sending", r.do(r.Get))
	r.stop()
	require.Empty(t, r.others.staging)
	require.Empty(t, r.troubles())
}

func TestTheJobFollowsItsCampaign(t *testing.T) {
	r := launch(t, later)
	first := r.jobs()[0]
	require.Equal(t, time.Date(2099, 1, 1, 10, 0, 0, 0, time.UTC), first.At)
	_, err := r.Delete(t.Context(), merchant, r.id)
	require.ErrorContains(t, err, "was launched")
	_, err = r.Edit(t.Context(), merchant, r.id, campaign.Change{SendAt: new("2099-02-01 10:00")})
	require.NoError(t, err)
	require.Empty(t, r.jobs())

	r.do(r.Launch)
	require.Equal(t, time.February, r.jobs()[0].At.Month())
	require.NoError(t, r.fire(first))
	require.EqualValues(t, "scheduled", r.do(r.Get), "a firing for the earlier time starts nothing")
	r.do(r.Cancel)
	require.Empty(t, r.jobs())
}

func TestOverAnHourLateAPersonSendsIt(t *testing.T) {
	r := launch(t, later)
	require.ErrorContains(t, r.fire(r.dueSince(61*time.Minute)), "within an hour")
	require.EqualValues(t, "failed", r.do(r.Get))
	require.Equal(t, []alert.Kind{alert.CampaignLate}, r.troubles())
	require.Empty(t, r.others.staging)

	r.do(r.Launch)
	batch := <-r.others.staging
	r.others.outcome <- nil
	r.await(batch, messaging.BatchOpen)
	require.Empty(t, r.troubles())
}

func TestOverAnHourLateAPersonCancelsIt(t *testing.T) {
	r := launch(t, later)
	require.ErrorContains(t, r.fire(r.dueSince(61*time.Minute)), "within an hour")
	require.EqualValues(t, "cancelled", r.do(r.Cancel))
	require.Empty(t, r.troubles())
}

func TestACampaignThatStaysPreparingIsStalled(t *testing.T) {
	r := launch(t, campaign.Change{})
	batch := <-r.others.staging
	require.Empty(t, r.troubles())
	_, err := r.db.Exec(t.Context(), "UPDATE campaigns SET started_at = 1")
	require.NoError(t, err)
	require.Equal(t, []alert.Kind{alert.CampaignStalled}, r.troubles())
	r.others.outcome <- nil
	r.await(batch, messaging.BatchOpen)
	require.Empty(t, r.troubles())
}
