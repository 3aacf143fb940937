package api

import (
	"context"
	"net/http"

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
	SendWindow      optional[*policy.SendWindow]    `json:"send_window,omitempty" doc:"Null turns it off."`
	MarketingCaps   optional[[]policy.MarketingCap] `json:"marketing_caps,omitempty" maxItems:"10" doc:"Null or [] turns them off."`
	RequireConsent  *bool                           `json:"require_consent,omitempty"`
	RequireApproval *bool                           `json:"require_approval,omitempty"`
	FileEncoding    *string                         `json:"file_encoding,omitempty" maxLength:"40" doc:"Such as gbk, big5 or windows-1252. Empty goes back to the region's."`
}

func (s *server) settingsRoutes() {
	route(s, operation("GET /settings", "get-settings", "Get the settings", http.StatusOK, access.ReadCampaigns),
		func(ctx context.Context, c caller, _ *struct{}) (Settings, error) { return s.settings(ctx, c) })
	route(s, operation("PATCH /settings", "change-settings", "Change the settings", http.StatusOK, access.WriteSettings),
		func(ctx context.Context, c caller, in *withBody[SettingsChange]) (Settings, error) {
			encoding := in.Body.FileEncoding
			if encoding != nil {
				if err := merchant.CheckFileEncoding(*encoding); err != nil { // Before any other setting has changed.
					return Settings{}, err
				}
			}
			window, caps, required := in.Body.SendWindow, in.Body.MarketingCaps, in.Body.RequireConsent
			_, err := s.Delivery.Consent.ChangeSettings(ctx, c.Merchant.ID, consent.SettingsChange{
				Settings: policy.Settings{SendWindow: window.value, MarketingCaps: caps.value, RequireConsent: required != nil && *required},
				Window:   window.given, Caps: caps.given, Consent: required != nil,
			})
			if err == nil && in.Body.RequireApproval != nil {
				err = s.CampaignCalls.RequireApproval(ctx, c.Merchant.ID, *in.Body.RequireApproval)
			}
			if err == nil && encoding != nil {
				c.Merchant, err = s.CustomerCalls.SetFileEncoding(ctx, c.Merchant.ID, *encoding)
			}
			if err != nil {
				return Settings{}, err
			}
			return s.settings(ctx, c)
		})
}

func (s *server) settings(ctx context.Context, c caller) (all Settings, err error) {
	all.FileEncoding = c.Merchant.Encoding()
	if all.Settings, err = s.Delivery.Consent.Settings(ctx, c.Merchant.ID); err == nil {
		all.RequireApproval, err = s.CampaignCalls.RequiresApproval(ctx, c.Merchant.ID)
	}
	return all, err
}
