package app

import (
	"context"
	"maps"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/infra/logs"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
	"github.com/hongyan-sms/hongyan/internal/service/ops/alerting"
	"github.com/hongyan-sms/hongyan/internal/service/ops/asset"
	"github.com/hongyan-sms/hongyan/internal/service/ops/backup"
	"github.com/hongyan-sms/hongyan/internal/service/ops/flow"
	"github.com/hongyan-sms/hongyan/internal/service/schedule"
)

// This file makes the components of the ops service.

// How many rate-limit windows of each length a node remembers. A window with one request in it needs about 250 bytes.
const (
	maxRequestWindows = 50_000
	maxNumberWindows  = 200_000
)

func (n *Node) newFlowControl() *flow.Control {
	return flow.New(flow.Deps{
		Settings: func() flow.Settings { return n.settings.Settings().Flow }, Log: n.Log,
		// Requests come in real time, even while the demo makes up its history.
		Requests: n.limiter(time.Now, maxRequestWindows, n.config.HostedServices()...),
		// Only the delivery service, which has the keys, counts by phone number.
		Numbers: n.limiter(n.now, maxNumberWindows, "delivery"), Digest: n.keys.Digest,
	})
}

func (n *Node) newAssets() *asset.Service {
	return asset.New(asset.Deps{
		DB: n.databases["ops"], Files: n.files, Log: n.Log, Clock: n.now,
		Links: n.linkSigner("ops", "asset link"), CheckGrant: n.calls.customer.CheckGrant, PublicURL: n.config.PublicURL,
		Campaigns: exists(n.calls.campaign.API.Get), Customers: exists(n.calls.customer.API.PhoneOf),
	})
}

func exists[T any](get func(context.Context, ident.Merchant, ident.ID) (T, error)) asset.Exists {
	return func(ctx context.Context, merchant ident.Merchant, id ident.ID) error {
		_, err := get(ctx, merchant, id)
		return err
	}
}

func (n *Node) newBackupJob() *backup.Job {
	return &backup.Job{
		Folder: n.config.BackupFolder(), DataDir: n.config.Data, Source: n.config.BackupSource, OpsDB: n.databases["ops"],
		HasAllDatabases: n.config.hasAllDatabases(), HostsScheduler: n.config.Hosts("schedule"), Cadence: n.calls.schedule.Cadence,
		Keep: func(ctx context.Context) (int, error) {
			settings, err := n.fetchSettings(ctx)
			return settings.BackupsKept, err
		},
	}
}

func (n *Node) newAlerting(watches map[string]alert.Watch) *alerting.Service {
	return alerting.New(alerting.Deps{
		DB: n.databases["ops"], Log: n.Log, Clock: n.now, PublicURL: n.config.PublicURL, Proxy: n.config.OutboundProxy,
		Scheduler: watches[schedule.WatchName], Watches: watches, NodeWatches: n.nodeWatches(),
		Channels: n.calls.delivery.AlertChannels, Addresses: delivery.AddressKinds(n.providers()), Notify: n.calls.delivery.Notifications.Notify,
		HeartbeatURL: func() string { return n.settings.Settings().HeartbeatURL },
		Language: alerting.LanguageByRegion(func(ctx context.Context, id ident.Merchant) (string, error) {
			found, err := n.calls.customer.API.Merchant(ctx, id)
			return found.Region, err
		}),
	})
}

// nodeWatches returns the watches that see only this node. Their names are stored with their alerts.
func (n *Node) nodeWatches() map[string]alert.Watch {
	host := hostname()
	watches := map[string]alert.Watch{
		"disk":     alerting.LowDisk(host, n.config.Data, func() int { return n.settings.Settings().LowDiskPercent }),
		"registry": n.nodeList.RegistryConditions(host),
		"parts":    n.backendWatch(host),
		"errors":   alerting.LoggedErrors(n.now, host, func() int64 { return logs.TakeErrors(n.Log) }),
		"refusals": alerting.RateLimiting(n.now, n.Flow.TakeRefusals),
	}
	for _, d := range n.hostedDefinitions() {
		maps.Copy(watches, d.NodeWatches)
	}
	return watches
}
