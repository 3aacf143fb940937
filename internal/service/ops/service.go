// Package ops is the service for those who run the platform. It keeps the live settings: a bad value is refused, and a
// good one is in force within a second.
package ops

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/keyring"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

// Schema is the service's tables.
var Schema = store.Schema

const refreshInterval = 500 * time.Millisecond

// Service keeps the live settings. The other parts of the ops service are listed in Components.
type Service struct {
	db      *db.DB
	keys    *keyring.Keyring
	current atomic.Pointer[Settings]
	values  atomic.Pointer[Values]
	// refreshMutex keeps a slow read from putting back what a change has just replaced.
	refreshMutex sync.Mutex
	// origin is nil unless Nacos manages the settings.
	origin func() SettingsOrigin
}

// Open returns the service, with the stored settings in force.
func Open(ctx context.Context, database *db.DB, secret []byte) (*Service, error) {
	keys, err := keyring.Open(ctx, database, Schema.Service, secret)
	if err != nil {
		return nil, err
	}
	s := &Service{db: database, keys: keys}
	if err := s.sealPlainSecrets(ctx); err != nil {
		return nil, err
	}
	if _, err := s.refresh(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

// Settings returns what is in force.
func (s *Service) Settings() Settings { return *s.current.Load() }

// Level makes the service a slog.Leveler.
func (s *Service) Level() slog.Level { return s.current.Load().LogLevel }

// Run applies changes to the stored settings until ctx ends.
func (s *Service) Run(ctx context.Context, log *slog.Logger) {
	seen := int64(-1)
	loop.Run(ctx, log, "settings", refreshInterval, nil, func(ctx context.Context) (bool, error) {
		checksum, err := store.SettingsChecksum(ctx, s.db)
		if err != nil || checksum == seen {
			return false, err
		}
		current, err := s.refresh(ctx)
		if err != nil {
			return false, err
		}
		for name, why := range current.ignored {
			log.WarnContext(ctx, "a stored setting is ignored, and the last good value stays", "name", name, "why", why)
		}
		seen = checksum
		return false, nil
	})
}

func (s *Service) refresh(ctx context.Context) (state, error) {
	s.refreshMutex.Lock()
	defer s.refreshMutex.Unlock()
	changes, err := store.SettingChanges(ctx, s.db)
	if err != nil {
		return state{}, err
	}
	current := replay(s.unseal(changes))
	next := Settings{}
	values := Values{}
	for _, d := range definitions {
		if current.value(d) != d.defaultValue && !isSecret(d.name) { // No other service needs a secret.
			values[d.name] = current.value(d)
		}
		if err := d.parse(current.value(d), &next); err != nil {
			return state{}, err
		}
	}
	s.current.Store(&next)
	s.values.Store(&values)
	return current, nil
}

// LiveSettings is every setting, as an operator sees it.
type LiveSettings struct {
	Version int64           `json:"version" doc:"0 until the first change."`
	Items   []LiveSetting   `json:"items" nullable:"false"`
	Nacos   *SettingsOrigin `json:"nacos,omitempty" doc:"Present if they are managed there, and cannot be changed here."`
}

// LiveSetting describes one setting.
type LiveSetting struct {
	Name    string `json:"name"`
	Value   string `json:"value" doc:"What is in force. That of a secret is hidden."`
	Default string `json:"default"`
	Meaning string `json:"meaning"`
	Secret  bool   `json:"secret"`
	Ignored string `json:"ignored,omitempty" doc:"Why the newest stored value is not in force."`
}

// List returns every setting.
func (s *Service) List(ctx context.Context) (LiveSettings, error) {
	current, err := s.refresh(ctx)
	list := LiveSettings{Version: current.version}
	if s.origin != nil {
		list.Nacos = new(s.origin())
	}
	for _, d := range definitions {
		list.Items = append(list.Items, LiveSetting{
			Name: d.name, Value: Redact(d.name, current.value(d)), Default: d.defaultValue, Meaning: d.meaning,
			Secret: isSecret(d.name), Ignored: current.ignored[d.name],
		})
	}
	return list, err
}
