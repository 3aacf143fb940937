package api

import (
	"context"
	"net/http"
	"net/netip"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/customer/account"
	"github.com/hongyan-sms/hongyan/internal/service/customer/audit"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
)

// Remote is how a node that does not host every service reaches the nodes that host the others.
type Remote struct {
	// Hosts reports whether this node hosts a service.
	Hosts func(service string) bool
	// Forward has a node that hosts the service answer a request. After an error nothing has been written.
	Forward func(w http.ResponseWriter, r *http.Request, service string, client netip.Addr) error
}

// CustomerCalls is what the routes of every service need of the customer service, which may be on another node.
type CustomerCalls struct {
	Authenticate       func(ctx context.Context, key string) (merchant.Bearer, error)                                   `rpc:"Authenticate"`
	AuthenticateCached func(ctx context.Context, key string) (merchant.Bearer, error)                                   `rpc:"AuthenticateCached"`
	Resume             func(ctx context.Context, cookie string) (account.Login, error)                                  `rpc:"Resume"`
	ResumeCached       func(ctx context.Context, cookie string) (account.Login, error)                                  `rpc:"ResumeCached"`
	Merchant           func(context.Context, ident.Merchant) (merchant.Merchant, error)                                 `rpc:"Merchant"`
	MerchantNames      func(context.Context, []ident.Merchant) (map[ident.Merchant]string, error)                       `rpc:"MerchantNames"`
	SetFileEncoding    func(ctx context.Context, merchant ident.Merchant, name string) (merchant.Merchant, error)       `rpc:"SetFileEncoding"`
	Audit              func(context.Context, ident.Merchant, audit.Entry) error                                         `rpc:"Audit"`
	ConfirmAudit       func(context.Context, ident.Merchant, audit.Entry) error                                         `rpc:"ConfirmAudit"`
	WithdrawAudit      func(ctx context.Context, merchant ident.Merchant, entry ident.ID) error                         `rpc:"WithdrawAudit"`
	AdmitLookups       func(ctx context.Context, merchant ident.Merchant, actor ident.ID, numbers []phone.Number) error `rpc:"AdmitLookups"`
	AdmitMaskedRule    func(ctx context.Context, merchant ident.Merchant, rule string) error                            `rpc:"AdmitMaskedRule"`
	PhoneOf            func(ctx context.Context, merchant ident.Merchant, customer ident.ID) (phone.Number, error)      `rpc:"PhoneOf"`
}

// CampaignCalls is what other services' routes need of the campaign service, which may be on another node.
type CampaignCalls struct {
	Get                  func(context.Context, ident.Merchant, ident.ID) (campaign.Campaign, error)         `rpc:"Get"`
	Names                func(context.Context, ident.Merchant, []ident.ID) (map[ident.ID]string, error)     `rpc:"Names"`
	SampleRecipient      func(context.Context, ident.Merchant, ident.ID) (sms.Recipient, error)             `rpc:"SampleRecipient"`
	CheckUnused          func(context.Context, ident.Merchant, campaign.Resource) error                     `rpc:"CheckUnused"`
	CheckNoServiceNotice func(ctx context.Context, merchant ident.Merchant, template ident.ID) error        `rpc:"CheckNoServiceNotice"`
	ListUnaffected       func(context.Context, ident.Merchant, campaign.Resource) ([]campaign.Named, error) `rpc:"ListUnaffected"`
	RequiresApproval     func(context.Context, ident.Merchant) (bool, error)                                `rpc:"RequiresApproval"`
	RequireApproval      func(context.Context, ident.Merchant, bool) error                                  `rpc:"RequireApproval"`
}

// ImportCalls is what the import routes need of each service that runs imports.
type ImportCalls struct {
	// Kind returns the kind of one of the service's imports, or a problem of the kind NotFound.
	Kind func(context.Context, ident.Merchant, ident.ID) (string, error) `rpc:"Kind"`
}
