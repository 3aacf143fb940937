package channel

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const receiversInterval = 250 * time.Millisecond

// runningReceiver is a connection or a pulling loop that this node runs for a channel.
type runningReceiver struct {
	sender  provider.Sender
	timeout time.Duration
	stop    context.CancelFunc
}

// RunReceivers runs the connection or the pulling loop of each channel that has one, until ctx ends. It restarts a
// receiver whose channel's configuration has changed.
func (s *Service) RunReceivers(ctx context.Context, log *slog.Logger, inboxOf func(store.Channel) provider.Inbox) {
	var group sync.WaitGroup
	defer group.Wait()
	running := map[ident.ID]runningReceiver{}
	loop.Run(ctx, log, "links", receiversInterval, s.edited, func(step context.Context) (bool, error) {
		wanted, err := store.LinkedChannels(step, s.ledger.DB)
		if err != nil {
			return false, err
		}
		kept := map[ident.ID]runningReceiver{}
		for _, c := range s.withoutSuperseded(wanted) {
			sender, _ := s.Sender(c)
			receiver, isReceiver := sender.(provider.Receiver)
			if isReceiver && running[c.ID].sender == sender {
				kept[c.ID] = running[c.ID]
				delete(running, c.ID)
			} else if isReceiver {
				connected, stop := context.WithCancel(ctx) //nolint:gosec // It is called below, once the receiver is not wanted.
				kept[c.ID] = runningReceiver{sender: sender, timeout: c.Timeout(), stop: stop}
				group.Go(func() { receiver.Run(connected, inboxOf(c)) })
			}
		}
		for id, old := range running {
			s.evict(id, old.sender)
			time.AfterFunc(old.timeout, old.stop) // Its calls in flight may end first.
		}
		running = kept
		s.updateLoginFaults(running)
		return false, nil
	})
}

func (s *Service) updateLoginFaults(running map[ident.ID]runningReceiver) {
	before := s.LoginFaults()
	down := map[ident.ID]store.Health{}
	for id, receiver := range running {
		if connection, ok := receiver.sender.(provider.Connection); ok {
			if code := connection.FailureCode(); code != "" {
				down[id] = store.Health{FailingSince: cmp.Or(before[id].FailingSince, s.ledger.Now()), FailureCode: code}
			}
		}
	}
	s.loginFaults.Store(&down)
}

// LoginFaults returns the channels that this node cannot log in to, each with the start and the code of its fault.
func (s *Service) LoginFaults() map[ident.ID]store.Health {
	if down := s.loginFaults.Load(); down != nil {
		return *down
	}
	return nil
}

// withoutSuperseded leaves out a disabled channel if its owner has an enabled or newer channel with the same login. The
// disabled channel could otherwise hold the account's only connection, or receive the other's receipts.
func (s *Service) withoutSuperseded(channels []store.Channel) []store.Channel {
	type login struct {
		owner             ident.Merchant
		kind, destination string
	}
	logins, holders := map[ident.ID]login{}, map[login]store.Channel{}
	for _, c := range channels {
		sender, err := s.Sender(c)
		if err != nil || !c.Linked {
			continue
		}
		key := login{c.Merchant, c.Kind, sender.Describe().Destination}
		if holder, held := holders[key]; !held || c.Enabled || !holder.Enabled && c.ID > holder.ID {
			holders[key] = c
		}
		logins[c.ID] = key
	}
	return slices.DeleteFunc(channels, func(c store.Channel) bool {
		key, logsIn := logins[c.ID]
		return logsIn && !c.Enabled && holders[key].ID != c.ID
	})
}
