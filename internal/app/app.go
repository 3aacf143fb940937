// Package app configures a node, chooses its back ends, connects its services, and starts and stops them. It holds no
// business rule: each service declares its own loops, jobs, alerts and erasure, and definitions.go collects them.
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
	"github.com/hongyan-sms/hongyan/internal/service/ops/backup"
	"github.com/hongyan-sms/hongyan/internal/service/ops/deadwork"
	"github.com/hongyan-sms/hongyan/internal/service/ops/export"
	"github.com/hongyan-sms/hongyan/internal/service/ops/flow"
	"github.com/hongyan-sms/hongyan/internal/service/ops/hold"
	"github.com/hongyan-sms/hongyan/internal/service/ops/managed"
	"github.com/hongyan-sms/hongyan/internal/service/ops/nodes"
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

// Node is one process's share of the platform. The services of roles that it does not host are nil. Nothing runs in the
// background until Serve, so a command can open a node beside a running one.
type Node struct {
	Customer   *customer.Service
	Campaign   *campaign.Service
	Delivery   *delivery.Service
	Schedule   *schedule.Service
	Receivable *receivable.Service

	// These make up the ops service.
	Ops      *ops.Service
	Alerts   *alerting.Service
	Assets   *asset.Service
	DeadWork *deadwork.Service

	// Every node has these.
	Exports *export.Service
	Holds   *hold.Service
	Flow    *flow.Control
	Queue   queue.Queue
	Memory  *memory.Budget
	Log     *slog.Logger

	config   Config
	secret   []byte
	keys     *keyring.Keyring
	settings liveSettings
	backups  *backup.Job

	// The maps are keyed by service.
	databases  map[string]*db.DB
	epochs     map[string]string
	caches     map[string]*cache.Cache
	indexers   map[string]*indexer.Indexer
	files      FileStore
	folderLock io.Closer
	pools      *db.Pools

	// backends has the servers other than MySQL, by the name of their flag.
	backends    map[string]Backend
	warnings    Warnings
	egress      *egress.Client
	redis       *redis.Client   // It is nil without --redis.
	nacos       *nacos.Client   // It is nil without --nacos.
	nacosCopier *managed.Copier // It is nil unless the node also hosts ops.

	calls      calls
	mesh       *rpc.Mesh
	members    *registry.Membership
	nodeList   *nodes.Service
	registryDB *db.DB
	// standalone is set if no other node can share this node's data.
	standalone bool
	// health says which back ends answered their last ping.
	health   atomic.Pointer[map[string]bool]
	stopping atomic.Bool
}

// Open checks that the data is safe to use, then opens and migrates the databases. The node logs to logOutput.
func Open(ctx context.Context, config Config, logOutput io.Writer) (_ *Node, err error) {
	lock, err := config.lockFolderShared()
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, lock.Close())
		}
	}()
	warnings, err := config.CheckMySQL(ctx)
	if err != nil {
		return nil, err
	}
	if err := config.requireUsable(ctx); err != nil {
		return nil, err
	}
	n, err := OpenUnchecked(ctx, config, logOutput)
	if err != nil {
		return nil, err
	}
	n.folderLock = lock
	maps.Copy(n.warnings, warnings)
	return n, nil
}

// OpenUnchecked is Open without the folder's lock and the checks. It is for a restore or a move, which make their own
// checks and must open data that Open refuses. Never serve such a node.
func OpenUnchecked(ctx context.Context, config Config, logOutput io.Writer) (*Node, error) {
	config.PublicURL = cmp.Or(config.PublicURL, "http://"+config.Listen)
	n := &Node{
		config: config, databases: map[string]*db.DB{}, backends: map[string]Backend{}, warnings: Warnings{},
		egress: egress.New(config.EgressPolicy()), pools: db.NewPools(config.ConnectionBudget()),
	}
	if err := n.openDatabases(ctx); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	n.Log = logs.New(logOutput, n.settings)
	for _, open := range []func(context.Context) error{n.openFiles, n.readEpochs, n.openCaches, n.openQueue, n.openSearch, n.openMesh} {
		if err := open(ctx); err != nil {
			return nil, errors.Join(err, n.Close())
		}
	}
	n.connect()
	return n, nil
}

// openDatabases also loads the keys and the live settings, which are stored in them.
func (n *Node) openDatabases(ctx context.Context) (err error) {
	n.secret, err = n.config.loadOrCreateKey()
	if err != nil {
		return err
	}
	for _, location := range n.config.Locations() {
		database, err := n.openDatabase(ctx, location.Source, location.Schema)
		if err != nil {
			return err
		}
		n.databases[location.Service] = database
	}
	if n.config.Hosts("delivery") {
		n.keys, err = keyring.Open(ctx, n.databases["delivery"], "delivery", n.secret)
		if err != nil {
			return err
		}
	}
	return n.openSettings(ctx)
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
	for _, cache := range n.caches {
		cache.Close()
	}
	for _, backend := range n.backends {
		err = errors.Join(err, backend.Close())
	}
	if n.registryDB != nil {
		err = errors.Join(err, n.registryDB.Close())
	}
	for _, database := range n.databases {
		err = errors.Join(err, database.Close())
	}
	err = errors.Join(err, n.pools.Close())
	if n.files != nil {
		err = errors.Join(err, n.files.Close())
	}
	if n.folderLock != nil {
		err = errors.Join(err, n.folderLock.Close())
	}
	return err
}
