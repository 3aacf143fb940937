// Package segment keeps named rules, counts whom they match, and freezes the audiences of campaigns.
package segment

import (
	"log/slog"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

// Segments keeps segments.
type Segments struct {
	db     *db.DB
	files  blob.Store
	log    *slog.Logger
	memory func() int64
}

// New returns the service. Memory is how many bytes the column copies of all merchants may hold together.
func New(database *db.DB, files blob.Store, log *slog.Logger, memory func() int64) *Segments {
	return &Segments{db: database, files: files, log: log, memory: memory}
}
