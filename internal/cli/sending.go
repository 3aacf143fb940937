package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/hongyan-sms/hongyan/internal/client"
	"github.com/hongyan-sms/hongyan/internal/ident"
)

const longestName = 200

// sending carries out one order through the public API.
type sending struct {
	order
	api     *client.Client
	out     *console
	answers io.Reader

	// tag marks the customers of this file until the audience is in the ledger.
	tag string
	// The IDs of what has been made so far.
	template, segment, campaign string
	// launched is set once the server may have taken the launch.
	launched bool
}

func newSending(cmd *cobra.Command, api *client.Client, o order) *sending {
	return &sending{order: o, api: api, out: newConsole(cmd), answers: cmd.InOrStdin()}
}

// run returns the campaign as it was last seen, and an error unless it ended well.
func (s *sending) run(ctx context.Context) (client.Campaign, error) {
	if err := s.prepareAndLaunch(ctx); !s.launched {
		s.tidy(ctx, everything)
		return client.Campaign{}, fmt.Errorf("nothing was sent: %w", interruptedOr(ctx, err))
	}
	campaign, err := s.watch(ctx)
	if err != nil {
		s.sayHowToFollow()
	} else {
		err = s.sayOutcome(campaign)
	}
	if campaign.Ended() || !campaign.LaunchedAt.IsZero() { // Until then a crash has the server read the audience again.
		s.tidy(ctx, audienceOnly)
	}
	return campaign, interruptedOr(ctx, err)
}

func interruptedOr(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return err
}

// prepareAndLaunch checks all that it can before the import, which is the slow step.
func (s *sending) prepareAndLaunch(ctx context.Context) error {
	file, err := os.Open(s.file)
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder", s.file)
	}
	merchant, err := client.Call[client.Merchant](ctx, s.api, "GET /merchant", nil)
	if err != nil {
		return err
	}
	route, err := s.chooseRoute(ctx)
	if err != nil {
		return err
	}
	s.template, err = s.api.Create(ctx, "/templates",
		client.Object{"name": s.name(), "kind": s.kind, "signature": cmp.Or(s.signature, merchant.Name), "body": s.text})
	if err != nil {
		return err
	}
	s.tag = "send-" + ident.New().String()
	inFile, err := s.importFile(ctx, file)
	if err != nil {
		return err
	}
	rule, size, err := s.pickAudience(ctx, inFile)
	if err != nil {
		return err
	}
	if err := s.confirm(ctx, fmt.Sprintf("Send to %s through %s", s.out.count(size, "customer", "customers"), route)); err != nil {
		return err
	}
	return s.launch(ctx, rule, route)
}

// name is what the campaign and its template are listed under.
func (s *sending) name() string {
	if s.title != "" {
		return s.title
	}
	name := filepath.Base(s.file)
	if s.rule != everyone {
		name += " where " + s.rule
	}
	letters := []rune(printable(name))
	return string(letters[:min(len(letters), longestName)])
}

func (s *sending) confirm(ctx context.Context, action string) error {
	if s.confirmed {
		s.out.heading("%s", action)
		return nil
	}
	s.out.ask("%s? [y/N] ", action)
	answer := readAnswer(ctx, s.answers)
	if answer == "" || !s.out.terminal {
		s.out.say("")
	}
	switch {
	case answer == "":
		return errors.New("there was no answer; --yes sends without asking")
	case !isYes(answer):
		return errors.New("you declined; the customers stay imported")
	}
	return nil
}

func (s *sending) launch(ctx context.Context, rule string, route route) error {
	channels, err := route.channelIDs(ctx, s.api)
	if err != nil {
		return err
	}
	if s.segment, err = s.api.Create(ctx, "/segments", client.Object{"name": s.name(), "rule": rule}); err != nil {
		return err
	}
	s.campaign, err = s.api.Create(ctx, "/campaigns",
		client.Object{"name": s.name(), "template_id": s.template, "segment_ids": []string{s.segment}, "channel_ids": channels})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	err = s.api.Do(ctx, "POST /campaigns/"+s.campaign+"/launch", nil)
	s.launched = client.Refusal(err) == nil // If the answer was lost, watch finds out.
	return err
}
