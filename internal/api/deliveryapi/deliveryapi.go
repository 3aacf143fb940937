// Package deliveryapi has the routes of the delivery service: templates, channels, providers' callbacks, messages and
// their log, the blacklist, the sending settings, statistics and wallets.
package deliveryapi

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/api/inuse"
	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
)

// Deps is what the routes work with.
type Deps struct {
	Delivery      *delivery.Service
	InUse         inuse.Campaigns
	CustomerCalls CustomerCalls
	CampaignCalls CampaignCalls
}

// CustomerCalls is what the routes need of the customer service, which may be on another node.
type CustomerCalls struct {
	MerchantNames   func(context.Context, []ident.Merchant) (map[ident.Merchant]string, error)
	Merchant        func(context.Context, ident.Merchant) (merchant.Merchant, error)
	SetFileEncoding func(ctx context.Context, merchant ident.Merchant, name string) (merchant.Merchant, error)
	PhoneOf         func(ctx context.Context, merchant ident.Merchant, customer ident.ID) (phone.Number, error)
}

// CampaignCalls is what the routes need of the campaign service, which may be on another node.
type CampaignCalls struct {
	Get   func(context.Context, ident.Merchant, ident.ID) (campaign.Campaign, error)
	Names func(context.Context, ident.Merchant, []ident.ID) (map[ident.ID]string, error)
	// SampleRecipient returns the member of a campaign's audience whose values fill a test message.
	SampleRecipient func(context.Context, ident.Merchant, ident.ID) (sms.Recipient, error)
	// CheckNoServiceNotice returns an error if a campaign sends the template as a service notice.
	CheckNoServiceNotice func(ctx context.Context, merchant ident.Merchant, template ident.ID) error
	// RequiresApproval reads the merchant's setting, and RequireApproval sets it.
	RequiresApproval func(context.Context, ident.Merchant) (bool, error)
	RequireApproval  func(context.Context, ident.Merchant, bool) error
}

type handlers struct {
	Deps
	router *rest.Router
}

// Register adds the routes to a router.
func Register(router *rest.Router, deps Deps) {
	h := &handlers{Deps: deps, router: router.ForService("delivery")}
	h.templateRoutes()
	h.bindingRoutes()
	h.reviewRoutes()
	h.channelRoutes()
	h.callbackRoutes()
	h.replyRoutes()
	h.messageRoutes()
	h.messageExportRoutes()
	h.archiveRoutes()
	h.testSendRoutes()
	h.statisticsRoutes()
	h.blacklistRoutes()
	h.consentRecordRoutes()
	h.settingsRoutes()
	h.walletRoutes()
	h.walletAdminRoutes()
}
