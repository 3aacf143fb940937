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

// The platform has the same routes for its alerts as a merchant, under /admin. The name is a part of each operation ID,
// and the noun is a part of each summary.
var alertRouteSets = []struct {
	root, name, noun string
	read, write      access.Scope
}{
	{"/alerts", "alert", "alert", access.ReadCampaigns, access.WriteSettings},
	{"/admin/alerts", "platform-alert", "platform alert", access.Administer, access.Administer},
}

func (h *handlers) alertRoutes() {
	for _, set := range alertRouteSets {
		rest.Route(h.router, rest.Operation("GET "+set.root, "list-"+set.name+"s", "List "+set.noun+"s", http.StatusOK, set.read),
			h.listAlerts)
		rest.Route(h.router, rest.Operation("GET "+set.root+"/counts", "count-"+set.name+"s", "Count "+set.noun+"s", http.StatusOK, set.read),
			h.countAlerts)
		rest.Route(h.router, rest.Operation("GET "+set.root+"/silences", "list-"+set.name+"-silences", "List "+set.noun+" silences", http.StatusOK, set.read),
			rest.OnPage(h.Alerts.Silences))
		rest.Route(h.router, rest.Operation("POST "+set.root+"/silences", "silence-"+set.name+"s", "Silence "+set.noun+"s", http.StatusCreated, set.write),
			h.silenceAlerts)
		rest.Route(h.router, rest.Operation("DELETE "+set.root+"/silences/{id}", "lift-"+set.name+"-silence", "Lift the "+set.noun+" silence",
			http.StatusOK, set.write),
			rest.OnID(h.Alerts.DeleteSilence))
		rest.Route(h.router, rest.Operation("GET "+set.root+"/settings", "get-"+set.name+"-settings", "Get the "+set.noun+" settings", http.StatusOK, set.read),
			h.getAlertSettings)
		rest.Route(h.router, rest.Operation("PATCH "+set.root+"/settings", "change-"+set.name+"-settings", "Change the "+set.noun+" settings",
			http.StatusOK, set.write),
			h.changeAlertSettings)
	}
}

func (h *handlers) listAlerts(ctx context.Context, c rest.Caller, in *alerting.Query) (page.Of[alerting.Alert], error) {
	return h.Alerts.List(ctx, c.Merchant.ID, *in, rest.LanguageOf(ctx))
}

func (h *handlers) countAlerts(ctx context.Context, c rest.Caller, _ *struct{}) (alerting.AlertCounts, error) {
	return h.Alerts.Counts(ctx, c.Merchant.ID)
}

func (h *handlers) silenceAlerts(ctx context.Context, c rest.Caller, in *rest.WithBody[alerting.NewSilence]) (alerting.Silence, error) {
	return h.Alerts.Silence(ctx, c.Merchant.ID, c.Actor.Name, in.Body)
}

func (h *handlers) getAlertSettings(ctx context.Context, c rest.Caller, _ *struct{}) (alerting.AlertSettings, error) {
	return h.Alerts.Settings(ctx, c.Merchant.ID, c.Merchant.Currency)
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
