// Package channel keeps a merchant's ways to send. A channel's configuration is stored encrypted and is never shown.
package channel

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/delivery/books"
	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/page"
	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

const (
	defaultMaxInFlight = 16
	defaultTimeout     = 10 * time.Second
	mostChannels       = 50
	longestRetryDelay  = 24 * time.Hour
	slowestRate        = 0.001
)

var (
	errNotFound = problem.Define(problem.NotFound, "channel_not_found", "there is no such channel", "通道不存在")
	errKind     = problem.Define(problem.Invalid, "unknown_kind", "%q is not a kind of channel; there are %s", "没有 %q 这种通道，可用的有：%s")
	errTooMany  = problem.Define(problem.Conflict, "too_many_channels", "a merchant may have at most %d channels", "每个商户最多 %d 个通道")
	errDelay    = problem.Define(problem.Invalid, "invalid_field", "each delay must be from 0 to %d", "每个间隔须在 0 至 %d 之间")
	errRate     = problem.Define(problem.Invalid, "invalid_field", "give 0 for no limit, or at least %v", "不限速请填 0，否则不得小于 %v")
)

// Service keeps channels.
type Service struct {
	keeper    *books.Keeper
	kinds     map[string]provider.Kind
	publicURL string
	senders   sync.Map
}

// New returns the service. Callback URLs start with publicURL.
func New(keeper *books.Keeper, kinds []provider.Kind, publicURL string) *Service {
	s := &Service{keeper: keeper, kinds: map[string]provider.Kind{}, publicURL: publicURL}
	for _, kind := range kinds {
		s.kinds[kind.Name] = kind
	}
	return s
}

// Create adds a channel. Replies from numbers with no country code are taken to be from region.
func (s *Service) Create(ctx context.Context, merchant ident.Merchant, region string, in NewChannel) (Channel, error) {
	if _, known := s.kinds[in.Kind]; !known {
		return Channel{}, errKind.New(in.Kind, strings.Join(slices.Sorted(maps.Keys(s.kinds)), ", ")).At("kind")
	}
	fresh := store.Channel{
		ID: ident.New(), Merchant: merchant, Name: in.Name, Kind: in.Kind, Region: region, Enabled: true,
		MaxInFlight: defaultMaxInFlight, TimeoutMS: defaultTimeout.Milliseconds(), CreatedAt: s.keeper.Now(),
	}
	_, err := s.configure(&fresh, in.Config)
	if err := errors.Join(in.apply(&fresh), err); err != nil {
		return Channel{}, err
	}
	err = s.keeper.Write(ctx, merchant, func(b *books.Books) error {
		existing, err := store.Channels(ctx, b.Tx, merchant)
		if err != nil {
			return err
		}
		if len(existing) >= mostChannels {
			return errTooMany.New(mostChannels)
		}
		return store.SaveChannel(ctx, b.Tx, fresh)
	})
	if err != nil {
		return Channel{}, err
	}
	return s.present(fresh), nil
}

// Change applies to the next call that is marked, on every node.
func (s *Service) Change(ctx context.Context, merchant ident.Merchant, id ident.ID, change ChannelChange) (Channel, error) {
	return s.edit(ctx, merchant, id, func(c *store.Channel) error {
		if change.Name != "" {
			c.Name = change.Name
		}
		if err := change.apply(c); err != nil || change.Config == nil {
			return err
		}
		before, beforeErr := s.open(*c)
		after, err := s.configure(c, change.Config)
		if err == nil && (beforeErr != nil || before.Describe().Destination != after.Describe().Destination) {
			c.RetargetedAt = s.keeper.Now()
		}
		return err
	})
}

// Delete stops a channel from sending. It still takes the receipts and makes the lookups of what it sent.
func (s *Service) Delete(ctx context.Context, merchant ident.Merchant, id ident.ID) (Channel, error) {
	return s.edit(ctx, merchant, id, func(c *store.Channel) error {
		c.Enabled, c.Deleted = false, true
		return nil
	})
}

func (s *Service) edit(ctx context.Context, merchant ident.Merchant, id ident.ID, change func(*store.Channel) error) (Channel, error) {
	var c store.Channel
	err := s.keeper.Write(ctx, merchant, func(b *books.Books) (err error) {
		if c, err = find(ctx, b.Tx, merchant, id); err != nil {
			return err
		}
		if err := change(&c); err != nil {
			return err
		}
		c.Revision++
		return store.SaveChannel(ctx, b.Tx, c)
	})
	if err != nil {
		return Channel{}, err
	}
	return s.present(c), nil
}

// configure lays keys over a channel's configuration, checks the result and seals it. A null removes its key.
func (s *Service) configure(c *store.Channel, keys map[string]any) (provider.Sender, error) {
	config := map[string]any{}
	if c.SealedConfig != nil {
		plain, err := s.keeper.Keys.Unseal(c.ID.String(), c.SealedConfig)
		if err := errors.Join(err, json.Unmarshal(plain, &config)); err != nil {
			return nil, err
		}
	}
	maps.Copy(config, keys)
	maps.DeleteFunc(config, func(_ string, value any) bool { return value == nil })
	plain, err := json.Marshal(config)
	if err != nil {
		return nil, err
	}
	c.SealedConfig = s.keeper.Keys.Seal(c.ID.String(), plain)
	return s.open(*c)
}

// Get returns one channel.
func (s *Service) Get(ctx context.Context, merchant ident.Merchant, id ident.ID) (Channel, error) {
	c, err := find(ctx, s.keeper.DB, merchant, id)
	if err != nil {
		return Channel{}, err
	}
	return s.present(c), nil
}

func find(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (store.Channel, error) {
	c, err := store.GetChannel(ctx, q, merchant, id)
	if c.Deleted {
		err = db.ErrNoRows
	}
	return c, db.OrElse(err, errNotFound.New())
}

// List returns channels, oldest first.
func (s *Service) List(ctx context.Context, merchant ident.Merchant, request page.Request) (page.Of[Channel], error) {
	after, err := page.After(request, ident.ID(0))
	if err != nil {
		return page.Of[Channel]{}, err
	}
	all, err := store.Channels(ctx, s.keeper.DB, merchant)
	all = slices.DeleteFunc(all, func(c store.Channel) bool { return c.ID <= after })
	return page.Map(page.Cut(request, all, func(c store.Channel) ident.ID { return c.ID }), s.present), err
}
