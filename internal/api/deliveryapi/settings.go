package deliveryapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/consent"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

// Settings is a merchant's rules, from the services that keep them.
type Settings struct {
	policy.Settings
	RequireApproval bool   `json:"require_approval" doc:"Whether a second person must approve a campaign before it goes out."`
	FileEncoding    string `json:"file_encoding" doc:"That of imported text files that are not Unicode. It starts as Excel's in the merchant's region."`
}

// SettingsChange holds the rules to replace.
type SettingsChange struct {
	SendWindow      rest.Optional[*policy.SendWindow]    `json:"send_window,omitempty" doc:"Null turns it off."`
	MarketingCaps   rest.Optional[[]policy.MarketingCap] `json:"marketing_caps,omitempty" maxItems:"10" doc:"Null or [] turns them off."`
	RequireConsent  *bool                                `json:"require_consent,omitempty"`
	RequireApproval *bool                                `json:"require_approval,omitempty"`
	FileEncoding    *string                              `json:"file_encoding,omitempty" maxLength:"40" doc:"Such as gbk, big5 or windows-1252. Empty goes back to the region's."`
}

func (h *handlers) settingsRoutes() {
	rest.Route(h.router, rest.Operation("GET /settings", "get-settings", "Get the settings", http.StatusOK, access.ReadCampaigns),
		func(ctx context.Context, c rest.Caller, _ *struct{}) (Settings, error) { return h.settings(ctx, c) })
	rest.Route(h.router, rest.Operation("PATCH /settings", "change-settings", "Change the settings", http.StatusOK, access.WriteSettings),
		func(ctx context.Context, c rest.Caller, in *rest.WithBody[SettingsChange]) (Settings, error) {
			encoding := in.Body.FileEncoding
			if encoding != nil {
				if err := merchant.CheckFileEncoding(*encoding); err != nil { // Before any other setting has changed.
					return Settings{}, err
				}
			}
			window, hasWindow := in.Body.SendWindow.Get()
			caps, hasCaps := in.Body.MarketingCaps.Get()
			required := in.Body.RequireConsent
			_, err := h.Delivery.Consent.ChangeSettings(ctx, c.Merchant.ID, consent.SettingsChange{
				Settings: policy.Settings{SendWindow: window, MarketingCaps: caps, RequireConsent: required != nil && *required},
				Window:   hasWindow, Caps: hasCaps, Consent: required != nil,
			})
			if err == nil && in.Body.RequireApproval != nil {
				err = h.CampaignCalls.RequireApproval(ctx, c.Merchant.ID, *in.Body.RequireApproval)
			}
			if err == nil && encoding != nil {
				c.Merchant, err = h.CustomerCalls.SetFileEncoding(ctx, c.Merchant.ID, *encoding)
			}
			if err != nil {
				return Settings{}, err
			}
			return h.settings(ctx, c)
		})
}

func (h *handlers) settings(ctx context.Context, c rest.Caller) (all Settings, err error) {
	all.FileEncoding = c.Merchant.Encoding()
	if all.Settings, err = h.Delivery.Consent.Settings(ctx, c.Merchant.ID); err == nil {
		all.RequireApproval, err = h.CampaignCalls.RequiresApproval(ctx, c.Merchant.ID)
	}
	return all, err
}
