package app

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/api"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/consent"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/template"
	"github.com/hongyan-sms/hongyan/internal/service/ops/alerting"
	"github.com/hongyan-sms/hongyan/internal/service/receivable"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/chase"
	"github.com/hongyan-sms/hongyan/internal/service/schedule"
)

// These functions return the calls of a service that this node hosts. Each runs once, at the first call to its service.

func (n *Node) localCustomerCalls() customerCalls {
	c, segments := n.Customer, n.Customer.Segments
	return customerCalls{
		API: api.CustomerCalls{
			Authenticate: c.Merchants.Authenticate, AuthenticateCached: c.Merchants.AuthenticateCached,
			Resume: c.Accounts.Resume, ResumeCached: c.Accounts.ResumeCached, Merchant: c.Merchants.Get, Audit: c.Audit.Record,
			ConfirmAudit: c.Audit.Confirm, WithdrawAudit: c.Audit.Withdraw, SetFileEncoding: c.Merchants.SetFileEncoding,
			MerchantNames: c.Merchants.Names, AdmitLookups: c.Accounts.ThrottleLookups, AdmitMaskedRule: segments.CheckMaskedRule,
			PhoneOf: func(ctx context.Context, merchant ident.Merchant, id ident.ID) (phone.Number, error) {
				found, err := c.Directory.Get(ctx, merchant, id)
				return found.Phone, err
			},
		},
		Audiences: campaign.Audiences{
			Check: segments.Check, Rules: segments.Rules, RuleEditors: segments.RuleEditors, Size: segments.Size, Members: segments.Members,
			Attributes: segments.Attributes, Freeze: segments.Freeze, Page: segments.Page, Release: segments.Release,
		},
		Fields:     template.Customers{Values: c.Directory.Values, Attributes: c.Lookup.AttributeNames},
		People:     c.Accounts.UsersWithScope,
		CheckGrant: c.Accounts.CheckGrant,
		Consent:    consent.Customers{SyncOptOuts: c.Directory.SyncOptOuts, History: c.Directory.ConsentsOf, Upgrade: c.Directory.UpgradeConsent},

		AdoptFileEncoding: c.Merchants.AdoptFileEncoding,
		Imports:           api.ImportCalls{Kind: c.ImportPipeline.KindOf},
	}
}

func (n *Node) localCampaignCalls() campaignCalls {
	c := n.Campaign
	return campaignCalls{
		API: api.CampaignCalls{
			Get: c.Get, Names: c.Names, SampleRecipient: c.SampleRecipient, CheckUnused: c.CheckUnused, ListUnaffected: c.ListUnaffected,
			CheckNoServiceNotice: c.CheckNoServiceNotice,
			RequiresApproval:     c.RequiresApproval, RequireApproval: c.RequireApproval,
		},
		Report: c.Report, Archived: c.Archived, RulesInUse: c.RulesInUse,
	}
}

func (n *Node) localDeliveryCalls() deliveryCalls {
	d := n.Delivery
	batches := d.Archive.Batches()
	return deliveryCalls{
		Batches: campaign.Batches{
			Check: batches.ValidateDraft, Quote: batches.Quote, Texts: batches.Texts, TextEditor: batches.LastEditor, Preflight: batches.Preflight,
			Warnings: template.Warnings, Begin: batches.Begin, Stage: batches.Stage, Apply: batches.Apply, Progress: batches.Progress,
			Sync: d.Bindings.SyncForLaunch,
		},
		Notifications: chase.Notifications{Notify: d.Messages.Notify, Statuses: d.Messages.Statuses, Withdraw: d.Messages.Withdraw},
		SetSuspended:  d.Batches.SetSuspended, RecentContacts: d.Archive.RecentContacts, UpdateConsent: d.Consent.ApplyUpdates, SetSecrets: d.Channels.SetSecrets,
		MayBeOldCopy: d.Batches.MayBeOldCopy,
		AlertChannels: func(ctx context.Context, merchants []ident.Merchant) (map[ident.Merchant][]alerting.Channel, error) {
			found, err := d.AlertChannels(ctx, merchants)
			channels := map[ident.Merchant][]alerting.Channel{}
			for merchant, own := range found {
				channels[merchant] = xslices.Map(own, func(c delivery.AlertChannel) alerting.Channel { return alerting.Channel(c) })
			}
			return channels, err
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
		Jobs:          job.Scheduler{Put: s.Put, Ensure: s.Ensure, Remove: s.Remove, List: s.ListByKind},
		DropOldMonths: s.DropOldMonths, RunSoon: s.Trigger,
		Cadence: func(ctx context.Context, ref job.Ref) (job.Cadence, error) {
			return schedule.CadenceOf(ctx, n.databases["schedule"], ref)
		},
	}
}

func (n *Node) localReceivableCalls() receivableCalls {
	return receivableCalls{Imports: api.ImportCalls{Kind: n.Receivable.ImportPipeline.KindOf}}
}

func (n *Node) localOpsCalls() opsCalls {
	return opsCalls{
		Settings: n.Ops.Values, ReportConditions: n.Alerts.Record, LowBalances: n.Alerts.LowBalances,
		ForgetCampaign: n.Assets.ForgetCampaign,
	}
}
