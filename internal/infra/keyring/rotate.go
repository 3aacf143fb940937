package keyring

import (
	"context"
	"crypto/cipher"
	"fmt"
	"maps"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

// nextPrefix names the copies of the keys that are wrapped by the next secret key.
const nextPrefix = "next "

// RotateWith makes Rewrap cover another service's keys too.
func (k *Keyring) RotateWith(other *Keyring) { k.followers = append(k.followers, other) }

// Rewrap wraps the keys with a new secret key. The followers' keys are in other databases, so they are first stored
// under both secret keys, and this keyring's commit decides. After a crash, the secret key that opens this keyring
// opens them all.
func (k *Keyring) Rewrap(ctx context.Context, secret []byte) error {
	next, err := newCipher(secret)
	if err != nil {
		return err
	}
	for _, follower := range k.followers {
		if err := follower.store(ctx, follower.wrapper, next); err != nil {
			return err
		}
	}
	if err := k.table.Replace(ctx, k.db, k.wrapped("", next)); err != nil {
		return err
	}
	for _, follower := range k.followers {
		if err := follower.store(ctx, next, next); err != nil {
			return err
		}
	}
	return nil
}

func (k *Keyring) store(ctx context.Context, current, next cipher.AEAD) error {
	both := k.wrapped("", current)
	maps.Copy(both, k.wrapped(nextPrefix, next))
	if err := k.table.Replace(ctx, k.db, both); err != nil {
		return fmt.Errorf("store %s: %w", k.table, err)
	}
	k.wrapper = current
	return nil
}

func (k *Keyring) wrapped(prefix string, wrapper cipher.AEAD) map[string][]byte {
	wrapped := map[string][]byte{}
	for name, key := range k.keys {
		wrapped[prefix+name] = wrapper.Seal(nil, nil, key, []byte(name))
	}
	return wrapped
}

// unwrap falls back on the copy that an unfinished Rewrap has left.
func (k *Keyring) unwrap(ctx context.Context, name string, wrapped []byte) ([]byte, error) {
	if key, err := k.wrapper.Open(nil, nil, wrapped, []byte(name)); err == nil {
		return key, nil
	}
	wrapped, err := k.table.Get(ctx, k.db, nextPrefix+name)
	if err != nil {
		return nil, db.OrElse(err, ErrWrongKey)
	}
	key, err := k.wrapper.Open(nil, nil, wrapped, []byte(name))
	if err != nil {
		return nil, ErrWrongKey
	}
	return key, nil
}
