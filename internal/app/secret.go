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

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/keyring"
)

func (c Config) KeyFile() string { return filepath.Join(c.Data, "secret.key") }

// loadOrCreateKey returns the configured key, or else the one in the data folder, which it makes for a new installation.
func (c Config) loadOrCreateKey() ([]byte, error) {
	if c.SecretKey != "" {
		return ParseKey("secret-key", c.SecretKey)
	}
	if slices.ContainsFunc(Schemas, func(schema db.Schema) bool { return c.Source(schema.Service).URL != "" }) {
		return nil, errors.New("secret-key is required with MySQL; make one with: openssl rand -hex 32")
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
	if _, absent := os.Stat(filepath.Join(c.Data, "delivery.db")); absent == nil || !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("this data needs the secret key that it was stored with; give --secret-key, or bring back the file: %w", err)
	}
	key := keyring.NewKey()
	return key, c.replaceKeyFile(key, func() error { return nil })
}

func ParseKey(name, text string) ([]byte, error) {
	key, err := hex.DecodeString(strings.TrimSpace(text))
	if err != nil || len(key) != keyring.KeySize {
		return nil, fmt.Errorf("%s must be %d hexadecimal digits", name, 2*keyring.KeySize)
	}
	return key, nil
}

// replaceKeyFile has the key on disk, beside the old one, before use puts anything under it.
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
