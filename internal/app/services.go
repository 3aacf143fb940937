package app

import (
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/token"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/customer"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
	"github.com/hongyan-sms/hongyan/internal/service/ops/alerting"
	"github.com/hongyan-sms/hongyan/internal/service/ops/asset"
	"github.com/hongyan-sms/hongyan/internal/service/ops/deadwork"
	"github.com/hongyan-sms/hongyan/internal/service/ops/export"
)

// connect makes the services that the node runs, and gives each the few calls that it needs of the others.
func (n *Node) connect() {
	n.Memory = memory.New(func() int64 { return n.settings.Settings().SegmentMemory })
	n.calls, n.Holds = n.link(), n.holds()
	kinds, watches := n.jobKinds(), n.watches() // Every node links them, since it may have to answer for some.
	n.Flow, n.copier = n.flowControl(), n.nacosCopier()
	n.Exports = &export.Service{Files: n.files, Links: token.NewMint(n.secret, "export link"), Stands: n.grantStands, PublicURL: n.config.PublicURL}
	if n.config.Hosts("customer") {
		n.Customer = n.customers()
	}
	if n.config.Hosts("campaign") {
		n.Campaign = n.campaigns()
	}
	if n.config.Hosts("delivery") {
		n.Delivery = n.deliveries()
	}
	if n.config.Hosts("schedule") {
		n.Schedule = n.scheduler(kinds)
	}
	if n.config.Hosts("receivable") {
		n.Receivable = n.receivables()
	}
	if n.config.Hosts("ops") {
		n.Assets, n.DeadWork, n.Alerts = n.assets(), deadwork.New(n.databases["ops"], n.Queue), n.alerting(watches)
	}
}

// work is what runs in the background, each until its context ends.
func (n *Node) work() []func(context.Context) {
	all := []func(context.Context){n.sweepFiles, n.runSearch, n.watchHealth, n.watchLedger, func(ctx context.Context) { n.settings.Run(ctx, n.Log) }}
	if !n.config.Hosts("ops") {
		all = append(all, func(ctx context.Context) { alerting.NewReporter(n.nodeWatches(), n.calls.ops.Hear).Run(ctx, n.Log) })
	}
	if n.copier != nil {
		all = append(all, n.copier.Run)
	}
	for service, work := range map[string][]func(context.Context){
		"customer": {n.Customer.Run}, "campaign": {n.Campaign.Run}, "delivery": {n.Delivery.Run}, "schedule": {n.Schedule.Run},
		"receivable": {n.Receivable.Run}, "ops": {n.Assets.Run, n.Alerts.Run, n.DeadWork.Run},
	} {
		if n.config.Hosts(service) {
			all = append(all, work...)
		}
	}
	return all
}

func (n *Node) customers() *customer.Service {
	return customer.New(customer.Deps{
		DB: n.databases["customer"], Cache: n.caches["customer"], Files: n.files, Log: n.Log, Clock: n.now,
		Logins: token.NewMint(n.secret, "login"), PublicURL: n.config.PublicURL,
		SetSuspended: n.calls.delivery.SetSuspended, InTouch: n.calls.delivery.InTouch, Scheduler: n.calls.schedule.Jobs,
		KeptRules:   n.keptRules,
		TellConsent: n.calls.delivery.TellConsent,
		Memory:      n.Memory,
		Purge:       n.purge(),
		Forget: func(ctx context.Context, merchant ident.Merchant, id ident.ID, number phone.Number) error {
			return errors.Join(n.calls.delivery.Forget(ctx, merchant, number), n.calls.ops.ForgetCustomer(ctx, merchant, id))
		},
	})
}

func (n *Node) keptRules(ctx context.Context, merchant ident.Merchant) ([]directory.NamedRule, error) {
	kept, err := n.calls.campaign.KeptRules(ctx, merchant)
	return xslices.Map(kept, func(k campaign.Kept) directory.NamedRule {
		return directory.NamedRule{Name: k.Campaign, Rule: k.Rule, Prints: k.Prints}
	}), err
}

func (n *Node) campaigns() *campaign.Service {
	return campaign.New(campaign.Deps{
		DB: n.databases["campaign"], Cache: n.caches["campaign"], Log: n.Log, Clock: n.now,
		Audiences: n.calls.customer.Audiences, Batches: n.calls.delivery.Batches, Scheduler: n.calls.schedule.Jobs,
		Suspended: n.suspended, People: n.calls.customer.People, Copied: n.auditCopy, Deleted: n.calls.ops.ForgetCampaign,
		LaunchLease: func() time.Duration { return n.settings.Settings().LaunchLease },
	})
}

func (n *Node) deliveries() *delivery.Service {
	return delivery.New(delivery.Deps{
		DB: n.databases["delivery"], Cache: n.caches["delivery"], Index: n.indexers["delivery"], Keys: n.keys, Log: n.Log, PublicURL: n.config.PublicURL,
		Providers: n.providers(), Clock: n.now, AdmitSingle: n.Flow.AdmitSingle, Tickets: n.ticketQueue(), WithNacos: n.nacos != nil,
		RetryDelays: func() []time.Duration { return n.settings.Settings().RetryDelays },
		Customers:   n.calls.customer.Fields, Report: n.calls.campaign.Report, Archived: n.calls.campaign.Archived,
		Consents: n.calls.customer.Consent, Memory: n.Memory,
	})
}

func (n *Node) assets() *asset.Service {
	return asset.New(asset.Deps{
		DB: n.databases["ops"], Files: n.files, Log: n.Log, Clock: n.now,
		Links: n.linkSigner("ops", "asset link"), Stands: n.grantStands, PublicURL: n.config.PublicURL,
		Campaigns: exists(n.calls.campaign.API.Get), Customers: exists(n.calls.customer.API.PhoneOf),
	})
}

func exists[T any](get func(context.Context, ident.Merchant, ident.ID) (T, error)) asset.Exists {
	return func(ctx context.Context, merchant ident.Merchant, id ident.ID) error {
		_, err := get(ctx, merchant, id)
		return err
	}
}
