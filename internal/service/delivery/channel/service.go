// Package channel manages the channels to providers: each merchant's own, and the platform's, which are granted to
// merchants. A channel's configuration is stored encrypted, and its secrets are never shown.
package channel

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/coalesce"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	defaultMaxInFlight = 16
	defaultTimeout     = 10 * time.Second
	maxChannels        = 50
	// The kind of channel that takes events.
	eventKind = "webhook"
)

// Platform is the owner of the channels that merchants share.
const Platform = store.Platform

var (
	errNotFound    = route.ErrNoSuchChannel
	errKind        = problem.Define(problem.Invalid, "unknown_kind", "%q is not a kind of channel; there are %s", "没有 %q 这种通道，可用的有：%s")
	errTooMany     = problem.Define(problem.Conflict, "too_many_channels", "a merchant may have at most %d channels", "每个商户最多 %d 个通道")
	errSecretAgain = problem.Define(problem.Invalid, "secret_needed", "give this again, since the channel's host changes", "更换服务器地址时，须重新填写此项")
	errNotOwn      = problem.Define(problem.Conflict, "platform_channel", "only the administrator manages the platform's channels", "平台通道只能由管理员管理")
)

// Service manages channels.
type Service struct {
	// WithNacos keeps the API from changing the secrets that SetSecrets has set. It is set before the service is used.
	WithNacos bool

	ledger    *ledger.Ledger
	kinds     []provider.Kind
	publicURL string
	edited    loop.Signal
	// listeners shares the read of a channel between the callbacks that come together.
	listeners coalesce.Reads[store.Channel]

	mutex   sync.Mutex
	senders map[ident.ID]*cachedSender
	// loginFaults holds this node's connections that are down.
	loginFaults atomic.Pointer[map[ident.ID]store.Health]
}

// New returns the service. Callback URLs start with publicURL.
func New(ledger *ledger.Ledger, kinds []provider.Kind, publicURL string) *Service {
	return &Service{ledger: ledger, kinds: kinds, publicURL: publicURL, edited: loop.NewSignal(), senders: map[ident.ID]*cachedSender{}}
}

// Kind is one sort of channel.
type Kind = provider.Kind

// Kinds returns the available kinds of channel.
func (s *Service) Kinds() []provider.Kind { return s.kinds }

// Create adds a channel. Numbers with no country code, as in its replies, are taken to be from region.
func (s *Service) Create(ctx context.Context, merchant ident.Merchant, region string, in NewChannel) (Channel, error) {
	kind, err := s.kind(in.Kind)
	if err != nil {
		return Channel{}, err
	}
	created := store.Channel{
		ID: ident.New(), Merchant: merchant, Name: in.Name, Kind: in.Kind, Staff: kind.Staff, Address: kind.Address, Region: region,
		Currency: strings.ToUpper(cmp.Or(in.Currency, "CNY")), Enabled: true,
		MaxInFlight: defaultMaxInFlight, TimeoutMS: defaultTimeout.Milliseconds(), CreatedAt: s.ledger.Now(),
	}
	sender, err := s.configure(&created, in.Config)
	if err := errors.Join(in.apply(&created), err, money.CheckCurrency(created.Currency)); err != nil {
		return Channel{}, err
	}
	_, created.Templated = sender.(provider.Templater)
	created.Linked = holdsConnection(sender)
	err = s.write(ctx, merchant, func(tx *ledger.Tx) error {
		existing, err := store.Channels(ctx, tx.SQL, merchant)
		if err != nil {
			return err
		}
		if len(existing) >= maxChannels {
			return errTooMany.New(maxChannels)
		}
		if err := s.claimSources(ctx, tx, created); err != nil {
			return err
		}
		return store.SaveChannel(ctx, tx.SQL, created)
	})
	if err != nil {
		return Channel{}, err
	}
	return s.presentOne(ctx, merchant, created)
}

// Change edits a channel. The edit applies from the next claim on, on every node.
func (s *Service) Change(ctx context.Context, merchant ident.Merchant, id ident.ID, change ChannelChange) (Channel, error) {
	return s.edit(ctx, merchant, id, func(c *store.Channel) error {
		c.Name = cmp.Or(change.Name, c.Name)
		if err := change.apply(c); err != nil || change.Config == nil {
			return err
		}
		if err := s.refuseManagedSecrets(*c, change.Config); err != nil {
			return err
		}
		return s.reconfigure(c, change.Config)
	})
}

