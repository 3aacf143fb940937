package nacos

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/infra/address"
)

// What Nacos takes as a name.
var (
	namespaceID = regexp.MustCompile(`^[\w-]{1,64}$`)
	groupOrData = regexp.MustCompile(`^[\w:.-]{1,128}$`)
)

// Location is where in Nacos one installation keeps its nodes and settings.
type Location struct{ Namespace, Group, DataID string }

// target is what the URL says.
type target struct {
	Location
	servers []*url.URL
	user    *url.Userinfo
	tls     *tls.Config
}

func parse(raw string) (target, error) {
	servers, err := address.Split(raw, "http", "https")
	if err != nil {
		return target{}, err
	}
	t := target{Location: Location{"public", "DEFAULT_GROUP", "hongyan.yaml"}, user: servers[0].User}
	options, err := address.Options(servers[0], "namespace", "group", "data_id")
	if err != nil {
		return target{}, err
	}
	for name, into := range map[string]*string{"namespace": &t.Namespace, "group": &t.Group, "data_id": &t.DataID} {
		pattern := groupOrData
		if name == "namespace" {
			pattern = namespaceID
		}
		*into = cmp.Or(options.Get(name), *into)
		if !pattern.MatchString(*into) {
			return target{}, fmt.Errorf("the option %s must match %s", name, pattern)
		}
	}
	t.tls, err = address.TLS(options, servers[0].Scheme == "https")
	if err != nil {
		return target{}, err
	}
	for _, server := range servers {
		if server.Scheme == "http" && server.Port() == "" {
			server.Host = net.JoinHostPort(server.Hostname(), "8848")
		}
		t.servers = append(t.servers, &url.URL{Scheme: server.Scheme, Host: server.Host, Path: strings.TrimRight(cmp.Or(server.Path, "/nacos"), "/")})
	}
	return t, nil
}
