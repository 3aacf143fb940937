// Package store is the customer service's SQL.
package store

import (
	"embed"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

//go:embed migrations
var migrations embed.FS

// Schema is the customer service's tables.
var Schema = db.Schema{Service: "customer", Migrations: migrations}

// maxIDsPerRead is the most IDs in one IN list.
const maxIDsPerRead = 1024
