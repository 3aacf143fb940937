// Package app configures a node, connects its services, and starts and stops them. It is the only place that picks an
// implementation.
package app

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"path/filepath"
	"runtime/debug"
	_ "time/tzdata" // Merchants' zones must not depend on the machine.

	"github.com/hongyan-sms/hongyan/internal/customer"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/logs"
	"github.com/hongyan-sms/hongyan/internal/ops"
	"github.com/hongyan-sms/hongyan/internal/phone"
)

// release is set by the linker.
var release string

// Version is the release that this binary was built from.
func Version() string {
	if build, ok := debug.ReadBuildInfo(); ok && release == "" {
		return build.Main.Version
	}
	return cmp.Or(release, "(devel)")
}

// Node is every service, connected. Nothing runs in the background until Serve, so a command can open a node beside a
// running one.
type Node struct {
	Customer *customer.Service
	Ops      *ops.Service
	Log      *slog.Logger

	config    Config
	databases map[string]*db.DB
	files     *blob.Folder
}

// Open opens and migrates the databases. The node logs to logOutput.
func Open(ctx context.Context, config Config, logOutput io.Writer) (*Node, error) {
	config.PublicURL = cmp.Or(config.PublicURL, "http://"+config.Listen)
	n := &Node{config: config, databases: map[string]*db.DB{}}
	if err := n.connect(ctx, logOutput); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	return n, nil
}

func (n *Node) connect(ctx context.Context, logOutput io.Writer) (err error) {
	for _, schema := range []db.Schema{customer.Schema, ops.Schema} {
		database, err := db.Open(ctx, n.config.Source(schema.Service), schema)
		if err != nil {
			return err
		}
		n.databases[schema.Service] = database
	}
	if n.files, err = blob.OpenFolder(filepath.Join(n.config.Data, "files")); err != nil {
		return err
	}
	if n.Ops, err = ops.Open(ctx, n.databases["ops"]); err != nil {
		return err
	}
	n.Log = logs.New(logOutput, n.Ops)
	n.Customer = customer.New(customer.Needs{
		DB: n.databases["customer"], Files: n.files, Log: n.Log,
		Forget:        func(context.Context, ident.Merchant, phone.Number) error { return nil },
		SegmentMemory: func() int64 { return n.Ops.Settings().SegmentMemory },
	})
	return nil
}

// Close releases the databases.
func (n *Node) Close() (err error) {
	for _, database := range n.databases {
		err = errors.Join(err, database.Close())
	}
	if n.files != nil {
		err = errors.Join(err, n.files.Close())
	}
	return err
}
