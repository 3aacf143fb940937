package opsapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/ops/alerting"
)

// AlertSettingsChange holds the settings to replace.
type AlertSettingsChange struct {
	ChannelIDs    rest.Optional[[]ident.ID] `json:"channel_ids,omitempty" maxItems:"10" uniqueItems:"true" doc:"In their order of fallback. Null for all that people read, and [] for none."`
	Addresses     map[string]string         `json:"addresses,omitempty" maxProperties:"20" doc:"It replaces them all."`
	Language      problem.Language          `json:"language,omitempty" enum:"en,zh"`
	LeastSeverity alert.Severity            `json:"least_severity,omitempty" enum:"warning,critical"`
	LowBalance    rest.Optional[*string]    `json:"low_balance,omitempty" maxLength:"32" doc:"Null for the price of 1,000 parts, and 0 for no alert."`
}

// The operator has the routes of a merchant, under /admin.
var alertRecipients = []struct {
	root, name, noun string
	read, write      access.Scope
}{
	{"/alerts", "alert", "alert", access.ReadCampaigns, access.WriteSettings},
	{"/admin/alerts", "platform-alert", "platform alert", access.Administer, access.Administer},
}

func (h *handlers) alertRoutes() {
	for _, by := range alertRecipients {
		rest.Route(h.router, rest.Operation("GET "+by.root, "list-"+by.name+"s", "List "+by.noun+"s", http.StatusOK, by.read),
			func(ctx context.Context, c rest.Caller, in *alerting.Query) (page.Of[alerting.Alert], error) {
				return h.Alerts.List(ctx, c.Merchant.ID, *in, rest.LanguageOf(ctx))
			})
		rest.Route(h.router, rest.Operation("GET "+by.root+"/counts", "count-"+by.name+"s", "Count "+by.noun+"s", http.StatusOK, by.read),
			func(ctx context.Context, c rest.Caller, _ *struct{}) (alerting.AlertCounts, error) {
				return h.Alerts.Counts(ctx, c.Merchant.ID)
			})
		rest.Route(h.router, rest.Operation("GET "+by.root+"/silences", "list-"+by.name+"-silences", "List "+by.noun+" silences", http.StatusOK, by.read), rest.OnPage(h.Alerts.Silences))
		rest.Route(h.router, rest.Operation("POST "+by.root+"/silences", "silence-"+by.name+"s", "Silence "+by.noun+"s", http.StatusCreated, by.write),
			func(ctx context.Context, c rest.Caller, in *rest.WithBody[alerting.NewSilence]) (alerting.Silence, error) {
				return h.Alerts.Silence(ctx, c.Merchant.ID, c.Actor.Name, in.Body)
			})
		rest.Route(h.router, rest.Operation("DELETE "+by.root+"/silences/{id}", "lift-"+by.name+"-silence", "Lift the "+by.noun+" silence", http.StatusOK, by.write), rest.OnID(h.Alerts.Lift))
		rest.Route(h.router, rest.Operation("GET "+by.root+"/settings", "get-"+by.name+"-settings", "Get the "+by.noun+" settings", http.StatusOK, by.read),
			func(ctx context.Context, c rest.Caller, _ *struct{}) (alerting.AlertSettings, error) {
				return h.Alerts.Settings(ctx, c.Merchant.ID, c.Merchant.Currency)
			})
		rest.Route(h.router, rest.Operation("PATCH "+by.root+"/settings", "change-"+by.name+"-settings", "Change the "+by.noun+" settings", http.StatusOK, by.write), h.changeAlertSettings)
	}
}

func (h *handlers) changeAlertSettings(ctx context.Context, c rest.Caller, in *rest.WithBody[AlertSettingsChange]) (alerting.AlertSettings, error) {
	err := h.Alerts.ChangeSettings(ctx, c.Merchant.ID, alerting.Change{
		Channels: in.Body.ChannelIDs.Pointer(), LowBalance: in.Body.LowBalance.Pointer(),
		Addresses: in.Body.Addresses, Language: in.Body.Language, LeastSeverity: in.Body.LeastSeverity,
	})
	if err != nil {
		return alerting.AlertSettings{}, err
	}
	return h.Alerts.Settings(ctx, c.Merchant.ID, c.Merchant.Currency)
}
