package chase_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestAJobsRetryTakesOverItsScanAndDoesNotRepeatAFinishedOne(t *testing.T) {
	o := newFixture(t)
	firing := job.Firing{Ref: job.Ref{Merchant: o.ID}, Run: ident.New()}
	fire := func() object {
		_, err := o.node.Receivable.Chasing.ScanOnSchedule(t.Context(), firing)
		require.NoError(t, err)
		return o.Items("/receivables/scans")[0]
	}
	fire()
	o.invoice("A", nil)
	require.Subset(t, fire(), object{"state": "done", "digest_count": 0.0})

	// This is the row that a failed attempt leaves behind: not done, and under a lease that has not expired.
	o.node.Exec(store.Schema, "UPDATE scans SET due_at = ?", o.node.Config.Clock().Add(time.Hour).UnixMilli())
	require.Subset(t, fire(), object{"state": "done", "digest_count": 1.0})
}

func TestScansInTheSameSecondMakeOneDigest(t *testing.T) {
	o := newFixture(t)
	o.invoice("A", object{"amount": "100"})
	o.invoice("B", object{"amount": "250"})
	var scans sync.WaitGroup
	for range 6 {
		scans.Go(func() { assert.Equal(t, http.StatusCreated, o.Try("POST /receivables/scans?wait=true", nil).Status) })
	}
	scans.Wait()
	digest := o.await("sent")
	require.Len(t, o.Items("/receivables/digests"), 1)
	require.Equal(t, []string{digest["id"].(string)}, o.hook.Offers())
	posted := o.posted(1)[0]
	require.Equal(t, []string{"250.00", "100.00"}, column(posted, "open_amount"))
	require.Equal(t, []any{object{"currency": "CNY", "amount": "350.00"}}, posted["totals"])

	o.invoice("C", nil)
	require.Equal(t, []string{"digest amy C"}, o.scan(0))
	require.Equal(t, []string{"digest amy C B A"}, o.scan(1))
}

func TestADigestListsWhatIsLeftWorstFirstAndAddsNoCurrenciesTogether(t *testing.T) {
	o := newFixture(t)
	o.Call("POST "+o.invoice("part", nil)+"/payments", object{"amount": "400"})
	o.invoice("old", object{"due_date": o.in(-70), "amount": "5", "currency": "USD", "disputed": true})
	o.invoice("large", object{"due_date": o.in(-1), "amount": "20000", "customer": "Two\u2028Lines"})
	o.invoice("halves", object{"due_date": o.in(-1), "instalment": "1", "amount": "50"})
	o.invoice("halves", object{"due_date": o.in(15), "instalment": "2", "amount": "50"})
	o.invoice("today", object{"due_date": o.in(0)})
	o.invoice("credit", object{"amount": "-30"})
	o.scan(0)
	require.Equal(t, fmt.Sprintf(`Receivables to chase, %[1]s
Amy, these are yours to chase:
1. [High] Acme, old: 5.00 USD, 70 days overdue; disputed
2. [Medium] Two Lines, large: 20000.00 CNY, 1 day overdue
3. [Low] Acme, part: 600.00 CNY, 10 days overdue
4. [Low] Acme, halves/1: 50.00 CNY, 1 day overdue
Total of 4: 20650.00 CNY; 5.00 USD
Data as of %[1]s.`, o.in(0)), o.text(o.await("sent"))["text"])
}

func TestWordingAndRiskFollowTheCustomersHistory(t *testing.T) {
	o := newFixture(t)
	for i, late := range []int{10, 12, 14} {
		o.Call("POST "+o.invoice(fmt.Sprint("paid", i), object{"due_date": o.in(-100)})+"/settle", object{"date": o.in(late - 100)})
	}
	o.invoice("A", object{"due_date": o.in(-30)})
	o.invoice("B", object{"due_date": o.in(-30), "customer": "New"})
	o.policy(object{"risk": object{"high": "days_overdue > usual_days_late + 10", "medium": "false"}})
	o.scan(0)
	text := o.text(o.await("sent"))
	require.Contains(t, text["text"], "[High] Acme, A: 1000.00 CNY, 30 days overdue; usually pays 12 days late; this is 30\n")
	require.Contains(t, text["text"], "[Low] New, B: 1000.00 CNY, 30 days overdue\n")
	o.policy(object{"language": "zh"})
	require.Contains(t, o.text(o.await("sent"))["text"], "通常晚付 12 天，本次已 30 天")
}

