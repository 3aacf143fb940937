// Package store is the campaign service's SQL.
package store

import (
	"embed"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

//go:embed migrations
var migrations embed.FS

// Schema is the campaign service's tables.
var Schema = db.Schema{Service: "campaign", Migrations: migrations}
