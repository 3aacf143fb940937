package api

import (
	"context"
	"net/http"
	"net/netip"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/customer/account"
	"github.com/hongyan-sms/hongyan/internal/service/customer/audit"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
)

// Elsewhere is how a node that does not run every service reaches the others.
type Elsewhere struct {
	Hosts func(service string) bool
	// Forward has a node that runs a service answer a request. After an error nothing has been written.
	Forward func(w http.ResponseWriter, r *http.Request, service string, client netip.Addr) error
}

// CustomerCalls is what the routes of every service need of the customer service.
type CustomerCalls struct {
	Authenticate       func(ctx context.Context, key string) (merchant.Bearer, error)                                   `rpc:"Authenticate"`
	AuthenticateCached func(ctx context.Context, key string) (merchant.Bearer, error)                                   `rpc:"AuthenticateCached"`
	Resume             func(ctx context.Context, cookie string) (account.Login, error)                                  `rpc:"Resume"`
	ResumeCached       func(ctx context.Context, cookie string) (account.Login, error)                                  `rpc:"ResumeCached"`
	Merchant           func(context.Context, ident.Merchant) (merchant.Merchant, error)                                 `rpc:"Merchant"`
	SetFileEncoding    func(ctx context.Context, merchant ident.Merchant, name string) (merchant.Merchant, error)       `rpc:"SetFileEncoding"`
	Audit              func(context.Context, ident.Merchant, audit.Entry) error                                         `rpc:"Audit"`
	ConfirmAudit       func(context.Context, ident.Merchant, audit.Entry) error                                         `rpc:"ConfirmAudit"`
	WithdrawAudit      func(ctx context.Context, merchant ident.Merchant, entry ident.ID) error                         `rpc:"WithdrawAudit"`
	AdmitLookups       func(ctx context.Context, merchant ident.Merchant, actor ident.ID, numbers []phone.Number) error `rpc:"AdmitLookups"`
	AdmitMaskedRule    func(ctx context.Context, merchant ident.Merchant, rule string) error                            `rpc:"AdmitMaskedRule"`
	PhoneOf            func(ctx context.Context, merchant ident.Merchant, customer ident.ID) (phone.Number, error)      `rpc:"PhoneOf"`
	HasImport          func(context.Context, ident.Merchant, ident.ID) (bool, error)                                    `rpc:"HasImport"`
}

// CampaignCalls is what other services' routes need of the campaign service.
type CampaignCalls struct {
	Get                  func(context.Context, ident.Merchant, ident.ID) (campaign.Campaign, error)     `rpc:"Get"`
	Names                func(context.Context, ident.Merchant, []ident.ID) (map[ident.ID]string, error) `rpc:"Names"`
	Model                func(context.Context, ident.Merchant, ident.ID) (sms.Recipient, error)         `rpc:"Model"`
	CheckUnused          func(context.Context, ident.Merchant, campaign.Part) error                     `rpc:"CheckUnused"`
	CheckNoServiceNotice func(ctx context.Context, merchant ident.Merchant, template ident.ID) error    `rpc:"CheckNoServiceNotice"`
	Keepers              func(context.Context, ident.Merchant, campaign.Part) ([]campaign.Named, error) `rpc:"Keepers"`
	RequiresApproval     func(context.Context, ident.Merchant) (bool, error)                            `rpc:"RequiresApproval"`
	RequireApproval      func(context.Context, ident.Merchant, bool) error                              `rpc:"RequireApproval"`
}

// home says which service answers a request, or "" if any node can. A handler uses no other, but through the calls above.
type home func(http.ResponseWriter, *http.Request) (string, error)

func at(service string) home {
	return func(http.ResponseWriter, *http.Request) (string, error) { return service, nil }
}

// under registers routes that share a home.
func (s *server) under(theirs home, groups ...func()) {
	defer func(outer home) { s.home = outer }(s.home)
	s.home = theirs
	for _, register := range groups {
		register()
	}
}

// forward comes before all else, so that one node alone checks, counts and audits a request.
func (s *server) forward(homeOf home) func(huma.Context, func(huma.Context)) {
	return func(request huma.Context, next func(huma.Context)) {
		r, w := humago.Unwrap(request)
		service, err := homeOf(w, r)
		if err == nil && (service == "" || s.Elsewhere.Hosts(service)) {
			next(request)
			return
		}
		if err == nil {
			err = s.Elsewhere.Forward(w, r, service, addressOf(r.Context()))
			if answer, ok := w.(*recorder); ok {
				answer.relayed = err == nil
			}
		}
		if err != nil {
			s.writeError(w, r, err)
		}
	}
}
