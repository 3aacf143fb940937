package send

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/cli/client"
)

const sandboxLabel = "the sandbox, which sends nothing"

// route is the channels that a campaign may use. An empty route stands for a sandbox channel that has yet to be made.
type route []client.Channel

// chooseRoute never falls back on a sandbox: someone who means to send must not believe that they have.
func (r *runner) chooseRoute(ctx context.Context) (route, error) {
	all, err := client.All[client.Channel](ctx, r.api, "/channels")
	if err != nil {
		return nil, err
	}
	usable := route(slices.DeleteFunc(all, func(c client.Channel) bool { return !c.Enabled }))
	if len(r.Channels) > 0 {
		return usable.named(r.Channels)
	}
	chosen := slices.DeleteFunc(usable, func(c client.Channel) bool { return c.Sandbox != r.Sandbox })
	if len(chosen) == 0 && !r.Sandbox {
		return nil, errors.New("the merchant has no real channel that is enabled; add one, or rehearse with --sandbox")
	}
	return chosen, nil
}

func (r route) named(names []string) (chosen route, err error) {
	for _, name := range names {
		matches := slices.DeleteFunc(slices.Clone(r), func(c client.Channel) bool { return c.ID != name && c.Name != name })
		switch {
		case len(matches) == 0:
			return nil, fmt.Errorf("--channel: no enabled channel is called %q; there are: %s", name, r.names())
		case len(matches) > 1:
			return nil, fmt.Errorf("--channel: %d channels are called %q; give an ID, such as %s", len(matches), name, matches[0].ID)
		case len(chosen) > 0 && chosen[0].Sandbox != matches[0].Sandbox:
			return nil, errors.New("--channel: a sandbox cannot stand beside a real channel")
		case !slices.Contains(chosen, matches[0]):
			chosen = append(chosen, matches[0])
		}
	}
	return chosen, nil
}

func (r route) names() string {
	if len(r) == 0 {
		return "none"
	}
	names := make([]string, len(r))
	for i, channel := range r {
		names[i] = channel.Name
	}
	return strings.Join(names, ", ")
}

func (r route) isSandbox() bool { return len(r) == 0 || r[0].Sandbox }

func (r route) String() string {
	if r.isSandbox() {
		return sandboxLabel
	}
	return r.names()
}
