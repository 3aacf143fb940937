package deliveryapi

import (
	"context"
	"fmt"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/consent"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

// Settings is a merchant's settings, gathered from the three services that keep them.
type Settings struct {
	policy.Settings
	RequireApproval bool   `json:"require_approval" doc:"Whether a second person must approve a campaign before it goes out."`
	FileEncoding    string `json:"file_encoding" doc:"That of imported text files that are not Unicode. It starts as Excel's in the merchant's region."`
}

// SettingsChange holds the settings to replace.
type SettingsChange struct {
	SendWindow      rest.Optional[*policy.SendWindow]    `json:"send_window,omitempty" doc:"Null turns it off."`
	MarketingCaps   rest.Optional[[]policy.MarketingCap] `json:"marketing_caps,omitempty" maxItems:"10" doc:"Null or [] turns them off."`
	RequireConsent  *bool                                `json:"require_consent,omitempty"`
	RequireApproval *bool                                `json:"require_approval,omitempty"`
	FileEncoding    *string                              `json:"file_encoding,omitempty" maxLength:"40" doc:"Such as gbk, big5 or windows-1252. Empty goes back to the region's."`
}

func (h *handlers) settingsRoutes() {
	rest.Route(h.router, rest.Operation("GET /settings", "get-settings", "Get the settings", http.StatusOK, access.ReadCampaigns),
		h.getSettings)
	rest.Route(h.router, rest.Operation("PATCH /settings", "change-settings", "Change the settings", http.StatusOK, access.WriteSettings),
		h.changeSettings)
}

func (h *handlers) getSettings(ctx context.Context, c rest.Caller, _ *struct{}) (Settings, error) {
	sending, err := h.Delivery.Consent.Settings(ctx, c.Merchant.ID)
	if err != nil {
		return Settings{}, fmt.Errorf("get sending settings: %w", err)
	}
	requireApproval, err := h.CampaignCalls.RequiresApproval(ctx, c.Merchant.ID)
	if err != nil {
		return Settings{}, fmt.Errorf("get approval setting: %w", err)
	}
	return Settings{Settings: sending, RequireApproval: requireApproval, FileEncoding: c.Merchant.Encoding()}, nil
}

// changeSettings changes the settings in three services, one after another. A failure leaves the earlier changes in place.
func (h *handlers) changeSettings(ctx context.Context, c rest.Caller, in *rest.WithBody[SettingsChange]) (Settings, error) {
	change := in.Body
	if change.FileEncoding != nil { // It is validated first, so that an invalid request changes nothing.
		if err := merchant.CheckFileEncoding(*change.FileEncoding); err != nil {
			return Settings{}, err
		}
	}
	if _, err := h.Delivery.Consent.ChangeSettings(ctx, c.Merchant.ID, change.toSendingChange()); err != nil {
		return Settings{}, fmt.Errorf("change sending settings: %w", err)
	}
	if change.RequireApproval != nil {
		if err := h.CampaignCalls.RequireApproval(ctx, c.Merchant.ID, *change.RequireApproval); err != nil {
			return Settings{}, fmt.Errorf("change approval setting: %w", err)
		}
	}
	if change.FileEncoding != nil {
		changed, err := h.CustomerCalls.SetFileEncoding(ctx, c.Merchant.ID, *change.FileEncoding)
		if err != nil {
			return Settings{}, fmt.Errorf("change file encoding: %w", err)
		}
		c.Merchant = changed
	}
	return h.getSettings(ctx, c, nil)
}

func (c SettingsChange) toSendingChange() consent.SettingsChange {
	window, hasWindow := c.SendWindow.Get()
	caps, hasCaps := c.MarketingCaps.Get()
	hasConsent := c.RequireConsent != nil
	return consent.SettingsChange{
		Settings: policy.Settings{SendWindow: window, MarketingCaps: caps, RequireConsent: hasConsent && *c.RequireConsent},
		Window:   hasWindow, Caps: hasCaps, Consent: hasConsent,
	}
}
