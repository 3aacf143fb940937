package channel

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

var (
	errManaged    = problem.Define(problem.Conflict, "managed_in_nacos", "this channel's secrets are managed in Nacos", "此通道的密钥由 Nacos 管理")
	errNoPlatform = problem.Define(problem.Invalid, "invalid_secrets", "no platform channel has this ID", "没有此 ID 的平台通道")
	errNotSecret  = problem.Define(problem.Invalid, "invalid_secrets", "it takes only its secrets (%s)", "只能设置其密钥（%s）")
	errBadSecret  = problem.Define(problem.Invalid, "invalid_secrets", "%s is not accepted (%s)", "%s 无效（%s）")
)

// SetSecrets applies secrets from Nacos to the platform channels that they name, and lets the administrator edit the
// other channels' secrets again. It returns why it refused some channels, without quoting any value. It is safe to
// repeat.
func (s *Service) SetSecrets(ctx context.Context, secrets map[ident.ID]json.RawMessage) (map[ident.ID]*problem.Problem, error) {
	channels, err := store.Channels(ctx, s.ledger.DB, Platform)
	if err != nil {
		return nil, err
	}
	refused := map[ident.ID]*problem.Problem{}
	for id := range secrets {
		refused[id] = errNoPlatform.New()
	}
	for _, c := range channels {
		delete(refused, c.ID)
		var given map[string]any
		if object, named := secrets[c.ID]; named {
			if err := json.Unmarshal(object, &given); err != nil {
				return nil, err
			}
		}
		names := s.secretNames(c)
		if slices.ContainsFunc(slices.Collect(maps.Keys(given)), func(name string) bool { return !slices.Contains(names, name) }) {
			refused[c.ID] = errNotSecret.New(strings.Join(names, ", "))
			continue
		}
		err := s.setSecrets(ctx, c, given)
		if cause := problem.From(err); cause != nil {
			refused[c.ID] = errBadSecret.New(strings.TrimPrefix(cause.Field, "config."), cause.Code)
		} else if err != nil {
			return nil, err
		}
	}
	return refused, nil
}

// setSecrets edits the channel only if something differs, since an edit closes its breaker.
func (s *Service) setSecrets(ctx context.Context, c store.Channel, given map[string]any) error {
	managed := len(given) > 0
	stored, _ := s.configOf(c) // An unreadable configuration counts as different, and the edit reports the error.
	wanted := maps.Clone(stored)
	maps.Copy(wanted, given)
	if c.ManagedSecrets == managed && reflect.DeepEqual(stored, wanted) {
		return nil
	}
	_, err := s.edit(ctx, Platform, c.ID, func(c *store.Channel) error {
		c.ManagedSecrets = managed
		if !managed {
			return nil
		}
		return s.reconfigure(c, given)
	})
	return err
}

// refuseManagedSecrets refuses a change to secrets that Nacos manages. That also pins the host, which cannot change
// without new secrets. Otherwise the next copy from Nacos would send the secrets to the new host.
func (s *Service) refuseManagedSecrets(c store.Channel, given map[string]any) error {
	for _, name := range s.secretNames(c) {
		if _, isGiven := given[name]; isGiven && c.ManagedSecrets && s.WithNacos {
			return errManaged.New().At("config." + name)
		}
	}
	return nil
}

func (s *Service) secretNames(c store.Channel) (names []string) {
	kind, _ := s.kind(c.Kind) // An unknown kind has no secrets.
	for _, field := range kind.Fields {
		if field.Hidden() {
			names = append(names, field.Name)
		}
	}
	return names
}
