package app

import (
	"fmt"
	"slices"
	"strings"
)

// Services names the services, each of which is also a role.
var Services = []string{"customer", "campaign", "delivery", "schedule", "receivable", "ops"}

func parseRoles(text string) ([]string, error) {
	roles := strings.Fields(strings.ToLower(strings.ReplaceAll(text, ",", " ")))
	for _, role := range roles {
		if !slices.Contains(Services, role) {
			return nil, fmt.Errorf("roles: %q is not a role; there are %s", role, strings.Join(Services, ", "))
		}
	}
	return roles, nil
}

// Hosts reports whether the node runs a service, and so holds its database.
func (c Config) Hosts(service string) bool {
	return len(c.Roles) == 0 || slices.Contains(c.Roles, service)
}

func (c Config) HostedServices() []string {
	return slices.DeleteFunc(slices.Clone(Services), func(service string) bool { return !c.Hosts(service) })
}

// RequireRoles is for a command that works on some services' databases.
func (c Config) RequireRoles(services ...string) error {
	if lacking := slices.DeleteFunc(slices.Clone(services), c.Hosts); len(lacking) > 0 {
		return fmt.Errorf("this needs the databases of roles that --roles leaves out: %s", strings.Join(lacking, ", "))
	}
	return nil
}

func (c Config) HostsAll() bool { return len(c.HostedServices()) == len(Services) }
