package nacos

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
)

// codeNotFound is in the envelope of an answer about a data ID that does not exist.
const codeNotFound = 20004

var errNotNacos = errors.New("its answer is not that of Nacos; check the port and the path")

// dialect is one version of the HTTP API.
type dialect struct {
	login, instance, config string
	// statePath is where a server tells its version, if that matters.
	statePath string
	configKey func(Location) url.Values
	// These read an answer whose status was 200.
	done      func(body []byte) error
	instances func(body []byte) ([]instance, error)
	content   func(body []byte) (string, error)
	// absent reports whether a failure says that there is no such data ID.
	absent func(serverError) bool
}

// dialects lists v3, which Nacos 3 serves, and v1, which every 2.x does. Nacos 3.2 has dropped v1.
var dialects = []*dialect{
	{
		login: "/v3/auth/user/login", instance: "/v3/client/ns/instance", config: "/v3/client/cs/config", statePath: "/v3/admin/core/state",
		configKey: func(p Location) url.Values {
			return url.Values{"namespaceId": {p.Namespace}, "groupName": {p.Group}, "dataId": {p.DataID}}
		},
		done: func(body []byte) error {
			_, err := unwrap[json.RawMessage](body)
			return err
		},
		instances: unwrap[[]instance],
		content: func(body []byte) (string, error) {
			config, err := unwrap[struct{ Content string }](body)
			return config.Content, err
		},
		absent: func(r serverError) bool { return r.code == codeNotFound },
	},
	{
		login: "/v1/auth/login", instance: "/v1/ns/instance", config: "/v1/cs/configs",
		configKey: func(p Location) url.Values {
			key := url.Values{"group": {p.Group}, "dataId": {p.DataID}}
			if p.Namespace != "public" { // Here, and only here, the default namespace has no name.
				key.Set("tenant", p.Namespace)
			}
			return key
		},
		done: func(body []byte) error {
			if string(body) != "ok" {
				return errNotNacos
			}
			return nil
		},
		instances: func(body []byte) ([]instance, error) {
			var service struct{ Hosts []instance }
			if json.Unmarshal(body, &service) != nil || service.Hosts == nil {
				return nil, errNotNacos
			}
			return service.Hosts, nil
		},
		content: func(body []byte) (string, error) { return string(body), nil },
		absent:  func(r serverError) bool { return r.status == http.StatusNotFound },
	},
}

// unwrap opens v3's envelope, which can hold a failure under the status 200.
func unwrap[Data any](body []byte) (data Data, err error) {
	var envelope struct {
		Code *int
		Data json.RawMessage
	}
	if json.Unmarshal(body, &envelope) != nil || envelope.Code == nil {
		return data, errNotNacos
	}
	if *envelope.Code != 0 {
		return data, serverError{status: http.StatusOK, code: *envelope.Code}
	}
	if json.Unmarshal([]byte(cmp.Or(string(envelope.Data), "null")), &data) != nil {
		return data, errNotNacos
	}
	return data, nil
}
