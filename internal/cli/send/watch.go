package send

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/cli/client"
	"github.com/hongyan-sms/hongyan/internal/cli/console"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
)

const (
	pollInterval = 100 * time.Millisecond
	// maxOutage is how long the server may be unreachable, as during a restart.
	maxOutage = 5 * time.Minute
)

var waitMessages = map[string]string{
	"send_window": "Waiting for the merchant's send window to open. Ctrl-C leaves the campaign to go out then.",
	"old_copy":    "Waiting: the server's data may be an old copy, until `hongyan release`.",
	"hold":        "Waiting: an operator holds sending, until `hongyan release`.",
	"no_channel":  "Waiting: none of its channels is enabled.",
	"recheck":     "Waiting: a channel is asking again for opt-outs that it may have lost, for 15 minutes at most.",
	"paused":      "Waiting: the campaign has been paused.",
}

// poll repeats check until it reports that the work is done. It waits out an outage of the server, but not a refusal.
func (r *runner) poll(ctx context.Context, progress *console.Progress, check func() (done bool, err error)) error {
	defer progress.Clear()
	lastAnswer := time.Now()
	unreachable := false
	for {
		done, err := check()
		switch {
		case done:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil && unreachable:
			progress.Line("The server is back.")
		case err != nil && (client.Refusal(err) != nil || time.Since(lastAnswer) > maxOutage):
			return err
		case err != nil && !unreachable:
			progress.Line("The server does not answer. It loses nothing by a restart, so this waits for it.")
		}
		unreachable = err != nil
		if !unreachable {
			lastAnswer = time.Now()
		}
		select {
		case <-ctx.Done():
		case <-time.After(pollInterval):
		}
	}
}

// watch follows the campaign to its end.
func (r *runner) watch(ctx context.Context) (campaign client.Campaign, err error) {
	progress := r.out.NewProgress("messages")
	path := "/campaigns/" + r.campaign
	var waitingFor string
	err = r.poll(ctx, progress, func() (bool, error) {
		latest, err := client.Call[client.Campaign](ctx, r.api, "GET "+path, nil)
		if err == nil && latest.State == "draft" { // The launch was lost on its way. A second one is harmless.
			latest, err = client.Call[client.Campaign](ctx, r.api, "POST "+path+"/launch", r.confirmation)
		}
		if err != nil {
			return false, err
		}
		campaign = latest
		if campaign.State == "paused" {
			campaign.WaitingFor = campaign.State
		}
		if len(campaign.HeldUpBy) > 0 {
			campaign.WaitingFor = fmt.Sprintf("Waiting: the channel %s is failing (%s).", campaign.HeldUpBy[0].Name, campaign.HeldUpBy[0].FailureCode)
		}
		if campaign.WaitingFor != waitingFor {
			waitingFor = campaign.WaitingFor
			progress.Line(cmp.Or(waitMessages[waitingFor], waitingFor, "The wait is over."))
		}
		counts := campaign.Counts
		progress.Update(counts["audience"]-counts["pending"]-counts["sending"], counts["audience"])
		return campaign.Ended(), nil
	})
	return campaign, err
}

func (r *runner) printHowToFollow() {
	address := r.api.URL("/campaigns/" + r.campaign)
	r.out.Heading("Campaign %s goes on without this command. Running it again would send a second one.", r.campaign)
	r.out.Line("  Look at it:  %s %s", client.Curl, address)
	r.out.Line("  Cancel it:   %s -X POST %s/cancel", client.Curl, address)
}

// printOutcome returns an error if the campaign needs a person's attention. Recipients who were left out on purpose
// are no error.
func (r *runner) printOutcome(campaign client.Campaign) error {
	r.out.Line("  Campaign %s is %s.", campaign.ID, campaign.State)
	for _, state := range messaging.StateNames {
		if count := campaign.Counts[state]; count > 0 {
			r.out.Line("  %9d  %s", count, state)
		}
	}
	if len(campaign.Reasons) > 0 {
		r.out.Line("  Why some were left out, or are in doubt:")
	}
	for _, reason := range slices.Sorted(maps.Keys(campaign.Reasons)) {
		r.out.Line("  %9d  %s", campaign.Reasons[reason], reason)
	}
	if campaign.Sandbox {
		r.out.Line("  This was a rehearsal: nothing reached a phone, and nothing is billed.")
	} else {
		r.out.Line("  Billed: %s.", r.out.Count(campaign.BilledParts, "part", "parts"))
	}
	switch counts := campaign.Counts; {
	case campaign.Error != nil:
		return fmt.Errorf("the launch failed: %w", campaign.Error)
	case campaign.State != "finished":
		return errors.New("the campaign was " + campaign.State)
	case counts["failed"]+counts["unknown"] > 0:
		return fmt.Errorf("%d failed and %d are unknown; to try only the failed again, POST %s",
			counts["failed"], counts["unknown"], r.api.URL("/campaigns/"+campaign.ID+"/resend"))
	case counts["accepted"]+counts["delivered"] == 0:
		return errors.New("the campaign reached nobody")
	}
	return nil
}
