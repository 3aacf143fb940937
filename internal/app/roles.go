package app

import (
	"fmt"
	"slices"
	"strings"
)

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

// HostedServices names the services that the node runs.
func (c Config) HostedServices() []string {
	return slices.DeleteFunc(slices.Clone(Services), func(service string) bool { return !c.Hosts(service) })
}

// RequireRoles returns an error unless the node hosts all the given services, whose databases a command needs.
func (c Config) RequireRoles(services ...string) error {
	if lacking := slices.DeleteFunc(slices.Clone(services), c.Hosts); len(lacking) > 0 {
		return fmt.Errorf("this needs the databases of roles that --roles leaves out: %s", strings.Join(lacking, ", "))
	}
	return nil
}

// HostsAll reports whether the node runs every service.
func (c Config) HostsAll() bool { return len(c.HostedServices()) == len(Services) }
