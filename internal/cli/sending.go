package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/hongyan-sms/hongyan/internal/cli/client"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
)

const longestName = 200

// sending carries out one order through the public API.
type sending struct {
	order
	api     *client.Client
	out     *console
	answers io.Reader

	// The IDs of what has been made so far.
	template, sandboxChannel, campaign string
	// seen is what the launch was confirmed for.
	seen client.Object
	// launched is set once the server may have taken the launch.
	launched bool
}

func newSending(cmd *cobra.Command, api *client.Client, o order) *sending {
	return &sending{order: o, api: api, out: newConsole(cmd), answers: cmd.InOrStdin()}
}

// run returns the campaign as it was last seen, and an error unless it ended well.
func (s *sending) run(ctx context.Context) (client.Campaign, error) {
	if err := s.prepareAndLaunch(ctx); !s.launched {
		s.tidy(ctx)
		return client.Campaign{}, fmt.Errorf("nothing was sent: %w", interruptedOr(ctx, err))
	}
	campaign, err := s.watch(ctx)
	if err != nil {
		s.sayHowToFollow()
	} else {
		err = s.sayOutcome(campaign)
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
	imported, err := s.importFile(ctx, file, route.rehearses() && !s.importing)
	if err != nil {
		return err
	}
	if err := s.draft(ctx, imported, route); err != nil {
		return err
	}
	statement, err := s.review(ctx, imported)
	if err != nil {
		return err
	}
	if err := s.confirm(ctx, fmt.Sprintf("Send to %s through %s", s.out.count(statement.Sending, "customer", "customers"), route)); err != nil {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	s.seen = client.Object{"revision": statement.Revision, "prices": statement.Prices, "sending": statement.Sending, "parts": statement.Parts}
	err = s.api.Do(ctx, "POST /campaigns/"+s.campaign+"/launch", s.seen)
	s.launched = client.Refusal(err) == nil // If the answer was lost, watch finds out.
	return err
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
		return errors.New("you declined")
	}
	return nil
}

// draft makes the campaign, and the sandbox if that is what the route stands for.
func (s *sending) draft(ctx context.Context, imported client.Import, route route) (err error) {
	channels := xslices.Map(route, func(c client.Channel) string { return c.ID })
	if len(route) == 0 {
		if s.sandboxChannel, err = s.api.Create(ctx, "/channels", client.Object{"name": "Sandbox (sends nothing)", "kind": "sandbox"}); err != nil {
			return err
		}
		channels = []string{s.sandboxChannel}
	}
	s.campaign, err = s.api.Create(ctx, "/campaigns", client.Object{
		"name": s.name(), "template_id": s.template, "channel_ids": channels, "service_notice": s.serviceNotice,
		"file": client.Object{"import_id": imported.ID, "rule": s.rule},
	})
	return err
}

// tidy removes what was made for an order that is not sent, also after Ctrl-C.
func (s *sending) tidy(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	for _, made := range []struct{ kind, id string }{{"campaign", s.campaign}, {"template", s.template}, {"channel", s.sandboxChannel}} {
		if made.id == "" {
			continue
		}
		if err := s.api.Do(ctx, "DELETE /"+made.kind+"s/"+made.id, nil); err != nil {
			s.out.say("The %s %s could not be removed: %s", made.kind, made.id, err)
		}
	}
}
