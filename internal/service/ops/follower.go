package ops

import (
	"context"
	"log/slog"
	"maps"
	"sync/atomic"

	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

// Values is the settings that differ from their defaults, as text, which every release can read.
type Values map[string]string

// Values returns what is in force.
func (s *Service) Values(context.Context) (Values, error) { return *s.values.Load(), nil }

// Settings parses the values. It ignores a value that is invalid in this release.
func (v Values) Settings() (settings Settings) {
	current := replay(nil)
	for name, value := range v {
		current.apply(store.SettingChange{Name: name, Value: value})
	}
	for _, d := range definitions {
		_ = d.parse(current.value(d), &settings) // apply has validated the value.
	}
	return settings
}

// Follower holds the current settings on a node that does not host this service. They are the defaults until its first
// fetch.
type Follower struct {
	fetch   func(context.Context) (Values, error)
	current atomic.Pointer[Settings]
}

// Follow returns a Follower that gets its values from fetch.
func Follow(fetch func(context.Context) (Values, error)) *Follower {
	f := &Follower{fetch: fetch}
	f.current.Store(new(Values{}.Settings()))
	return f
}

// Settings returns what is in force.
func (f *Follower) Settings() Settings { return *f.current.Load() }

// Level makes the follower a slog.Leveler.
func (f *Follower) Level() slog.Level { return f.current.Load().LogLevel }

// Run follows changes until ctx ends.
func (f *Follower) Run(ctx context.Context, log *slog.Logger) {
	var last Values
	loop.Watch(ctx, log, "settings", refreshInterval, func(ctx context.Context) error {
		values, err := f.fetch(ctx)
		if err != nil {
			return err
		}
		if !maps.Equal(values, last) {
			last = values
			f.current.Store(new(values.Settings()))
		}
		return nil
	})
}
