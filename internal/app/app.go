// Package app configures a node, connects its services, and starts and stops them. It is the only place that picks an
// implementation.
package app

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"runtime/debug"
	"sync/atomic"
	"time"
	_ "time/tzdata" // Merchants' zones must not depend on the machine.

	"github.com/hongyan-sms/hongyan/internal/infra/cache"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/infra/keyring"
	"github.com/hongyan-sms/hongyan/internal/infra/logs"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/infra/nacos"
	"github.com/hongyan-sms/hongyan/internal/infra/queue"
	"github.com/hongyan-sms/hongyan/internal/infra/redis"
	"github.com/hongyan-sms/hongyan/internal/infra/registry"
	"github.com/hongyan-sms/hongyan/internal/infra/rpc"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/customer"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
	"github.com/hongyan-sms/hongyan/internal/service/ops"
	"github.com/hongyan-sms/hongyan/internal/service/ops/alerting"
	"github.com/hongyan-sms/hongyan/internal/service/ops/asset"
	"github.com/hongyan-sms/hongyan/internal/service/ops/deadwork"
	"github.com/hongyan-sms/hongyan/internal/service/ops/export"
	"github.com/hongyan-sms/hongyan/internal/service/ops/flow"
	"github.com/hongyan-sms/hongyan/internal/service/ops/hold"
	"github.com/hongyan-sms/hongyan/internal/service/ops/managed"
	"github.com/hongyan-sms/hongyan/internal/service/receivable"
	"github.com/hongyan-sms/hongyan/internal/service/schedule"
	"github.com/hongyan-sms/hongyan/web"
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

// HasConsole reports whether this binary was built with the web console.
func HasConsole() bool { return web.Built() }

// Schemas is every service's tables. Each service has a database of its own.
var Schemas = []db.Schema{customer.Schema, campaign.Schema, delivery.Schema, schedule.Schema, receivable.Schema, ops.Schema}

// Node is the services of some roles, connected. The others are nil. Nothing runs in the background until Serve, so a
// command can open a node beside a running one.
type Node struct {
	Customer   *customer.Service
	Campaign   *campaign.Service
	Delivery   *delivery.Service
	Schedule   *schedule.Service
	Receivable *receivable.Service
	Ops        *ops.Service
	Alerts     *alerting.Service
	Assets     *asset.Service
	DeadWork   *deadwork.Service
	Exports    *export.Service
	Holds      *hold.Service
	Flow       *flow.Control
	Queue      queue.Queue
	Memory     *memory.Budget
	Log        *slog.Logger

	config     Config
	databases  map[string]*db.DB
	backends   map[string]Backend
	warnings   Warnings
	indexers   map[string]*indexer.Indexer
	files      FileStore
	folderLock io.Closer
	secret     []byte
	epochs     map[string]string
	keys       *keyring.Keyring
	egress     *egress.Client
	caches     map[string]*cache.Cache
	redis      *redis.Client // It is nil without --redis.
	nacos      *nacos.Client // And this without --nacos.
	copier     *managed.Copier
	settings   liveSettings

	calls      calls
	mesh       *rpc.Mesh
	members    *registry.Roster
	registryDB *db.DB
	// standalone is set if no other node can have this one's data.
	standalone bool
	health     atomic.Pointer[map[string]bool]
	stopping   atomic.Bool
}

// Open opens and migrates the databases. The node logs to logOutput.
func Open(ctx context.Context, config Config, logOutput io.Writer) (*Node, error) {
	lock, err := config.lockFolderShared()
	if err != nil {
		return nil, err
	}
	passed, err := config.CheckMySQL(ctx)
	if err == nil {
		err = config.requireUsable(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	n, err := OpenUnchecked(ctx, config, logOutput)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	n.folderLock = lock
	maps.Copy(n.warnings, passed)
	return n, nil
}

func OpenUnchecked(ctx context.Context, config Config, logOutput io.Writer) (*Node, error) {
	config.PublicURL = cmp.Or(config.PublicURL, "http://"+config.Listen)
	n := &Node{config: config, databases: map[string]*db.DB{}, backends: map[string]Backend{}, warnings: Warnings{}, egress: egress.New(config.EgressPolicy())}
	if err := n.openStorage(ctx); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	n.Log = logs.New(logOutput, n.settings)
	if err := n.openParts(ctx); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	n.connect()
	return n, nil
}

func (n *Node) openStorage(ctx context.Context) (err error) {
	if n.secret, err = n.config.loadOrCreateKey(); err != nil {
		return err
	}
	for _, place := range n.config.Locations() {
		database, err := db.Open(ctx, place.Source, place.Schema)
		if err != nil {
			return err
		}
		n.databases[place.Service] = database
	}
	if n.config.Hosts(keyringService) {
		if n.keys, err = keyring.Open(ctx, n.databases[keyringService], keyringService, n.secret); err != nil {
			return err
		}
	}
	return n.openSettings(ctx)
}

func (n *Node) openParts(ctx context.Context) error {
	for _, open := range []func(context.Context) error{
		n.openFiles,
		n.readLinkEras,
		n.openCache,
		n.openQueue,
		n.openSearch,
		n.openMesh,
	} {
		if err := open(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (n *Node) now() time.Time {
	if n.config.Clock != nil {
		return n.config.Clock()
	}
	return time.Now()
}

// Close releases the databases and connections.
func (n *Node) Close() (err error) {
	n.egress.Close()
	if n.mesh != nil {
		n.mesh.Close()
	}
	for _, copies := range n.caches {
		copies.Close()
	}
	err = n.closeBackends()
	if n.registryDB != nil {
		err = errors.Join(err, n.registryDB.Close())
	}
	for _, database := range n.databases {
		err = errors.Join(err, database.Close())
	}
	if n.files != nil {
		err = errors.Join(err, n.files.Close())
	}
	if n.folderLock != nil {
		err = errors.Join(err, n.folderLock.Close())
	}
	return err
}
