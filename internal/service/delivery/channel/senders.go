package channel

import (
	"bytes"
	"context"
	"crypto/hmac"
	"encoding/hex"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// cachedSender is a channel's adapter. The adapter and its connection survive any edit that leaves the configuration
// alone.
type cachedSender struct {
	revision int64
	config   []byte
	sender   provider.Sender
	err      error
}

// Sender returns a channel's adapter, which has the configuration of c or a later one.
func (s *Service) Sender(c store.Channel) (provider.Sender, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	known := s.senders[c.ID]
	if known == nil || c.Revision > known.revision && !bytes.Equal(c.SealedConfig, known.config) {
		known = &cachedSender{config: c.SealedConfig}
		known.sender, known.err = s.open(c)
		s.senders[c.ID] = known
	}
	known.revision = max(known.revision, c.Revision)
	return known.sender, known.err
}

// evict removes an adapter from the cache, unless it has already been replaced, so that the next use opens a new one.
func (s *Service) evict(id ident.ID, sender provider.Sender) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if known := s.senders[id]; known != nil && known.sender == sender {
		delete(s.senders, id)
	}
}

func (s *Service) open(c store.Channel) (provider.Sender, error) {
	kind, err := s.kind(c.Kind)
	if err != nil {
		return nil, err
	}
	config, err := s.ledger.Keys.Unseal(c.ID.String(), c.SealedConfig)
	if err != nil {
		return nil, err
	}
	return kind.Open(provider.Setup{Config: config, CallbackURL: s.CallbackURL(c.ID)})
}

func (s *Service) kind(name string) (provider.Kind, error) {
	if at := slices.IndexFunc(s.kinds, func(k provider.Kind) bool { return k.Name == name }); at >= 0 {
		return s.kinds[at], nil
	}
	names := xslices.Map(s.kinds, func(k provider.Kind) string { return k.Name })
	return provider.Kind{}, errKind.New(name, strings.Join(names, ", ")).At("kind")
}

func (s *Service) configOf(c store.Channel) (map[string]any, error) {
	config := map[string]any{}
	if c.SealedConfig == nil {
		return config, nil
	}
	plain, err := s.ledger.Keys.Unseal(c.ID.String(), c.SealedConfig)
	return config, errors.Join(err, json.Unmarshal(plain, &config))
}

// configure merges keys into a channel's configuration, seals the result and validates it. A null removes its key.
func (s *Service) configure(c *store.Channel, keys map[string]any) (provider.Sender, error) {
	config, err := s.configOf(*c)
	if err != nil {
		return nil, err
	}
	before := maps.Clone(config)
	maps.Copy(config, keys)
	maps.DeleteFunc(config, func(_ string, value any) bool { return value == nil })
	plain, err := json.Marshal(config)
	if err != nil {
		return nil, err
	}
	if c.SealedConfig == nil || !reflect.DeepEqual(before, config) {
		c.SealedConfig = s.ledger.Keys.Seal(c.ID.String(), plain)
	}
	return s.open(*c)
}

// CallbackURL is where a channel's provider posts.
func (s *Service) CallbackURL(id ident.ID) string { return s.CallbackURLWith(id, s.callbackSecret(id)) }

// CallbackURLWith is CallbackURL for a caller who has the secret already.
func (s *Service) CallbackURLWith(id ident.ID, secret string) string {
	return s.publicURL + "/api/v1/callbacks/" + id.String() + "/" + secret
}

func (s *Service) callbackSecret(id ident.ID) string {
	return hex.EncodeToString(s.ledger.Keys.Digest("callback", id.String())[:20])
}

// Listener returns the channel that a callback URL names, if its secret is right.
func (s *Service) Listener(ctx context.Context, id ident.ID, secret string) (store.Channel, provider.CallbackReader, error) {
	if !hmac.Equal([]byte(secret), []byte(s.callbackSecret(id))) {
		return store.Channel{}, nil, errNotFound.New()
	}
	c, err := s.listeners.Do(ctx, secret, func(ctx context.Context) (store.Channel, error) {
		return store.ChannelOfCallback(ctx, s.ledger.DB, id)
	})
	if err != nil {
		return c, nil, db.OrElse(err, errNotFound.New())
	}
	sender, err := s.Sender(c)
	listener, listens := sender.(provider.CallbackReader)
	if err == nil && !listens {
		err = errNotFound.New()
	}
	return c, listener, err
}
