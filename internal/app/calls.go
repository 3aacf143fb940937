package app

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/api"
	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/rpc"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/inactive"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/consent"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/template"
	"github.com/hongyan-sms/hongyan/internal/service/ops"
	"github.com/hongyan-sms/hongyan/internal/service/ops/alerting"
	"github.com/hongyan-sms/hongyan/internal/service/receivable"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/chase"
)

// calls is all that one service asks of another. Each works the same wherever the other runs.
type calls struct {
	customer   customerCalls
	campaign   campaignCalls
	delivery   deliveryCalls
	schedule   scheduleCalls
	receivable receivableCalls
	ops        opsCalls
	purge      purgeCalls
}

type customerCalls struct {
	API       api.CustomerCalls                                                           `rpc:"API"`
	Audiences campaign.Audiences                                                          `rpc:"Audiences"`
	People    func(context.Context, ident.Merchant, access.Scope) ([]access.Actor, error) `rpc:"People"`
	Stands    access.Stands                                                               `rpc:"Stands"`
	Fields    template.Customers                                                          `rpc:"Fields"`
	Consent   consent.Customers                                                           `rpc:"Consent"`

	AdoptFileEncoding func(context.Context, ident.Merchant, string) error `rpc:"AdoptFileEncoding"`
}

type campaignCalls struct {
	API       api.CampaignCalls                                                            `rpc:"API"`
	Report    func(context.Context, messaging.Report) error                                `rpc:"Report"`
	Archived  func(ctx context.Context, merchant ident.Merchant, id, batch ident.ID) error `rpc:"Archived"`
	Troubles  alert.Watch                                                                  `rpc:"Troubles"`
	KeptRules func(context.Context, ident.Merchant) ([]campaign.Kept, error)               `rpc:"KeptRules"`
}

type deliveryCalls struct {
	Batches        campaign.Batches                                                                                    `rpc:"Batches"`
	Notes          chase.Notes                                                                                         `rpc:"Notes"`
	SetSuspended   func(context.Context, ident.Merchant, bool) error                                                   `rpc:"SetSuspended"`
	InTouch        inactive.InTouch                                                                                    `rpc:"InTouch"`
	TellConsent    directory.Tell                                                                                      `rpc:"TellConsent"`
	Forget         func(context.Context, ident.Merchant, phone.Number) error                                           `rpc:"Forget"`
	SetSecrets     func(context.Context, map[ident.ID]json.RawMessage) (map[ident.ID]*problem.Problem, error)          `rpc:"SetSecrets"`
	AlertChannels  func(context.Context, ident.Merchant) ([]alerting.Channel, error)                                   `rpc:"AlertChannels"`
	DigestChannels func(context.Context, ident.Merchant) ([]chase.Channel, error)                                      `rpc:"DigestChannels"`
	NoticeTemplate func(ctx context.Context, merchant receivable.Merchant, id ident.ID, body string) (ident.ID, error) `rpc:"NoticeTemplate"`
	Announce       func(context.Context, receivable.Merchant, chase.Announcement) error                                `rpc:"Announce"`
	MayBeOldCopy   func(context.Context) (bool, error)                                                                 `rpc:"MayBeOldCopy"`
}

type scheduleCalls struct {
	Jobs          job.Scheduler               `rpc:"Jobs"`
	DropOldMonths func(context.Context) error `rpc:"DropOldMonths"`
	Troubles      alert.Watch                 `rpc:"Troubles"`
}

type receivableCalls struct {
	Troubles alert.Watch `rpc:"Troubles"`
}

type opsCalls struct {
	Values         func(context.Context) (ops.Values, error)                      `rpc:"Values"`
	Hear           func(context.Context, alerting.Report) error                   `rpc:"Hear"`
	LowBalances    func(context.Context) (map[ident.Merchant]money.Amount, error) `rpc:"LowBalances"`
	ForgetCustomer func(context.Context, ident.Merchant, ident.ID) error          `rpc:"ForgetCustomer"`
	ForgetCampaign func(context.Context, ident.Merchant, ident.ID) error          `rpc:"ForgetCampaign"`
}

