package merchant

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/infra/cache"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/token"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

const hintLength = len("hy_") + 6

var (
	errKey = problem.Define(problem.Unauthorized, "unauthorized",
		"send a valid API key as Authorization: Bearer <key>", "请通过 Authorization: Bearer <密钥> 提供有效的 API 密钥")
	errKeyHeld = problem.Define(problem.Unauthorized, "key_held",
		"the data was restored from a backup, and this key waits until the operator releases it", "数据已从备份恢复，此密钥须等待平台运维人员解除暂停")
	errNoKey = problem.Define(problem.NotFound, "key_not_found", "there is no such key", "密钥不存在")
)

// APIKey is an API key's record, without its secret.
type APIKey = store.APIKey

// IssuedKey is a new key with its secret, which is not stored and cannot be shown again.
type IssuedKey struct {
	APIKey
	Key string `json:"key" doc:"It is never shown again."`
}

func (s *Service) newKey(merchant ident.Merchant, name string, scopes access.Scopes) IssuedKey {
	key := "hy_" + token.Secret()
	scopes = slices.Compact(slices.Sorted(slices.Values(scopes)))
	return IssuedKey{Key: key, APIKey: APIKey{
		ID: ident.New(), Merchant: merchant, Name: name, Hint: key[:hintLength], Scopes: scopes, Granted: scopes,
		CreatedAt: s.clock().UTC().Truncate(time.Millisecond),
	}}
}

// AddKey creates an API key that belongs to the user behind an actor. The key never exceeds that user's role, and is
// revoked when the user is removed.
func (s *Service) AddKey(ctx context.Context, merchant ident.Merchant, name string, scopes access.Scopes, by access.Actor) (IssuedKey, error) {
	key := s.newKey(merchant, name, scopes)
	if by.Kind == access.Key {
		key.CreatedWithKey = by.Name
	}
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		if by.Person != 0 {
			creator, err := store.LockUser(ctx, tx, merchant, by.Person)
			if err != nil {
				return db.OrElse(err, errKey.New())
			}
			key.CreatedBy, key.CreatorName = creator.ID, creator.Name
		}
		return store.AddKey(ctx, tx, key.APIKey, token.Digest(key.Key))
	})
	return key, err
}

// Keys returns a merchant's keys, including revoked ones, newest first.
func (s *Service) Keys(ctx context.Context, merchant ident.Merchant, request page.Request) (page.Of[APIKey], error) {
	return page.Read(request, ident.ID(math.MaxInt64), func(k APIKey) ident.ID { return k.ID },
		func(before ident.ID, limit int) ([]APIKey, error) {
			unsaved := s.unsavedUses() // Read these first, so that a use that is being saved is not missed.
			keys, err := store.KeysBefore(ctx, s.db, merchant, before, limit)
			return withUses(keys, unsaved), err
		})
}

// RevokeKey revokes a key, with effect from the next request.
func (s *Service) RevokeKey(ctx context.Context, merchant ident.Merchant, id ident.ID) (APIKey, error) {
	key, err := store.RevokeKey(ctx, s.db, merchant, id, s.clock())
	return key, db.OrElse(err, errNoKey.New())
}

// Bearer is an API key's record, and the merchant that it belongs to.
type Bearer struct {
	Key      APIKey
	Merchant Merchant
}

// Authenticate returns the bearer of a key.
func (s *Service) Authenticate(ctx context.Context, key string) (Bearer, error) {
	found, err := s.bearers.Do(ctx, key, func(ctx context.Context) (Bearer, error) { return s.loadBearer(ctx, key) })
	if err != nil {
		return Bearer{}, db.OrElse(err, errKey.New())
	}
	return s.accept(found)
}

// AuthenticateCached is Authenticate for a request that changes nothing.
func (s *Service) AuthenticateCached(ctx context.Context, key string) (Bearer, error) {
	found, err := cache.Get(ctx, s.cache, cache.Query[Bearer]{
		Scope: cache.ScopeOf(s.db, store.KeyChanges), Key: string(token.Digest(key)),
		Load: func(ctx context.Context) (Bearer, error) { return s.loadBearer(ctx, key) },
	})
	if err != nil {
		return Bearer{}, db.OrElse(err, errKey.New())
	}
	return s.accept(found)
}

// accept rejects a held key, and records the use of any other.
func (s *Service) accept(found Bearer) (Bearer, error) {
	if found.Key.Held {
		return Bearer{}, errKeyHeld.New()
	}
	s.recordUse(found.Key.ID)
	return found, nil
}

func (s *Service) loadBearer(ctx context.Context, key string) (Bearer, error) {
	record, err := store.KeyByDigest(ctx, s.db, token.Digest(key))
	if err != nil {
		return Bearer{}, err
	}
	owner, err := store.GetMerchant(ctx, s.db, record.Merchant)
	return Bearer{Key: record, Merchant: owner}, err
}
