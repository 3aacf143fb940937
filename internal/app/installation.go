package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

var errUnfinishedLoad = errors.New("a restore or move into this data has not finished, and using half of it could send messages " +
	"twice; unless it is still running, run the same `hongyan restore` again, or the same `hongyan migrate-data`")

func schemaOf(service string) (db.Schema, bool) {
	for _, schema := range Schemas {
		if schema.Service == service {
			return schema, true
		}
	}
	return db.Schema{}, false
}

func (c Config) Location(service string) db.Place {
	schema, _ := schemaOf(service)
	return db.Place{Source: c.Source(service), Schema: schema}
}

// withAllRoles is for a node with some roles, which may have been given every database all the same.
func (c Config) withAllRoles() Config {
	c.Roles = nil
	return c
}

// Locations is the databases of the services that the node runs.
func (c Config) Locations() (places []db.Place) {
	for _, schema := range Schemas {
		if c.Hosts(schema.Service) {
			places = append(places, c.Location(schema.Service))
		}
	}
	return places
}

// requireUsable refuses data that could send messages twice: what has been moved away, and what is half loaded.
func (c Config) requireUsable(ctx context.Context) error {
	if err := c.RequireNotMoved(); err != nil {
		return err
	}
	for _, place := range c.Locations() {
		loading, err := place.Loading(ctx)
		if err != nil {
			return err
		}
		if loading {
			return errUnfinishedLoad
		}
	}
	return nil
}

// RequireInstalled is for commands that would seem to succeed on the empty installation that Open makes at a mistyped path.
func (c Config) RequireInstalled(ctx context.Context) error {
	if err := c.requireUsable(ctx); err != nil {
		return err
	}
	for _, place := range c.Locations() {
		installed, err := place.Installed(ctx)
		if err != nil {
			return err
		}
		if !installed {
			return fmt.Errorf("there is no data in %s; give the --data and --database that the server runs with", place)
		}
	}
	return nil
}

// requireEmpty accepts what an unfinished restore or move has left.
func (c Config) requireEmpty(ctx context.Context, filesToo bool, advice string) error {
	again := false
	for _, place := range c.Locations() {
		loading, err := place.Loading(ctx)
		if err != nil {
			return err
		}
		occupied, err := place.Occupied(ctx)
		if err != nil {
			return err
		}
		if again = again || loading; occupied && !loading {
			return fmt.Errorf("%s is not empty; %s", place, advice)
		}
	}
	if !filesToo {
		return nil
	}
	return c.WithFiles(ctx, func(files FileStore) error {
		stored, err := files.List(ctx, "")
		if len(stored) > 0 && !again {
			return fmt.Errorf("%s is not empty; %s", files, advice)
		}
		return err
	})
}
