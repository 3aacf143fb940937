// Package store is the schedule service's SQL.
package store

import (
	"embed"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

//go:embed migrations
var migrations embed.FS

// Schema is the schedule service's tables.
var Schema = db.Schema{Service: "schedule", Migrations: migrations}
