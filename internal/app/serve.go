package app

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"runtime/debug"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hongyan-sms/hongyan/internal/api"
	"github.com/hongyan-sms/hongyan/internal/lib/token"
	"github.com/hongyan-sms/hongyan/web"
)

// shutdownTimeout is how long requests in progress may take to end when the node stops.
const shutdownTimeout = 15 * time.Second

// OpenAPI returns the description of every route.
func OpenAPI() ([]byte, error) { return api.OpenAPI(Version()) }

// Serve answers requests and does the background work until ctx ends. It then lets the calls to providers finish and
// records their answers, so a clean stop leaves nothing unknown.
func (n *Node) Serve(ctx context.Context, listener net.Listener) error {
	internal, address, err := n.prepare(ctx, listener.Addr().String())
	if err != nil {
		if ctx.Err() != nil { // A stop that comes this early is clean too.
			err = nil
		}
		return errors.Join(err, listener.Close())
	}
	self := n.describeSelf(address)
	telemetry, err := n.startTelemetry(ctx, self)
	if err != nil {
		if internal != nil {
			_ = internal.Close()
		}
		return errors.Join(err, listener.Close())
	}
	defer telemetry.stop()
	n.logWarnings(ctx)
	deregister := startLoops(ctx, func(ctx context.Context) { n.members.Run(ctx, n.Log, self) })
	stopLoops := startLoops(ctx, n.loops()...)
	public := &http.Server{
		Handler: n.handler(telemetry), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(n.Log.Handler(), slog.LevelWarn),
	}
	go debug.FreeOSMemory() // Describing the routes leaves megabytes of garbage, which an idle node would keep.

	servers := []*http.Server{public}
	serving, stopped := errgroup.WithContext(ctx)
	serving.Go(func() error { return ignoreServerClosed(public.Serve(listener)) })
	if internal != nil {
		server := n.mesh.Server(public.Handler)
		servers = append(servers, server)
		serving.Go(func() error { return ignoreServerClosed(server.ServeTLS(internal, "", "")) })
	}
	n.Log.InfoContext(ctx, "serving", "address", listener.Addr().String(), "node", address, "roles", n.config.HostedServices(), "version", Version())

	<-stopped.Done()
	n.Log.InfoContext(ctx, "stopping")
	n.stopping.Store(true)
	_ = n.members.Beat(context.WithoutCancel(ctx), self()) // The other nodes then prefer nodes that stay up. If this fails, the next heartbeat logs it.
	time.Sleep(n.config.Drain)
	stopLoops() // The API stays up meanwhile, because receipts may arrive for the calls that are still in flight.
	shutDown(ctx, servers)
	deregister()
	n.Log.InfoContext(ctx, "stopped")
	return serving.Wait()
}

// prepare does what must come before anything is sent or scheduled. It returns the node's address, and the listener
// for other nodes unless the node is standalone.
func (n *Node) prepare(ctx context.Context, public string) (internal net.Listener, address string, err error) {
	if n.Delivery != nil {
		if err := n.Delivery.HoldIfOldCopy(ctx); err != nil {
			return nil, "", err
		}
	}
	if err := n.ensureStandingJobs(ctx); err != nil {
		return nil, "", err
	}
	if n.config.Search == "" { // This node will record none of its changes for the indexers.
		if err := n.MarkSearchStale(ctx); err != nil {
			return nil, "", err
		}
	}
	n.health.Store(new(n.pingAll(ctx)))
	if n.standalone {
		n.dropUnfinishedFiles(ctx)
		return nil, public, nil
	}
	return n.config.listenInternally()
}

func (n *Node) handler(telemetry *telemetry) http.Handler {
	deps := api.Deps{
		Customer: n.Customer, Campaign: n.Campaign, Delivery: n.Delivery, Assets: n.Assets, Ops: n.Ops, Flow: n.Flow,
		Schedule: n.Schedule, Receivable: n.Receivable, Alerts: n.Alerts, DeadWork: n.DeadWork, Exports: n.Exports, Nodes: n.nodeList, Holds: n.Holds,
		CustomerCalls: n.calls.customer.API, CampaignCalls: n.calls.campaign.API, Settings: n.settings.Settings,
		ImportCalls: []api.ImportCalls{n.calls.customer.Imports, n.calls.receivable.Imports},
		Cursors:     token.NewSigner(n.secret, "cursor"), Console: web.Handler(), PublicURL: n.config.PublicURL, TrustedProxies: n.config.TrustedProxies,
		Log: n.Log, Version: Version(), Ready: n.ready, Stopping: n.stopping.Load, OnResponse: telemetry.answered,
	}
	if !n.config.HostsAll() {
		deps.Remote = &api.Remote{Hosts: n.config.Hosts, Forward: n.mesh.Forward}
	}
	return api.New(deps)
}

// startLoops runs each loop in a goroutine. They go on after ctx ends, until stop is called, which waits for them.
func startLoops(ctx context.Context, loops ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	for _, run := range loops {
		running.Go(func() { run(ctx) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}

func shutDown(ctx context.Context, servers []*http.Server) {
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	var closing sync.WaitGroup
	for _, server := range servers {
		closing.Go(func() {
			if server.Shutdown(grace) != nil {
				_ = server.Close()
			}
		})
	}
	closing.Wait()
}

func ignoreServerClosed(err error) error {
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}
