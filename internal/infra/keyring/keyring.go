// Package keyring keeps a service's data keys in its own database, wrapped by the operator's secret key. Rotating the
// secret key wraps them again and changes no data, so digests stay the same for ever.
package keyring

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/keyring/store"
)

// KeySize is the length of every key, in bytes.
const KeySize = 32

const sealingKey, digestKey = "sealing", "digest"

// ErrWrongKey means that the data was stored under another secret key.
var ErrWrongKey = errors.New("the secret key is not the one that this data was stored with")

// Keyring encrypts and hashes with one service's keys, which are in its table <service>_keys.
type Keyring struct {
	db      *db.DB
	table   store.Table
	keys    map[string][]byte
	sealing cipher.AEAD
	// wrapper is the secret key's cipher.
	wrapper   cipher.AEAD
	followers []*Keyring
}

// Open unwraps the keys, and makes them on first use.
func Open(ctx context.Context, database *db.DB, service string, secret []byte) (*Keyring, error) {
	wrapper, err := newCipher(secret)
	if err != nil {
		return nil, err
	}
	k := &Keyring{db: database, table: store.Table(service + "_keys"), keys: map[string][]byte{}, wrapper: wrapper}
	for _, name := range []string{sealingKey, digestKey} {
		wrapped, err := k.table.GetOrAdd(ctx, database, name, wrapper.Seal(nil, nil, NewKey(), []byte(name)))
		if err != nil {
			return nil, fmt.Errorf("load the %s key: %w", name, err)
		}
		k.keys[name], err = k.unwrap(ctx, name, wrapped)
		if err != nil {
			return nil, err
		}
	}
	k.sealing, err = newCipher(k.keys[sealingKey])
	return k, err
}

// Verify returns ErrWrongKey if Open would, and stores nothing.
func Verify(ctx context.Context, q db.Querier, service string, secret []byte) error {
	wrapper, err := newCipher(secret)
	if err != nil {
		return err
	}
	wrapped, err := store.Table(service+"_keys").Get(ctx, q, sealingKey)
	if err != nil {
		return db.OrElse(err, nil)
	}
	if _, err := wrapper.Open(nil, nil, wrapped, []byte(sealingKey)); err != nil {
		return ErrWrongKey
	}
	return nil
}

// NewKey returns a random key.
func NewKey() []byte {
	key := make([]byte, KeySize)
	_, _ = rand.Read(key) // It is documented never to fail.
	return key
}

func newCipher(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// Seal encrypts a value and binds it to a label, such as a row's ID. It cannot be opened under another label.
func (k *Keyring) Seal(label string, plain []byte) []byte {
	return k.sealing.Seal(nil, nil, plain, []byte(label))
}

// Unseal reverses Seal.
func (k *Keyring) Unseal(label string, sealed []byte) ([]byte, error) {
	return k.sealing.Open(nil, nil, sealed, []byte(label))
}

// Digest is a keyed hash of a value, different for each purpose.
func (k *Keyring) Digest(purpose, value string) []byte {
	mac := hmac.New(sha256.New, k.keys[digestKey])
	mac.Write([]byte(purpose + "\x00" + value))
	return mac.Sum(nil)
}

// Derive returns keys that follow from the secret key alone, for copies that may be lost when that is rotated.
func Derive(secret []byte) (k *Keyring, err error) {
	k = &Keyring{keys: map[string][]byte{}}
	for _, name := range []string{sealingKey, digestKey} {
		k.keys[name], err = hkdf.Key(sha256.New, secret, nil, "hongyan derived "+name, KeySize)
		if err != nil {
			return nil, err
		}
	}
	k.sealing, err = newCipher(k.keys[sealingKey])
	return k, err
}
