package nacos

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/infra/registry"
)

// service is a name under which nodes register. There are two, since one cannot hold both kinds of instance.
type service string

const (
	ephemeral  service = "hongyan"
	persistent service = "hongyan-schedule"
)

func (s service) other() service {
	if s == persistent {
		return ephemeral
	}
	return persistent
}

// instance is a node as Nacos lists it.
type instance struct {
	Healthy  bool
	Metadata metadata
	service  service
}

type metadata struct {
	// Report is a registry.Node in JSON.
	Report string `json:"report"`
	// Beat differs on each renewal. It is only compared with the previous value, so no two clocks need agree.
	Beat string `json:"beat"`
}

func (p Location) serviceKey(name service) url.Values {
	return url.Values{"namespaceId": {p.Namespace}, "groupName": {p.Group}, "serviceName": {string(name)}}
}

func (p Location) instanceKey(name service, address string) url.Values {
	key, colon := p.serviceKey(name), strings.LastIndex(address, ":")
	key.Set("ip", address[:max(colon, 0)]) // Nacos wants an IPv6 address in its brackets.
	key.Set("port", address[colon+1:])
	key.Set("ephemeral", strconv.FormatBool(name == ephemeral))
	return key
}

func (s *session) list(ctx context.Context, location Location, name service) ([]instance, error) {
	body, err := s.call(ctx, http.MethodGet, s.instance+"/list", location.serviceKey(name))
	if err != nil {
		return nil, err
	}
	listed, err := s.instances(body)
	for i := range listed {
		listed[i].service = name
	}
	return listed, err
}

func (c *Client) instances(ctx context.Context, name service) (listed []instance, err error) {
	err = c.do(ctx, func(ctx context.Context, s *session) (err error) {
		listed, err = s.list(ctx, c.Location, name)
		return err
	})
	return listed, err
}

// register returns the service that it chose. The server that takes the request decides, since members may differ in version.
func (c *Client) register(ctx context.Context, node registry.Node, metadata metadata) (chosen service, _ error) {
	encoded, err := json.Marshal(metadata)
	if err != nil {
		return "", err
	}
	err = c.do(ctx, func(ctx context.Context, s *session) error {
		chosen = ephemeral
		if slices.Contains(node.Roles, "schedule") || s.mayLoseEphemeral() {
			chosen = persistent
		}
		fields := c.instanceKey(chosen, node.Address)
		fields.Set("metadata", string(encoded))
		return s.changeInstance(ctx, http.MethodPost, fields)
	})
	return chosen, err
}

func (c *Client) deregister(ctx context.Context, name service, address string) error {
	return c.do(ctx, func(ctx context.Context, s *session) error {
		return s.changeInstance(ctx, http.MethodDelete, c.instanceKey(name, address))
	})
}

func (s *session) changeInstance(ctx context.Context, method string, fields url.Values) error {
	body, err := s.call(ctx, method, s.instance, fields)
	if err != nil {
		return err
	}
	return s.done(body)
}
