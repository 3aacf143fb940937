package app

import (
	"context"
	"encoding/json"

	"github.com/hongyan-sms/hongyan/internal/api"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/rpc"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/inactive"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/consent"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/template"
	"github.com/hongyan-sms/hongyan/internal/service/ops"
	"github.com/hongyan-sms/hongyan/internal/service/ops/alerting"
	"github.com/hongyan-sms/hongyan/internal/service/receivable"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/chase"
	"github.com/hongyan-sms/hongyan/internal/service/schedule"
)

// calls is what the services ask of each other, by the service that answers. A call works the same wherever that service
// runs. The holds (holds.go) and what the services declare (definitions.go) are linked in the same way.
type calls struct {
	customer customerCalls
	campaign campaignCalls
	delivery deliveryCalls
	schedule scheduleCalls
	ops      opsCalls
}

type customerCalls struct {
	API        api.CustomerCalls                                                           `rpc:"API"`
	Audiences  campaign.Audiences                                                          `rpc:"Audiences"`
	People     func(context.Context, ident.Merchant, access.Scope) ([]access.Actor, error) `rpc:"People"`
	CheckGrant access.Stands                                                               `rpc:"CheckGrant"`
	Fields     template.Customers                                                          `rpc:"Fields"`
	Consent    consent.Customers                                                           `rpc:"Consent"`

	AdoptFileEncoding func(context.Context, ident.Merchant, string) error `rpc:"AdoptFileEncoding"`
}

type campaignCalls struct {
	API        api.CampaignCalls                                                            `rpc:"API"`
	Report     func(context.Context, messaging.Report) error                                `rpc:"Report"`
	Archived   func(ctx context.Context, merchant ident.Merchant, id, batch ident.ID) error `rpc:"Archived"`
	RulesInUse func(context.Context, ident.Merchant) ([]campaign.Kept, error)               `rpc:"RulesInUse"`
}

type deliveryCalls struct {
	Batches        campaign.Batches                                                                                    `rpc:"Batches"`
	Notifications  chase.Notes                                                                                         `rpc:"Notifications"`
	SetSuspended   func(context.Context, ident.Merchant, bool) error                                                   `rpc:"SetSuspended"`
	RecentContacts inactive.InTouch                                                                                    `rpc:"RecentContacts"`
	UpdateConsent  directory.Tell                                                                                      `rpc:"UpdateConsent"`
	SetSecrets     func(context.Context, map[ident.ID]json.RawMessage) (map[ident.ID]*problem.Problem, error)          `rpc:"SetSecrets"`
	AlertChannels  func(context.Context, ident.Merchant) ([]alerting.Channel, error)                                   `rpc:"AlertChannels"`
	DigestChannels func(context.Context, ident.Merchant) ([]chase.Channel, error)                                      `rpc:"DigestChannels"`
	DigestNotice   func(ctx context.Context, merchant receivable.Merchant, id ident.ID, body string) (ident.ID, error) `rpc:"DigestNotice"`
	AnnounceDigest func(context.Context, receivable.Merchant, chase.Announcement) error                                `rpc:"AnnounceDigest"`
	MayBeOldCopy   func(context.Context) (bool, error)                                                                 `rpc:"MayBeOldCopy"`
}

type scheduleCalls struct {
	Jobs          job.Scheduler                                       `rpc:"Jobs"`
	DropOldMonths func(context.Context) error                         `rpc:"DropOldMonths"`
	RunSoon       func(context.Context, job.Ref) error                `rpc:"RunSoon"`
	Cadence       func(context.Context, job.Ref) (job.Cadence, error) `rpc:"Cadence"`
}

type opsCalls struct {
	Settings         func(context.Context) (ops.Values, error)                      `rpc:"Settings"`
	ReportConditions func(context.Context, alerting.Report) error                   `rpc:"ReportConditions"`
	LowBalances      func(context.Context) (map[ident.Merchant]money.Amount, error) `rpc:"LowBalances"`
	ForgetCampaign   func(context.Context, ident.Merchant, ident.ID) error          `rpc:"ForgetCampaign"`
}

func (n *Node) linkCalls() calls {
	return calls{
		customer: rpc.Link(n.mesh, "customer", "Calls", n.localCustomerCalls),
		campaign: rpc.Link(n.mesh, "campaign", "Calls", n.localCampaignCalls),
		delivery: rpc.Link(n.mesh, "delivery", "Calls", n.localDeliveryCalls),
		schedule: rpc.Link(n.mesh, "schedule", "Calls", n.localScheduleCalls),
		ops:      rpc.Link(n.mesh, "ops", "Calls", n.localOpsCalls),
	}
}

