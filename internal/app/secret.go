package app

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/hongyan-sms/hongyan/internal/infra/keyring"
)

// KeyFile is where an installation on SQLite keeps its secret key, unless the configuration gives one.
func (c Config) KeyFile() string { return filepath.Join(c.Data, "secret.key") }

func (c Config) usesKeyFile() bool {
	return c.SecretKey == "" && !slices.ContainsFunc(Services, func(service string) bool { return c.Source(service).URL != "" })
}

// LoadKey returns the configured secret key or, on SQLite, the key in the data folder. It never creates one.
func (c Config) LoadKey() ([]byte, error) {
	if c.SecretKey != "" {
		return ParseKey("secret-key", c.SecretKey)
	}
	if !c.usesKeyFile() {
		return nil, errors.New("secret-key is required with MySQL; make one with: openssl rand -hex 32")
	}
	text, err := os.ReadFile(c.KeyFile())
	if err != nil {
		return nil, err
	}
	return ParseKey(c.KeyFile(), string(text))
}

// loadOrCreateKey is LoadKey, but creates the key file for a new installation.
func (c Config) loadOrCreateKey() ([]byte, error) {
	if !c.usesKeyFile() {
		return c.LoadKey()
	}
	if err := os.MkdirAll(c.Data, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(c.KeyFile() + ".lock") // Two commands may start a new installation together.
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()
	text, err := os.ReadFile(c.KeyFile())
	if err == nil {
		return ParseKey(c.KeyFile(), string(text))
	}
	_, statErr := os.Stat(filepath.Join(c.Data, "delivery.db"))
	if hasData := statErr == nil; hasData || !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("this data needs the secret key that it was stored with; give --secret-key, or bring back the file: %w", err)
	}
	key := keyring.NewKey()
	return key, c.replaceKeyFile(key, func() error { return nil })
}

// ParseKey decodes a secret key. The name says in an error where the text came from.
func ParseKey(name, text string) ([]byte, error) {
	key, err := hex.DecodeString(strings.TrimSpace(text))
	if err != nil || len(key) != keyring.KeySize {
		return nil, fmt.Errorf("%s must be %d hexadecimal digits", name, 2*keyring.KeySize)
	}
	return key, nil
}

// replaceKeyFile writes the key to disk beside the old one, calls use, and only then replaces the old one. So nothing is
// ever encrypted with a key that a crash could lose.
func (c Config) replaceKeyFile(key []byte, use func() error) error {
	file, err := os.OpenFile(c.KeyFile()+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "%x\n", key)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := use(); err != nil {
		return err
	}
	return os.Rename(file.Name(), c.KeyFile())
}

// RotateKey puts the data keys under a new secret key. If the old one came from the data folder, the new one goes
// there, and may be empty for a random one. Nodes that are running keep working.
func (n *Node) RotateKey(ctx context.Context, newKey string) error {
	inFolder := n.config.SecretKey == ""
	if newKey == "" && inFolder {
		newKey = hex.EncodeToString(keyring.NewKey())
	}
	key, err := ParseKey("new-secret-key", newKey)
	if err != nil {
		return err
	}
	rewrap := func() error { return n.keys.Rewrap(ctx, key) }
	if inFolder {
		return n.config.replaceKeyFile(key, rewrap)
	}
	return rewrap()
}
