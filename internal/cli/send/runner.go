package send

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
	"github.com/hongyan-sms/hongyan/internal/cli/console"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
)

const maxNameLength = 200

// runner holds the state of one Run.
type runner struct {
	Options
	api     *client.Client
	out     *console.Console
	answers io.Reader

	// The IDs of what has been made so far.
	template, sandboxChannel, campaign string
	// confirmation is the preflight that the user agreed to, as the body of the launch request.
	confirmation client.Object
	// launched is set once the server may have taken the launch.
	launched bool
}

// Run sends one campaign. It returns the campaign as it was last seen, and an error unless it ended well.
func Run(cmd *cobra.Command, api *client.Client, options Options) (client.Campaign, error) {
	ctx := cmd.Context()
	r := &runner{Options: options, api: api, out: console.New(cmd), answers: cmd.InOrStdin()}
	if err := r.prepareAndLaunch(ctx); !r.launched {
		r.cleanUp(ctx)
		return client.Campaign{}, fmt.Errorf("nothing was sent: %w", InterruptedOr(ctx, err))
	}
	campaign, err := r.watch(ctx)
	if err != nil {
		r.printHowToFollow()
	} else {
		err = r.printOutcome(campaign)
	}
	return campaign, InterruptedOr(ctx, err)
}

// InterruptedOr replaces an error that followed Ctrl-C with one that says so.
func InterruptedOr(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return err
}

// prepareAndLaunch checks all that it can before the import, which is the slow step.
func (r *runner) prepareAndLaunch(ctx context.Context) error {
	file, err := os.Open(r.File)
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder", r.File)
	}
	merchant, err := client.Call[client.Merchant](ctx, r.api, "GET /merchant", nil)
	if err != nil {
		return err
	}
	route, err := r.chooseRoute(ctx)
	if err != nil {
		return err
	}
	r.template, err = r.api.Create(ctx, "/templates",
		client.Object{"name": r.name(), "kind": r.Kind, "signature": cmp.Or(r.Signature, merchant.Name), "body": r.Text})
	if err != nil {
		return err
	}
	imported, err := r.importFile(ctx, file, route.isSandbox() && !r.AlwaysImport)
	if err != nil {
		return err
	}
	if err := r.createDraft(ctx, imported, route); err != nil {
		return err
	}
	preflight, err := r.review(ctx, imported)
	if err != nil {
		return err
	}
	if err := r.confirm(ctx, fmt.Sprintf("Send to %s through %s", r.out.Count(preflight.Sending, "customer", "customers"), route)); err != nil {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	r.confirmation = client.Object{"revision": preflight.Revision, "prices": preflight.Prices, "sending": preflight.Sending, "parts": preflight.Parts}
	err = r.api.Do(ctx, "POST /campaigns/"+r.campaign+"/launch", r.confirmation)
	r.launched = client.Refusal(err) == nil // If the answer was lost, watch finds out.
	return err
}

// name is what the campaign and its template are listed under.
func (r *runner) name() string {
	if r.Title != "" {
		return r.Title
	}
	name := filepath.Base(r.File)
	if r.Rule != matchAll {
		name += " where " + r.Rule
	}
	letters := []rune(console.Printable(name))
	return string(letters[:min(len(letters), maxNameLength)])
}

func (r *runner) confirm(ctx context.Context, action string) error {
	if r.Confirmed {
		r.out.Heading("%s", action)
		return nil
	}
	r.out.Prompt("%s? [y/N] ", action)
	answer := console.ReadAnswer(ctx, r.answers)
	if answer == "" || !r.out.Terminal {
		r.out.Line("")
	}
	switch {
	case answer == "":
		return errors.New("there was no answer; --yes sends without asking")
	case !console.IsYes(answer):
		return errors.New("you declined")
	}
	return nil
}

// createDraft makes the campaign, and a sandbox channel if the route is empty.
func (r *runner) createDraft(ctx context.Context, imported client.Import, route route) (err error) {
	channels := xslices.Map(route, func(c client.Channel) string { return c.ID })
	if len(route) == 0 {
		if r.sandboxChannel, err = r.api.Create(ctx, "/channels", client.Object{"name": "Sandbox (sends nothing)", "kind": "sandbox"}); err != nil {
			return err
		}
		channels = []string{r.sandboxChannel}
	}
	r.campaign, err = r.api.Create(ctx, "/campaigns", client.Object{
		"name": r.name(), "template_id": r.template, "channel_ids": channels, "service_notice": r.ServiceNotice,
		"file": client.Object{"import_id": imported.ID, "rule": r.Rule},
	})
	return err
}

// cleanUp removes what was made for a campaign that was not launched, also after Ctrl-C.
func (r *runner) cleanUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	for _, made := range []struct{ kind, id string }{{"campaign", r.campaign}, {"template", r.template}, {"channel", r.sandboxChannel}} {
		if made.id == "" {
			continue
		}
		if err := r.api.Do(ctx, "DELETE /"+made.kind+"s/"+made.id, nil); err != nil {
			r.out.Line("The %s %s could not be removed: %s", made.kind, made.id, err)
		}
	}
}
