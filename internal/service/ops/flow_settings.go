package ops

import (
	"context"
	"strconv"

	"github.com/hongyan-sms/hongyan/internal/service/ops/flow"
)

const flowProfile = "flow_profile"

// flowDefinitions makes each limit of each profile a setting of its own, such as normal.codes_per_day, so that two
// people who change different limits at once undo nothing of each other's.
func flowDefinitions() []definition {
	defaults := flow.Defaults()
	all := []definition{{
		flowProfile, string(defaults.Profile), "the limits that are in force: normal or promotion",
		func(text string, s *Settings) error {
			profile := flow.Profile(text)
			if profile != flow.Normal && profile != flow.Promotion {
				return errChoice.New(text, flow.Normal+", "+flow.Promotion)
			}
			s.Flow.Profile = profile
			return nil
		},
	}}
	for _, profile := range []flow.Profile{flow.Normal, flow.Promotion} {
		for l := range flow.Count {
			all = append(all, definition{
				limitSetting(profile, l.Name()), strconv.Itoa(defaults.Of(profile)[l]), l.Meaning(),
				func(text string, s *Settings) error {
					limit, err := strconv.Atoi(text)
					if err != nil || limit < 1 || limit > flow.MaxLimit {
						return errWhole.New(text, 1, flow.MaxLimit)
					}
					s.Flow.Of(profile)[l] = limit
					return nil
				},
			})
		}
	}
	return all
}

func limitSetting(profile flow.Profile, name string) string { return string(profile) + "." + name }

// ChangeFlow switches to a profile, unless that is empty, and sets limits by name. It does all of that or nothing.
func (s *Service) ChangeFlow(ctx context.Context, by string, inForce flow.Profile, limits map[flow.Profile]map[string]int) error {
	values := map[string]string{}
	if inForce != "" {
		values[flowProfile] = string(inForce)
	}
	for profile, named := range limits {
		for name, limit := range named {
			values[limitSetting(profile, name)] = strconv.Itoa(limit)
		}
	}
	return s.Change(ctx, by, values)
}
