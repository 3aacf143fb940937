package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/ops/backup"
)

var errUnfinishedLoad = errors.New("a restore or move into this data has not finished, and using half of it could send messages " +
	"twice; unless it is still running, run the same `hongyan restore` again, or the same `hongyan migrate-data`")

// SchemaOf returns a service's tables, and reports whether there is such a service.
func SchemaOf(service string) (db.Schema, bool) {
	i := slices.Index(Services, service)
	if i < 0 {
		return db.Schema{}, false
	}
	return Schemas[i], true
}

// Source says where a service's database is.
func (c Config) Source(service string) db.Source {
	return db.Source{Dir: c.Data, URL: cmp.Or(c.Databases[service], c.Database)}
}

// Location is Source with the service's schema.
func (c Config) Location(service string) db.Location {
	schema, _ := SchemaOf(service)
	return db.Location{Source: c.Source(service), Schema: schema}
}

// Locations returns the databases of the services that the node hosts.
func (c Config) Locations() []db.Location { return xslices.Map(c.HostedServices(), c.Location) }

// usesSQLite reports whether any hosted service has its database in the data folder.
func (c Config) usesSQLite() bool {
	return slices.ContainsFunc(c.Locations(), func(location db.Location) bool { return location.URL == "" })
}

// requireUsable refuses data that could send messages twice: data that has been moved away, or is half loaded.
func (c Config) requireUsable(ctx context.Context) error {
	if err := c.RequireNotMoved(); err != nil {
		return err
	}
	for _, location := range c.Locations() {
		loading, err := location.Loading(ctx)
		if err != nil {
			return err
		}
		if loading {
			return errUnfinishedLoad
		}
	}
	return nil
}

// RequireInstalled refuses a configuration that leads to no data. Open would create an empty installation at a mistyped
// path, on which a command would seem to succeed.
func (c Config) RequireInstalled(ctx context.Context) error {
	if err := c.requireUsable(ctx); err != nil {
		return err
	}
	for _, location := range c.Locations() {
		installed, err := location.Installed(ctx)
		if err != nil {
			return err
		}
		if !installed {
			return fmt.Errorf("there is no data in %s; give the --data and --database that the server runs with", location)
		}
	}
	return nil
}

// hasAllDatabases is false for a node on MySQL that was given only some services' databases.
func (c Config) hasAllDatabases() bool {
	if c.usesSQLite() && c.HostsAll() {
		return true
	}
	onSQLite := func(service string) bool { return c.Source(service).URL == "" }
	return !slices.ContainsFunc(Services, func(service string) bool { return onSQLite(service) != onSQLite("schedule") })
}

// BackupFolder is where the backup job keeps its files.
func (c Config) BackupFolder() backup.Folder {
	return backup.Folder{Path: filepath.Join(c.Data, "backups")}
}

// BackupSource returns all that a backup reads. It ignores the roles, since a node with only some of them may have been
// given every database.
func (c Config) BackupSource(ctx context.Context) (backup.Source, error) {
	c.Roles = nil
	if err := c.RequireInstalled(ctx); err != nil {
		return backup.Source{}, err
	}
	return backup.Source{Databases: c.Locations(), Release: Version(), WithFiles: func(ctx context.Context, use func(blob.Store) error) error {
		return c.WithFiles(ctx, func(files FileStore) error { return use(files) })
	}}, nil
}
