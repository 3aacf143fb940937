package app

import (
	"context"
	"encoding/json"

	"github.com/hongyan-sms/hongyan/internal/api"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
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

// calls is what the services ask of each other, by the service that answers. A call works the same wherever that service
// runs. The holds (holds.go) and what the services declare (definitions.go) are linked in the same way.
type calls struct {
	customer   customerCalls
	campaign   campaignCalls
	delivery   deliveryCalls
	schedule   scheduleCalls
	receivable receivableCalls
	ops        opsCalls
}

type customerCalls struct {
	API        api.CustomerCalls                                                           `rpc:"API"`
	Audiences  campaign.Audiences                                                          `rpc:"Audiences"`
	People     func(context.Context, ident.Merchant, access.Scope) ([]access.Actor, error) `rpc:"People"`
	CheckGrant access.GrantChecker                                                         `rpc:"CheckGrant"`
	Fields     template.Customers                                                          `rpc:"Fields"`
	Consent    consent.Customers                                                           `rpc:"Consent"`

	AdoptFileEncoding func(context.Context, ident.Merchant, string) error `rpc:"AdoptFileEncoding"`
	Imports           api.ImportCalls                                     `rpc:"Imports"`
}

type campaignCalls struct {
	API        api.CampaignCalls                                                            `rpc:"API"`
	Report     func(context.Context, messaging.Report) error                                `rpc:"Report"`
	Archived   func(ctx context.Context, merchant ident.Merchant, id, batch ident.ID) error `rpc:"Archived"`
	RulesInUse func(context.Context, ident.Merchant) ([]campaign.RuleInUse, error)          `rpc:"RulesInUse"`
}

type deliveryCalls struct {
	Batches        campaign.Batches                                                                                    `rpc:"Batches"`
	Notifications  chase.Notifications                                                                                 `rpc:"Notifications"`
	SetSuspended   func(context.Context, ident.Merchant, bool) error                                                   `rpc:"SetSuspended"`
	RecentContacts inactive.RecentlyActiveFunc                                                                         `rpc:"RecentContacts"`
	UpdateConsent  directory.SyncConsentFunc                                                                           `rpc:"UpdateConsent"`
	SetSecrets     func(context.Context, map[ident.ID]json.RawMessage) (map[ident.ID]*problem.Problem, error)          `rpc:"SetSecrets"`
	AlertChannels  func(context.Context, []ident.Merchant) (map[ident.Merchant][]alerting.Channel, error)              `rpc:"AlertChannels"`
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

type receivableCalls struct {
	Imports api.ImportCalls `rpc:"Imports"`
}

type opsCalls struct {
	Settings         func(context.Context) (ops.Values, error)                      `rpc:"Settings"`
	ReportConditions func(context.Context, alerting.Report) error                   `rpc:"ReportConditions"`
	LowBalances      func(context.Context) (map[ident.Merchant]money.Amount, error) `rpc:"LowBalances"`
	ForgetCampaign   func(context.Context, ident.Merchant, ident.ID) error          `rpc:"ForgetCampaign"`
}

func (n *Node) linkCalls() calls {
	return calls{
		customer:   rpc.Link(n.mesh, "customer", "Calls", n.localCustomerCalls),
		campaign:   rpc.Link(n.mesh, "campaign", "Calls", n.localCampaignCalls),
		delivery:   rpc.Link(n.mesh, "delivery", "Calls", n.localDeliveryCalls),
		schedule:   rpc.Link(n.mesh, "schedule", "Calls", n.localScheduleCalls),
		receivable: rpc.Link(n.mesh, "receivable", "Calls", n.localReceivableCalls),
		ops:        rpc.Link(n.mesh, "ops", "Calls", n.localOpsCalls),
	}
}