// reconfigure applies a change of configuration. A new host needs the secrets again, and a new destination resets what
// is known about the channel's callbacks.
func (s *Service) reconfigure(c *store.Channel, given map[string]any) error {
	before, beforeErr := s.open(*c)
	after, err := s.configure(c, given)
	if err != nil {
		return err
	}
	if beforeErr == nil && hostsOf(before) != hostsOf(after) {
		if err := s.requireSecrets(*c, given); err != nil {
			return err
		}
	}
	if beforeErr == nil && namesAnotherHost(given, before.Describe().Host) {
		if err := s.requireHeaders(*c, given); err != nil {
			return err
		}
	}
	if beforeErr != nil || before.Describe().Destination != after.Describe().Destination {
		c.RetargetedAt = s.ledger.Now()
		c.CallbackSeen, c.ReplySeen = false, false
	}
	return nil
}

// Delete stops a channel from sending, and ends its connection. The channel still takes callbacks and makes lookups for
// what it sent, and keeps pulling while replies to its marketing are expected.
func (s *Service) Delete(ctx context.Context, merchant ident.Merchant, id ident.ID) (Channel, error) {
	return s.edit(ctx, merchant, id, func(c *store.Channel) error {
		c.Enabled, c.Deleted = false, true
		return nil
	})
}

func (s *Service) edit(ctx context.Context, merchant ident.Merchant, id ident.ID, change func(*store.Channel) error) (Channel, error) {
	var c store.Channel
	err := s.write(ctx, merchant, func(tx *ledger.Tx) (err error) {
		c, err = Own(ctx, tx.SQL, merchant, id)
		if err != nil {
			return err
		}
		config := c.SealedConfig
		if err := change(&c); err != nil {
			return err
		}
		if !bytes.Equal(config, c.SealedConfig) {
			if err := s.claimSources(ctx, tx, c); err != nil {
				return err
			}
		}
		c.Revision++
		c.Health = store.Health{}
		if err := store.SaveChannel(ctx, tx.SQL, c); err != nil || !c.Deleted {
			return err
		}
		return endPullsOfDeleted(ctx, tx)
	})
	if err != nil {
		return Channel{}, err
	}
	return s.presentOne(ctx, merchant, c)
}

// write changes a merchant's channels, and rebuilds the merchant's event subscribers in the same transaction.
func (s *Service) write(ctx context.Context, merchant ident.Merchant, change func(*ledger.Tx) error) error {
	defer s.edited.Notify()
	return s.ledger.Write(ctx, merchant, func(tx *ledger.Tx) error {
		if err := change(tx); err != nil {
			return err
		}
		channels, err := store.Channels(ctx, tx.SQL, merchant)
		if err != nil {
			return fmt.Errorf("list channels: %w", err)
		}
		account := tx.Account(merchant)
		account.Subscribers = map[messaging.Event][]ident.ID{}
		for _, c := range slices.DeleteFunc(channels, func(c store.Channel) bool { return !c.Enabled }) {
			for _, event := range c.Events {
				account.Subscribers[event] = append(account.Subscribers[event], c.ID)
			}
		}
		return store.SaveSettings(ctx, tx.SQL, account)
	})
}

// Usable returns a channel that is the merchant's own, or granted to it.
func Usable(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (store.Channel, error) {
	all, err := store.Channels(ctx, q, merchant)
	if at := slices.IndexFunc(all, func(c store.Channel) bool { return c.ID == id }); at >= 0 {
		return all[at], err
	}
	return store.Channel{}, cmp.Or[error](err, errNotFound.New())
}

// Own returns a channel that the merchant manages.
func Own(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (store.Channel, error) {
	c, err := Usable(ctx, q, merchant, id)
	if err == nil && c.Merchant != merchant {
		return store.Channel{}, errNotOwn.New()
	}
	return c, err
}

// Get returns one channel.
func (s *Service) Get(ctx context.Context, merchant ident.Merchant, id ident.ID) (Channel, error) {
	c, err := Usable(ctx, s.ledger.DB, merchant, id)
	if err != nil {
		return Channel{}, err
	}
	return s.presentOne(ctx, merchant, c)
}

// List returns channels, oldest first.
func (s *Service) List(ctx context.Context, merchant ident.Merchant, request page.Request) (page.Of[Channel], error) {
	after, err := page.After(request, ident.ID(0))
	if err != nil {
		return page.Of[Channel]{}, err
	}
	all, err := store.Channels(ctx, s.ledger.DB, merchant)
	if err != nil {
		return page.Of[Channel]{}, err
	}
	shown, err := s.presentAll(ctx, merchant, slices.DeleteFunc(all, func(c store.Channel) bool { return c.ID <= after })...)
	return page.Cut(request, shown, func(c Channel) ident.ID { return c.ID }), err
}
