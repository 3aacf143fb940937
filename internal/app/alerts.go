package app

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/infra/logs"
	"github.com/hongyan-sms/hongyan/internal/infra/rpc"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/health"
	"github.com/hongyan-sms/hongyan/internal/service/ops/alerting"
)

func (n *Node) alerting(watches map[string]alert.Watch) *alerting.Service {
	var addresses []string
	for _, kind := range n.providers() {
		if kind.Address != "" && !slices.Contains(addresses, kind.Address) {
			addresses = append(addresses, kind.Address)
		}
	}
	watches["dead work"] = func(ctx context.Context) ([]alert.Condition, error) { return n.DeadWork.Conditions(ctx) }
	watches["nodes"], watches["settings"] = n.nodeList().Conditions, n.settingsConditions
	return alerting.New(alerting.Deps{
		DB: n.databases["ops"], Log: n.Log, Clock: n.now, PublicURL: n.config.PublicURL,
		Scheduler: n.calls.schedule.Troubles, Watches: watches, NodeWatches: n.nodeWatches(),
		Channels: n.calls.delivery.AlertChannels, Addresses: addresses, Language: n.alertLanguage, Notify: n.calls.delivery.Notes.Notify,
		HeartbeatURL: func() string { return n.settings.Settings().HeartbeatURL }, Proxy: n.config.OutboundProxy,
	})
}

// watches is what the other services have to say.
func (n *Node) watches() map[string]alert.Watch {
	watches := map[string]alert.Watch{"campaigns": n.calls.campaign.Troubles, "receivables": n.calls.receivable.Troubles}
	watches["backups"], watches["holds"] = n.backupWatch(), n.Holds.Conditions
	for name := range health.Watches(health.Deps{}) {
		watches[name] = rpc.Link(n.mesh, "delivery", "Watches."+name, func() alert.Watch { return health.Watches(n.healthDeps())[name] })
	}
	return watches
}

func (n *Node) healthDeps() health.Deps {
	return health.Deps{
		DB: n.databases["delivery"], Clock: n.now, Batches: n.Delivery.Batches, Channels: n.Delivery.Channels,
		Campaigns: n.calls.campaign.API.Names, LowBalances: n.calls.ops.LowBalances,
	}
}

func (n *Node) nodeWatches() map[string]alert.Watch {
	host, _ := os.Hostname() // It only labels alerts.
	watches := map[string]alert.Watch{
		"disk":     alerting.LowDisk(host, n.config.Data, func() int { return n.settings.Settings().LowDiskPercent }),
		"registry": n.nodeList().RegistryConditions(host),
		"parts":    n.backendWatch(host),
		"errors":   alerting.LoggedErrors(n.now, host, func() int64 { return logs.TakeErrors(n.Log) }),
		"refusals": alerting.RateLimiting(n.now, n.Flow.TakeRefusals),
	}
	if slices.Contains(n.config.HostedServices(), "delivery") {
		watches["logins"] = func(ctx context.Context) ([]alert.Condition, error) { return health.LoggedOut(n.healthDeps())(ctx) }
	}
	return watches
}

func (n *Node) alertChannels(ctx context.Context, merchant ident.Merchant) (own []alerting.Channel, err error) {
	listed, err := n.Delivery.Channels.List(ctx, merchant, page.Request{Limit: 1000})
	slices.SortStableFunc(listed.Items, func(a, b channel.Channel) int { return cmp.Compare(a.Priority, b.Priority) })
	for _, c := range listed.Items {
		for _, kind := range n.Delivery.Channels.Kinds() {
			if c.Staff && kind.Name == c.Kind {
				own = append(own, alerting.Channel{
					ID: c.ID, Name: c.Name, Address: kind.Address, Webhook: kind.Address == "" && !kind.Group, Enabled: c.Enabled,
				})
			}
		}
	}
	return own, err
}

func (n *Node) alertLanguage(ctx context.Context, merchant ident.Merchant) (problem.Language, error) {
	if merchant == alerting.Operator {
		return problem.English, nil
	}
	found, err := n.calls.customer.API.Merchant(ctx, merchant)
	if found.Region == "CN" {
		return problem.Chinese, nil
	}
	return problem.English, err
}
