package ops

import (
	"context"
	"encoding/base64"
	"maps"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/infra/keyring"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

const (
	// hidden stands for a secret in every answer. Given back as a value, it keeps the secret.
	hidden       = "********"
	sealedPrefix = "sealed:"
)

func isSecret(name string) bool { return name == "heartbeat_url" }

// Redact returns a setting's value, or a placeholder if it is a secret.
func Redact(name, value string) string {
	if value != "" && isSecret(name) {
		return hidden
	}
	return value
}

// Keys returns the keyring that seals the secret settings.
func (s *Service) Keys() *keyring.Keyring { return s.keys }

// withoutKeptSecrets drops the secrets whose value is the placeholder, so that they stay unchanged.
func withoutKeptSecrets(values map[string]string) map[string]string {
	values = maps.Clone(values)
	maps.DeleteFunc(values, func(name, value string) bool { return isSecret(name) && value == hidden })
	return values
}

// seal returns a value as it is stored, which for a secret is encrypted.
func (s *Service) seal(name, value string) string {
	if !isSecret(name) || value == "" {
		return value
	}
	return sealedPrefix + base64.RawStdEncoding.EncodeToString(s.keys.Seal(name, []byte(value)))
}

// unseal decrypts the secrets among stored changes. A damaged secret stays as it is, and so is ignored as a bad value.
func (s *Service) unseal(changes []store.SettingChange) []store.SettingChange {
	for i, change := range changes {
		if text, isSealed := strings.CutPrefix(change.Value, sealedPrefix); isSealed {
			raw, _ := base64.RawStdEncoding.DecodeString(text)
			if plain, err := s.keys.Unseal(change.Name, raw); err == nil {
				changes[i].Value = string(plain)
			}
		}
	}
	return changes
}

// sealPlainSecrets encrypts what an earlier release stored, in every version.
func (s *Service) sealPlainSecrets(ctx context.Context) error {
	changes, err := store.SettingChanges(ctx, s.db)
	if err != nil {
		return err
	}
	for _, change := range changes {
		if isSecret(change.Name) && change.Value != "" && !strings.HasPrefix(change.Value, sealedPrefix) {
			change.Value = s.seal(change.Name, change.Value)
			if err := store.RewriteSettingChange(ctx, s.db, change); err != nil {
				return err
			}
		}
	}
	return nil
}
