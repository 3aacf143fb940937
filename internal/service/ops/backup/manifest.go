package backup

import (
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

// A backup is a zip archive that holds a manifest, tables/<service>/<table> and files/<key>.
const (
	// Format is the version of that layout.
	Format        = 1
	ManifestEntry = "hongyan-backup.json"
	FilesPrefix   = "files/"
)

// TableEntry returns the name of a table's entry in the archive.
func TableEntry(service, table string) string { return "tables/" + service + "/" + table }

// Manifest says what a backup holds.
type Manifest struct {
	Format   int            `json:"format"`
	MadeAt   time.Time      `json:"made_at"`
	Release  string         `json:"release"`
	Services []SavedService `json:"services"`
	Files    int            `json:"files"`
}

// SavedService describes one service's tables in a backup.
type SavedService struct {
	Name    string `json:"name"`
	Version int64  `json:"version"`
	// Partial is set if a later release had migrated the data. What that release added is left out.
	Partial bool       `json:"partial,omitempty"`
	Tables  []db.Table `json:"tables"`
}

// Rows returns the number of rows in all tables.
func (m Manifest) Rows() (rows int64) {
	for _, service := range m.Services {
		for _, table := range service.Tables {
			rows += table.Rows
		}
	}
	return rows
}

// Service returns a service's tables, and reports whether the backup has them.
func (m Manifest) Service(name string) (SavedService, bool) {
	for _, service := range m.Services {
		if service.Name == name {
			return service, true
		}
	}
	return SavedService{}, false
}
