package nacos

import (
	"context"
	"errors"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/infra/diagnostic"
)

// state is what a server of Nacos 3 says of itself. It is empty if a gateway hides that.
type state struct {
	Version string
	Mode    string `json:"startup_mode"`
}

func (s *session) readState(ctx context.Context) error {
	if s.statePath == "" {
		return nil
	}
	body, err := s.call(ctx, http.MethodGet, s.statePath, nil)
	if _, answered := errors.AsType[serverError](err); err != nil && !answered {
		return err
	}
	s.state, _ = unwrap[state](body)
	return nil
}

// mayLoseEphemeral is true of a cluster of 3.0 to 3.2.1, and of what may be one. Such a server does not pass a registration
// by v3 to the member that is responsible for it, so the others never list it. Persistent instances go by Raft instead.
func (s *session) mayLoseEphemeral() bool {
	return s.statePath != "" && s.state.Mode != "standalone" && (s.state.Version == "" || diagnostic.VersionBefore(s.state.Version, 3, 2, 2))
}

// Diagnose returns what the server in use would get wrong.
func (c *Client) Diagnose(ctx context.Context) (issues []diagnostic.Issue, err error) {
	err = c.do(ctx, func(_ context.Context, s *session) error {
		if s.mayLoseEphemeral() && s.state.Version != "" {
			issues = []diagnostic.Issue{{
				Cause:  "a cluster of Nacos " + s.state.Version + " loses ephemeral instances, so every node registers as a persistent one",
				Remedy: "Upgrade to Nacos 3.2.2 or later. Until then, nodes can register only while most of its members are up.", Warning: true,
			}}
		}
		return nil
	})
	return issues, err
}
