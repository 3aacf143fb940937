package app

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/token"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/customer"
	"github.com/hongyan-sms/hongyan/internal/service/customer/audit"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
	"github.com/hongyan-sms/hongyan/internal/service/ops/deadwork"
	"github.com/hongyan-sms/hongyan/internal/service/ops/export"
	"github.com/hongyan-sms/hongyan/internal/service/ops/nodes"
	"github.com/hongyan-sms/hongyan/internal/service/receivable"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/chase"
	"github.com/hongyan-sms/hongyan/internal/service/schedule"
)

// connect makes the services that the node hosts, and gives each the few calls that it needs of the others.
func (n *Node) connect() {
	n.calls = n.linkCalls()
	declared := n.linkDeclarations()

	// Every node has these, whatever its roles.
	n.Memory = memory.New(func() int64 { return n.settings.Settings().SegmentMemory })
	n.Flow = n.newFlowControl()
	n.Holds = n.linkHolds()
	n.Exports = &export.Service{
		Files: n.files, Links: token.NewSigner(n.secret, "export link"), CheckGrant: n.calls.customer.CheckGrant, PublicURL: n.config.PublicURL,
	}
	n.backups = n.newBackupJob()
	n.nodeList = &nodes.Service{Members: n.members, Registry: n.registryKind(), Services: Services}

	if n.config.Hosts("customer") {
		n.Customer = n.newCustomer(declared.erasure)
	}
	if n.config.Hosts("campaign") {
		n.Campaign = n.newCampaign()
	}
	if n.config.Hosts("schedule") { // It comes before delivery, which asks a scheduler on the same node directly.
		n.Schedule = n.newSchedule(declared.jobKinds)
	}
	if n.config.Hosts("delivery") {
		n.Delivery = n.newDelivery()
	}
	if n.config.Hosts("receivable") {
		n.Receivable = n.newReceivable()
	}
	if n.config.Hosts("ops") { // It comes last, since alerting takes the other services' node watches.
		n.nacosCopier = n.newNacosCopier()
		n.Assets = n.newAssets()
		n.DeadWork = deadwork.New(n.databases["ops"], n.Queue)
		n.Alerts = n.newAlerting(declared.watches)
	}
}

func (n *Node) newCustomer(erasure service.ErasureSteps) *customer.Service {
	return customer.New(customer.Deps{
		DB: n.databases["customer"], Cache: n.caches["customer"], Files: n.files, Memory: n.Memory, Log: n.Log, Clock: n.now,
		Logins: token.NewSigner(n.secret, "login"), PublicURL: n.config.PublicURL,
		Erasure: erasure, DeleteExports: n.Exports.Withdraw, Scheduler: n.calls.schedule.Jobs,
		SetSuspended: n.calls.delivery.SetSuspended, RecentlyActive: n.calls.delivery.RecentContacts, SyncConsent: n.calls.delivery.UpdateConsent,
		CampaignRules: func(ctx context.Context, merchant ident.Merchant) ([]directory.NamedRule, error) {
			rules, err := n.calls.campaign.RulesInUse(ctx, merchant)
			return xslices.Map(rules, func(r campaign.RuleInUse) directory.NamedRule {
				return directory.NamedRule{Name: r.Campaign, Rule: r.Rule, TemplateFields: r.Prints}
			}), err
		},
	})
}

func (n *Node) newCampaign() *campaign.Service {
	customers := n.calls.customer
	return campaign.New(campaign.Deps{
		DB: n.databases["campaign"], Cache: n.caches["campaign"], Log: n.Log, Clock: n.now,
		Audiences: customers.Audiences, People: customers.People, Batches: n.calls.delivery.Batches,
		Scheduler: n.calls.schedule.Jobs, Deleted: n.calls.ops.ForgetCampaign,
		LaunchLease: func() time.Duration { return n.settings.Settings().LaunchLease },
		Suspended: func(ctx context.Context, id ident.Merchant) (bool, error) {
			found, err := customers.API.Merchant(ctx, id)
			return found.State == merchant.Suspended, err
		},
		Copied: func(ctx context.Context, c campaign.Copy) error {
			actor, action, details := c.AuditEntry()
			return customers.API.Audit(ctx, c.Merchant, audit.Entry{
				ID: c.Campaign, Actor: actor, Action: action, TargetID: c.Campaign.String(), TargetName: c.Name, Details: details,
			})
		},
	})
}

func (n *Node) newSchedule(kinds []job.Kind) *schedule.Service {
	return schedule.New(schedule.Deps{
		DB: n.databases["schedule"], Index: n.indexers["schedule"], Files: n.files, Log: n.Log, Locks: n.locker(),
		Node: fmt.Sprintf("%s:%d", hostname(), os.Getpid()), Kinds: append(kinds, n.backups.Kind()),
	})
}

func (n *Node) newDelivery() *delivery.Service {
	oldCopy := delivery.OldCopyDeps{Location: n.config.Location("delivery"), LiftIdleHold: n.Holds.LiftIfIdle}
	if n.Schedule != nil {
		oldCopy.SchedulerTraces = n.Schedule.Traces
	}
	return delivery.New(delivery.Deps{
		DB: n.databases["delivery"], Cache: n.caches["delivery"], Index: n.indexers["delivery"], Files: n.files, Keys: n.keys,
		Memory: n.Memory, Log: n.Log, Clock: n.now, PublicURL: n.config.PublicURL,
		Providers: n.providers(), Tickets: n.ticketQueue(), WithNacos: n.nacos != nil, OldCopy: oldCopy,
		AdmitSingle: n.Flow.AdmitSingle, ForgetRateLimits: n.Flow.ForgetNumber,
		Customers: n.calls.customer.Fields, Consents: n.calls.customer.Consent,
		Report: n.calls.campaign.Report, Archived: n.calls.campaign.Archived, CampaignNames: n.calls.campaign.API.Names,
		RunJobSoon: n.calls.schedule.RunSoon, DropOldRunIndices: n.calls.schedule.DropOldMonths, LowBalances: n.calls.ops.LowBalances,
		RetryDelays: func() []time.Duration { return n.settings.Settings().RetryDelays },
		Retention: func(ctx context.Context) (delivery.Retention, error) {
			settings, err := n.fetchSettings(ctx)
			return delivery.Retention{ArchiveAfterDays: settings.ArchiveAfterDays, DeleteAfterDays: settings.RetentionDays}, err
		},
	})
}

func (n *Node) newReceivable() *receivable.Service {
	sender := n.calls.delivery
	s := receivable.New(n.files, n.Memory, chase.Deps{
		DB: n.databases["receivable"], Log: n.Log, Clock: n.now, Links: n.linkSigner("receivable", "digest link"), PublicURL: n.config.PublicURL,
		Jobs: n.calls.schedule.Jobs, Notifications: sender.Notifications, NoticeTemplate: sender.DigestNotice,
		Channels: sender.DigestChannels, Announce: sender.AnnounceDigest, Held: sender.MayBeOldCopy,
		Merchant: func(ctx context.Context, id ident.Merchant) (receivable.Merchant, error) {
			m, err := n.calls.customer.API.Merchant(ctx, id)
			return receivable.Merchant{ID: m.ID, Name: m.Name, Timezone: m.Timezone, Region: m.Region, Currency: m.Currency, FileEncoding: m.Encoding()}, err
		},
	})
	s.ShareEncodings(n.calls.customer.AdoptFileEncoding)
	return s
}