func (n *Node) localCustomerCalls() customerCalls {
	c, segments := n.Customer, n.Customer.Segments
	return customerCalls{
		API: api.CustomerCalls{
			Authenticate: c.Merchants.Authenticate, AuthenticateCached: c.Merchants.AuthenticateCached,
			Resume: c.Accounts.Resume, ResumeCached: c.Accounts.ResumeCached, Merchant: c.Merchants.Get, Audit: c.Audit.Record,
			ConfirmAudit: c.Audit.Confirm, WithdrawAudit: c.Audit.Withdraw, SetFileEncoding: c.Merchants.SetFileEncoding,
			AdmitLookups: c.Accounts.AdmitLookups, AdmitMaskedRule: segments.AdmitMaskedRule,
			PhoneOf: func(ctx context.Context, merchant ident.Merchant, id ident.ID) (phone.Number, error) {
				found, err := c.Directory.Get(ctx, merchant, id)
				return found.Phone, err
			},
			HasImport: func(ctx context.Context, merchant ident.Merchant, id ident.ID) (bool, error) {
				_, err := c.Imports.Get(ctx, merchant, id)
				if cause := problem.From(err); cause != nil && cause.Kind == problem.NotFound {
					return false, nil
				}
				return true, err
			},
		},
		Audiences: campaign.Audiences{
			Check: segments.Check, Rules: segments.Rules, Revisers: segments.Revisers, Size: segments.Size, Members: segments.Members,
			Attributes: segments.Attributes, Freeze: segments.Freeze, Page: segments.Page, Release: segments.Release,
		},
		Fields:     template.Customers{Values: c.Directory.Values, Attributes: c.PhoneBook.AttributeNames},
		People:     c.Accounts.People,
		CheckGrant: c.Accounts.Stands,
		Consent:    consent.Customers{FollowBlacklist: c.Directory.FollowBlacklist, History: c.Directory.ConsentsOf, Upgrade: c.Directory.UpgradeConsent},

		AdoptFileEncoding: c.Merchants.AdoptFileEncoding,
	}
}

func (n *Node) localCampaignCalls() campaignCalls {
	c := n.Campaign
	return campaignCalls{
		API: api.CampaignCalls{
			Get: c.Get, Names: c.Names, Model: c.Model, CheckUnused: c.CheckUnused, Keepers: c.Keepers,
			CheckNoServiceNotice: c.CheckNoServiceNotice,
			RequiresApproval:     c.RequiresApproval, RequireApproval: c.RequireApproval,
		},
		Report: c.Report, Archived: c.Archived, RulesInUse: c.KeptRules,
	}
}

func (n *Node) localDeliveryCalls() deliveryCalls {
	d, batches := n.Delivery, n.Delivery.Archive.Batches()
	return deliveryCalls{
		Batches: campaign.Batches{
			Check: batches.Check, Quote: batches.Quote, Texts: batches.Texts, Reviser: batches.Reviser, Forecast: batches.Forecast,
			Warnings: template.Warnings, Begin: batches.Begin, Stage: batches.Stage, Steer: batches.Apply, Progress: batches.Progress,
			Sync: d.Bindings.SyncForLaunch,
		},
		Notifications: chase.Notes{Notify: d.Messages.Notify, Statuses: d.Messages.Statuses, Withdraw: d.Messages.Withdraw},
		SetSuspended:  d.Batches.SetSuspended, RecentContacts: d.Archive.InTouch, UpdateConsent: d.Consent.Learn, SetSecrets: d.Channels.SetSecrets,
		MayBeOldCopy: d.Batches.MayBeOldCopy,
		AlertChannels: func(ctx context.Context, merchant ident.Merchant) ([]alerting.Channel, error) {
			channels, err := d.AlertChannels(ctx, merchant)
			return xslices.Map(channels, func(c delivery.AlertChannel) alerting.Channel { return alerting.Channel(c) }), err
		},
		DigestChannels: func(ctx context.Context, merchant ident.Merchant) ([]chase.Channel, error) {
			channels, err := d.DigestChannels(ctx, merchant)
			return xslices.Map(channels, func(c delivery.DigestChannel) chase.Channel { return chase.Channel(c) }), err
		},
		DigestNotice: func(ctx context.Context, m receivable.Merchant, id ident.ID, body string) (ident.ID, error) {
			return d.DigestNotice(ctx, m.ID, m.Name, id, body)
		},
		AnnounceDigest: func(ctx context.Context, m receivable.Merchant, a chase.Announcement) error {
			_, err := d.Messages.Send(ctx, m.ID, m.Timezone, a.Key, message.Request{Phone: a.To, Template: a.Template, Channels: a.Channels})
			return err
		},
	}
}

func (n *Node) localScheduleCalls() scheduleCalls {
	s := n.Schedule
	return scheduleCalls{
		Jobs:          job.Scheduler{Put: s.Put, Ensure: s.Ensure, Remove: s.Remove, List: s.Listed},
		DropOldMonths: s.DropOldMonths, RunSoon: s.Hasten,
		Cadence: func(ctx context.Context, ref job.Ref) (job.Cadence, error) {
			return schedule.CadenceOf(ctx, n.databases["schedule"], ref)
		},
	}
}

func (n *Node) localOpsCalls() opsCalls {
	return opsCalls{
		Settings: n.Ops.Values, ReportConditions: n.Alerts.Hear, LowBalances: n.Alerts.LowBalances,
		ForgetCampaign: n.Assets.ForgetCampaign,
	}
}