func (n *Node) link() calls {
	return calls{
		customer:   rpc.Link(n.mesh, "customer", "Calls", n.offerCustomer),
		campaign:   rpc.Link(n.mesh, "campaign", "Calls", n.offerCampaign),
		delivery:   rpc.Link(n.mesh, "delivery", "Calls", n.offerDelivery),
		schedule:   rpc.Link(n.mesh, "schedule", "Calls", n.offerSchedule),
		receivable: rpc.Link(n.mesh, "receivable", "Calls", n.offerReceivable),
		ops:        rpc.Link(n.mesh, "ops", "Calls", n.offerOps),
		purge:      n.linkPurge(),
	}
}

func (n *Node) offerCustomer() customerCalls {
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
		Fields:  template.Customers{Values: c.Directory.Values, Attributes: c.PhoneBook.AttributeNames},
		People:  c.Accounts.People,
		Stands:  c.Accounts.Stands,
		Consent: consent.Customers{FollowBlacklist: c.Directory.FollowBlacklist, History: c.Directory.ConsentsOf, Upgrade: c.Directory.UpgradeConsent},

		AdoptFileEncoding: c.Merchants.AdoptFileEncoding,
	}
}

func (n *Node) offerCampaign() campaignCalls {
	c := n.Campaign
	return campaignCalls{
		API: api.CampaignCalls{
			Get: c.Get, Names: c.Names, Model: c.Model, CheckUnused: c.CheckUnused, Keepers: c.Keepers,
			CheckNoServiceNotice: c.CheckNoServiceNotice,
			RequiresApproval:     c.RequiresApproval, RequireApproval: c.RequireApproval,
		},
		Report: c.Report, Archived: c.Archived, Troubles: c.Conditions, KeptRules: c.KeptRules,
	}
}

func (n *Node) offerDelivery() deliveryCalls {
	d, batches := n.Delivery, n.Delivery.Archive.Batches()
	return deliveryCalls{
		Batches: campaign.Batches{
			Check: batches.Check, Quote: batches.Quote, Texts: batches.Texts, Reviser: batches.Reviser, Forecast: batches.Forecast,
			Warnings: template.Warnings, Begin: batches.Begin, Stage: batches.Stage, Steer: batches.Apply, Progress: batches.Progress,
			Sync: d.Bindings.SyncForLaunch,
		},
		Notes:        chase.Notes{Notify: d.Messages.Notify, Statuses: d.Messages.Statuses, Withdraw: d.Messages.Withdraw},
		SetSuspended: d.Batches.SetSuspended, InTouch: d.Archive.InTouch, TellConsent: d.Consent.Learn, SetSecrets: d.Channels.SetSecrets,
		Forget: func(ctx context.Context, merchant ident.Merchant, number phone.Number) error {
			return errors.Join(d.Consent.Forget(ctx, merchant, number), n.Flow.ForgetNumber(ctx, merchant, number))
		},
		AlertChannels: n.alertChannels, DigestChannels: n.digestChannels, NoticeTemplate: n.noticeTemplate, Announce: n.announce,
		MayBeOldCopy: d.Batches.MayBeOldCopy,
	}
}

func (n *Node) offerSchedule() scheduleCalls {
	s := n.Schedule
	return scheduleCalls{Jobs: job.Scheduler{Put: s.Put, Ensure: s.Ensure, Remove: s.Remove, List: s.Listed}, DropOldMonths: s.DropOldMonths, Troubles: s.Conditions}
}

func (n *Node) offerReceivable() receivableCalls {
	return receivableCalls{Troubles: n.Receivable.Conditions}
}

func (n *Node) offerOps() opsCalls {
	return opsCalls{
		Values: n.Ops.Values, Hear: n.Alerts.Hear, LowBalances: n.Alerts.LowBalances,
		ForgetCustomer: n.Assets.ForgetCustomer, ForgetCampaign: n.Assets.ForgetCampaign,
	}
}
