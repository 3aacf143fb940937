package binding

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const launchSyncTimeout = 2 * time.Second

// SyncForLaunch asks the providers about the bindings that a campaign would use. It waits only briefly and ignores
// their errors, and the launch then uses what is stored. A late answer is still stored, and applies from the next call
// on.
func (s *Service) SyncForLaunch(ctx context.Context, merchant ident.Merchant, terms messaging.SendOptions) error {
	bindings, err := store.Bindings(ctx, s.ledger.DB, merchant, terms.Version)
	if err != nil || !slices.ContainsFunc(bindings, func(b store.Binding) bool { return b.Code != "" }) {
		return err
	}
	version, err := store.GetVersion(ctx, s.ledger.DB, merchant, terms.Version)
	if err != nil {
		return fmt.Errorf("read the template's version: %w", err)
	}
	channels, err := store.Channels(ctx, s.ledger.DB, merchant)
	if err != nil {
		return fmt.Errorf("list channels: %w", err)
	}
	var syncs []<-chan struct{}
	for _, c := range channels {
		bound := store.BindingDetail{Binding: bindingOn(c.ID, bindings), Of: version}
		if bound.Code == "" || !c.Enabled || len(terms.Channels) > 0 && !slices.Contains(terms.Channels, c.ID) {
			continue
		}
		syncs = append(syncs, s.launches.start(ctx, bound.ID, func(ctx context.Context) {
			if _, err := s.sync(ctx, c, []store.BindingDetail{bound}, false); err != nil && ctx.Err() == nil {
				s.log.ErrorContext(ctx, "syncing for a launch failed", "channel", c.ID, "error", err)
			}
		}))
	}
	waiting, cancel := context.WithTimeout(ctx, launchSyncTimeout)
	defer cancel()
	for _, ended := range syncs {
		select {
		case <-ended:
		case <-waiting.Done():
		}
	}
	return nil
}

// taskGroup runs work that may outlive its request, but not the service.
type taskGroup struct {
	mutex   sync.Mutex
	tasks   map[ident.ID]task
	all     sync.WaitGroup
	stopped bool
}

// start runs work, unless a task with the same key is running. It returns a channel that is closed when the task ends.
func (d *taskGroup) start(ctx context.Context, key ident.ID, work func(context.Context)) <-chan struct{} {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if t, ok := d.tasks[key]; ok {
		return t.ended
	}
	ended := make(chan struct{})
	if d.stopped {
		close(ended)
		return ended
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	d.tasks[key] = task{cancel, ended}
	d.all.Go(func() {
		defer close(ended)
		defer cancel()
		work(ctx)
		d.mutex.Lock()
		defer d.mutex.Unlock()
		delete(d.tasks, key)
	})
	return ended
}

func (d *taskGroup) stop() {
	d.mutex.Lock()
	d.stopped = true
	for _, t := range d.tasks {
		t.cancel()
	}
	d.mutex.Unlock()
	d.all.Wait()
}

type task struct {
	cancel context.CancelFunc
	ended  chan struct{}
}
