package api

import (
	"cmp"

	"github.com/hongyan-sms/hongyan/internal/api/campaignapi"
	"github.com/hongyan-sms/hongyan/internal/api/customerapi"
	"github.com/hongyan-sms/hongyan/internal/api/deliveryapi"
	"github.com/hongyan-sms/hongyan/internal/api/importapi"
	"github.com/hongyan-sms/hongyan/internal/api/inuse"
	"github.com/hongyan-sms/hongyan/internal/api/opsapi"
	"github.com/hongyan-sms/hongyan/internal/api/receivableapi"
	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/api/scheduleapi"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/customer"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
	"github.com/hongyan-sms/hongyan/internal/service/receivable"
)

// routerDeps picks the dependencies that all routes share.
func routerDeps(deps Deps) rest.Deps {
	calls := deps.CustomerCalls
	return rest.Deps{
		Accounts: rest.AccountCalls{
			Authenticate: calls.Authenticate, AuthenticateCached: calls.AuthenticateCached,
			Resume: calls.Resume, ResumeCached: calls.ResumeCached,
		},
		Audit:          rest.AuditCalls{Record: calls.Audit, Confirm: calls.ConfirmAudit, Withdraw: calls.WithdrawAudit},
		Lookups:        rest.LookupCalls{AdmitNumbers: calls.AdmitLookups, AdmitRule: calls.AdmitMaskedRule},
		Flow:           deps.Flow,
		Exports:        deps.Exports,
		Remote:         (*rest.Remote)(deps.Remote),
		Log:            deps.Log,
		Cursors:        deps.Cursors,
		PublicURL:      deps.PublicURL,
		TrustedProxies: deps.TrustedProxies,
		OnResponse:     deps.OnResponse,
	}
}

// registerRoutes registers every route, including those that this node will forward, and gives each package the
// dependencies that it needs.
func registerRoutes(router *rest.Router, deps Deps) {
	// Registration reads the fields of these services, so an empty value stands in for a service that is hosted elsewhere.
	customerService := cmp.Or(deps.Customer, &customer.Service{})
	deliveryService := cmp.Or(deps.Delivery, &delivery.Service{})
	receivableService := cmp.Or(deps.Receivable, &receivable.Service{})

	customers, campaigns := deps.CustomerCalls, deps.CampaignCalls
	inUse := inuse.Campaigns{CheckUnused: campaigns.CheckUnused, ListUnaffected: campaigns.ListUnaffected, Log: deps.Log}

	customerapi.Register(router, customerapi.Deps{
		Customer: customerService,
		InUse:    inUse,
		MessageRetention: func() (archiveAfterDays, retentionDays int) {
			settings := deps.Settings()
			return settings.ArchiveAfterDays, settings.RetentionDays
		},
	})
	campaignapi.Register(router, deps.Campaign)
	deliveryapi.Register(router, deliveryapi.Deps{
		Delivery: deliveryService,
		InUse:    inUse,
		CustomerCalls: deliveryapi.CustomerCalls{
			MerchantNames: customers.MerchantNames,
			Merchant:      customers.Merchant, SetFileEncoding: customers.SetFileEncoding, PhoneOf: customers.PhoneOf,
		},
		CampaignCalls: deliveryapi.CampaignCalls{
			Get: campaigns.Get, Names: campaigns.Names, SampleRecipient: campaigns.SampleRecipient, CheckNoServiceNotice: campaigns.CheckNoServiceNotice,
			RequiresApproval: campaigns.RequiresApproval, RequireApproval: campaigns.RequireApproval,
		},
	})
	scheduleapi.Register(router, deps.Schedule)
	receivableapi.Register(router, receivableService)
	opsapi.Register(router, opsapi.Deps{
		Ops: deps.Ops, Alerts: deps.Alerts, Assets: deps.Assets, DeadWork: deps.DeadWork,
		Exports: deps.Exports, Holds: deps.Holds, Nodes: deps.Nodes,
	})
	kindFinders := xslices.Map(deps.ImportCalls, func(calls ImportCalls) importapi.KindFinder { return calls.Kind })
	importapi.Register(router, importapi.Deps{Customer: customerService, Receivable: receivableService, KindFinders: kindFinders})
}
