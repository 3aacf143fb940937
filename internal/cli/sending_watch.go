package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/cli/client"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
)

const (
	pollEvery = 100 * time.Millisecond
	// patience is how long the server may be away, as for a restart.
	patience = 5 * time.Minute
)

var waits = map[string]string{
	"send_window": "Waiting for the merchant's send window to open. Ctrl-C leaves the campaign to go out then.",
	"old_copy":    "Waiting: the server's data may be an old copy, until `hongyan release`.",
	"hold":        "Waiting: an operator holds sending, until `hongyan release`.",
	"no_channel":  "Waiting: none of its channels is enabled.",
	"recheck":     "Waiting: a channel is asking again for opt-outs that it may have lost, for 15 minutes at most.",
	"paused":      "Waiting: the campaign has been paused.",
}

// poll repeats a look until it says that the work is over.
func (s *sending) poll(ctx context.Context, meter *meter, look func() (over bool, err error)) error {
	defer meter.clear()
	for heard, away := time.Now(), false; ; {
		over, err := look()
		switch {
		case over:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil && away:
			meter.note("The server is back.")
		case err != nil && (client.Refusal(err) != nil || time.Since(heard) > patience):
			return err
		case err != nil && !away:
			meter.note("The server does not answer. It loses nothing by a restart, so this waits for it.")
		}
		if away = err != nil; !away {
			heard = time.Now()
		}
		select {
		case <-ctx.Done():
		case <-time.After(pollEvery):
		}
	}
}

// watch follows the campaign to its end.
func (s *sending) watch(ctx context.Context) (campaign client.Campaign, err error) {
	meter, path, waitingFor := s.out.meter("messages"), "/campaigns/"+s.campaign, ""
	err = s.poll(ctx, meter, func() (bool, error) {
		latest, err := client.Call[client.Campaign](ctx, s.api, "GET "+path, nil)
		if err == nil && latest.State == "draft" { // The launch was lost on its way. A second one is harmless.
			latest, err = client.Call[client.Campaign](ctx, s.api, "POST "+path+"/launch", s.seen)
		}
		if err != nil {
			return false, err
		}
		if campaign = latest; campaign.State == "paused" {
			campaign.WaitingFor = campaign.State
		}
		if len(campaign.HeldUpBy) > 0 {
			campaign.WaitingFor = fmt.Sprintf("Waiting: the channel %s is failing (%s).", campaign.HeldUpBy[0].Name, campaign.HeldUpBy[0].FailureCode)
		}
		if campaign.WaitingFor != waitingFor {
			waitingFor = campaign.WaitingFor
			meter.note(cmp.Or(waits[waitingFor], waitingFor, "The wait is over."))
		}
		counts := campaign.Counts
		meter.show(counts["audience"]-counts["pending"]-counts["sending"], counts["audience"])
		return campaign.Ended(), nil
	})
	return campaign, err
}

func (s *sending) sayHowToFollow() {
	address := s.api.URL("/campaigns/" + s.campaign)
	s.out.heading("Campaign %s goes on without this command. Running it again would send a second one.", s.campaign)
	s.out.say("  Look at it:  %s %s", curl, address)
	s.out.say("  Cancel it:   %s -X POST %s/cancel", curl, address)
}

// sayOutcome returns an error if the campaign needs a person's attention. Those left out on purpose do not.
func (s *sending) sayOutcome(campaign client.Campaign) error {
	s.out.say("  Campaign %s is %s.", campaign.ID, campaign.State)
	for _, state := range messaging.StateNames {
		if count := campaign.Counts[state]; count > 0 {
			s.out.say("  %9d  %s", count, state)
		}
	}
	if len(campaign.Reasons) > 0 {
		s.out.say("  Why some were left out, or are in doubt:")
	}
	for _, reason := range slices.Sorted(maps.Keys(campaign.Reasons)) {
		s.out.say("  %9d  %s", campaign.Reasons[reason], reason)
	}
	if campaign.Sandbox {
		s.out.say("  This was a rehearsal: nothing reached a phone, and nothing is billed.")
	} else {
		s.out.say("  Billed: %s.", s.out.count(campaign.BilledParts, "part", "parts"))
	}
	switch counts := campaign.Counts; {
	case campaign.Error != nil:
		return fmt.Errorf("the launch failed: %w", campaign.Error)
	case campaign.State != "finished":
		return errors.New("the campaign was " + campaign.State)
	case counts["failed"]+counts["unknown"] > 0:
		return fmt.Errorf("%d failed and %d are unknown; to try only the failed again, POST %s",
			counts["failed"], counts["unknown"], s.api.URL("/campaigns/"+campaign.ID+"/resend"))
	case counts["accepted"]+counts["delivered"] == 0:
		return errors.New("the campaign reached nobody")
	}
	return nil
}
