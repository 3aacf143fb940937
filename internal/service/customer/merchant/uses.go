package merchant

import (
	"context"
	"log/slog"
	"maps"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

const (
	saveUsesInterval = 10 * time.Second
	lastSaveTimeout  = 2 * time.Second
)

// uses buffers the time of each key's last use until it is saved, so that no request waits for a commit.
type uses struct {
	sync.Mutex
	unsaved map[ident.ID]time.Time
}

func (s *Service) recordUse(key ident.ID) {
	s.uses.Lock()
	defer s.uses.Unlock()
	s.uses.unsaved[key] = s.clock().UTC().Truncate(time.Millisecond)
}

func (s *Service) unsavedUses() map[ident.ID]time.Time {
	s.uses.Lock()
	defer s.uses.Unlock()
	return maps.Clone(s.uses.unsaved)
}

func (s *Service) saveUses(ctx context.Context) error {
	saved := s.unsavedUses()
	if len(saved) == 0 {
		return nil
	}
	if err := store.SaveKeyUses(ctx, s.db, saved); err != nil {
		return err
	}
	s.uses.Lock()
	defer s.uses.Unlock()
	maps.DeleteFunc(s.uses.unsaved, func(key ident.ID, at time.Time) bool { return at.Equal(saved[key]) })
	return nil
}

// withUses brings keys up to date with the uses in unsaved.
func withUses(keys []APIKey, unsaved map[ident.ID]time.Time) []APIKey {
	for i, k := range keys {
		if at := unsaved[k.ID]; at.After(k.LastUsedAt) {
			keys[i].LastUsedAt = at
		}
	}
	return keys
}

// Run stores when keys were last used, until ctx ends.
func (s *Service) Run(ctx context.Context, log *slog.Logger) {
	loop.Run(ctx, log, "uses of keys", saveUsesInterval, nil, func(ctx context.Context) (bool, error) { return false, s.saveUses(ctx) })
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastSaveTimeout)
	defer cancel()
	if err := s.saveUses(last); err != nil {
		log.WarnContext(last, "the latest uses of keys were not stored", "error", err)
	}
}