func TestRecipientsAndTheirItems(t *testing.T) {
	o := newFixture(t)
	o.invoice("stray", object{"owner": "somebody else", "customer": "Stray"})
	o.invoice("disputed", object{"disputed": true})
	o.invoice("soon", object{"due_date": o.in(3)})
	o.invoice("later", object{"due_date": o.in(4)})
	spared := o.Call("GET "+o.invoice("spared", object{"customer": "Friend"}), nil)
	o.Call("PATCH /debtors/"+spared["debtor_id"].(string), object{"do_not_chase": true})

	rehearse := func(policy object) (made []string) {
		for _, digest := range o.Call("POST /receivables/dry-run", object{"policy": policy})["digests"].([]any) {
			made = append(made, summary(digest.(object)))
		}
		return made
	}
	require.ElementsMatch(t, []string{"digest amy disputed", "digest fin stray"}, rehearse(object{}))
	changed := object{"default_owner": "boss", "skip_disputed": true, "warn_days": 3}
	require.ElementsMatch(t, []string{"digest amy soon", "digest boss stray"}, rehearse(changed))
	require.Empty(t, o.Items("/receivables/digests"))
	require.Zero(t, o.Call("GET /receivables/policy", nil)["warn_days"])

	o.policy(changed)
	require.Equal(t, []string{"digest amy soon", "digest boss stray"}, o.scan(0))
}

func TestScansFollowChangesAndAJobOnceTheyAreOn(t *testing.T) {
	o := newFixture(t)
	o.invoice("before", nil)
	o.policy(object{"scans_enabled": true})
	o.invoice("after", nil)
	require.Equal(t, []string{"after"}, column(o.posted(1)[0], "number"))

	jobs := o.Items("/jobs?kind=receivables.scan")
	require.Len(t, jobs, 1)
	require.Subset(t, jobs[0]["timing"], object{"cron": "30 8,13,16 * * *", "working_days": true})
	o.Call("POST /jobs/"+jobs[0]["id"].(string)+"/run", nil)
	require.Equal(t, []string{"before"}, column(o.posted(2)[1], "number"))

	o.policy(object{"scans_enabled": false})
	apptest.Until(t, "the job is gone", func() bool { return len(o.Items("/jobs?kind=receivables.scan")) == 0 })
}

func TestAnOutdatedEventLeavesTheScanJobInPlace(t *testing.T) {
	o := newFixture(t)
	turnOn := func() { o.policy(object{"scans_enabled": true}) }
	require.NoError(t, o.node.Receivable.Chasing.HandlePolicyChangeLate(t.Context(), o.ID, turnOn))
	apptest.Until(t, "the job is there", func() bool { return len(o.Items("/jobs?kind=receivables.scan")) == 1 })
}

func TestABadPolicyOrDateIsRefusedWithItsCause(t *testing.T) {
	o := newFixture(t)
	sms := o.Create("/channels", object{"name": "sms", "kind": "sandbox"})
	theirs := o.node.Shop().Create("/channels", object{"name": "sms", "kind": "sandbox"})
	before := o.Call("GET /receivables/policy", nil)
	for _, bad := range []struct {
		field  string
		change object
	}{
		{"risk.high", object{"risk": object{"high": "dayz > 3", "medium": "true"}}},
		{"risk.medium", object{"risk": object{"high": "true", "medium": `name == "x"`}}},
		{"default_owner", object{"default_owner": "nobody"}},
		{"channel_ids", object{"channel_ids": []string{theirs}}},
		{"channel_ids", object{"channel_ids": []string{sms, o.channel}}},
		{"channel_ids", object{"channel_ids": []string{o.channel, o.channel}}},
		{"sms_template_id", object{"sms_template_id": o.Template("notice", "You are owed ${amount}")}},
		{"warn_days", object{"warn_days": 31}},
	} {
		assert.Subset(t, o.Try("PATCH /receivables/policy", bad.change).Body, object{"status": 422.0, "field": bad.field}, bad.change)
	}
	o.Try("PATCH /receivables/policy", object{"ladder": nil, "risk": nil, "most_lines": nil})
	require.Equal(t, before, o.Call("GET /receivables/policy", nil))
	require.Subset(t, o.Try("POST /receivables/scans", object{"business_date": "2026-02-30"}).Body, object{"status": 422.0, "field": "business_date"})
}
