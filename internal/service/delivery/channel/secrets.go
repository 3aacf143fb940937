package channel

import (
	"net/url"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// requireSecrets demands that a change of host comes with a secret. Otherwise somebody who does not know a channel's
// credentials could have them sent to a host of their own.
func (s *Service) requireSecrets(c store.Channel, given map[string]any) error {
	kind, err := s.kind(c.Kind)
	for _, field := range kind.Fields {
		if field.Hidden() && given[field.Name] != nil {
			return nil
		}
	}
	stored, _ := s.configOf(c) // It has just been sealed.
	for _, field := range kind.Fields {
		if field.Hidden() && stored[field.Name] != nil {
			return errSecretAgain.New().At("config." + field.Name)
		}
	}
	return err
}

// requireHeaders demands that stored headers are given again when the host changes. It is needed where the URL is
// itself a secret, so that a new URL alone would satisfy requireSecrets.
func (s *Service) requireHeaders(c store.Channel, given map[string]any) error {
	kind, err := s.kind(c.Kind)
	stored, _ := s.configOf(c) // It has just been sealed.
	for _, field := range kind.Fields {
		if headers, _ := stored[field.Name].(map[string]any); field.Type == provider.Headers && len(headers) > 0 && given[field.Name] == nil {
			return errSecretAgain.New().At("config." + field.Name)
		}
	}
	return err
}

func hostsOf(sender provider.Sender) string {
	described := sender.Describe()
	return described.Host + " " + described.OtherHosts
}

func namesAnotherHost(given map[string]any, host string) bool {
	for _, value := range given {
		text, _ := value.(string)
		if named, err := url.Parse(strings.TrimSpace(text)); err == nil && named.Host != "" && named.Host != host {
			return true
		}
	}
	return false
}
