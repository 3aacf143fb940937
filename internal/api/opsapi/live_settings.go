package opsapi

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/ops"
)

// LiveSettingsChange holds the settings to replace.
type LiveSettingsChange struct {
	Settings settingValues `json:"settings" doc:"New values by name. An empty one brings back the default, and a secret as it is shown stays."`
}

type settingValues map[string]string

// String returns the values as the audit log stores them, with secrets hidden.
func (v settingValues) String() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(v)) {
		pairs = append(pairs, name+":"+ops.Redact(name, v[name]))
	}
	return strings.Join(pairs, " ")
}

// SettingsRollback names the version to restore.
type SettingsRollback struct {
	ToVersion *int64 `json:"to_version" nullable:"false" doc:"0 is the defaults."`
}

func (h *handlers) liveSettingsRoutes() {
	rest.Route(h.router, rest.Operation("GET /admin/settings", "get-live-settings", "Get the live settings", http.StatusOK, access.Administer),
		h.getLiveSettings)
	rest.Route(h.router, rest.Operation("PATCH /admin/settings", "change-live-settings", "Change the live settings", http.StatusOK, access.Administer),
		h.changeLiveSettings)
	rest.Route(h.router, rest.Operation("GET /admin/settings/versions", "list-versions-of-live-settings", "List the versions of the live settings",
		http.StatusOK, access.Administer),
		h.listSettingsVersions)
	rest.Route(h.router, rest.Operation("POST /admin/settings/rollback", "roll-back-live-settings", "Roll back the live settings",
		http.StatusOK, access.Administer),
		h.rollBackLiveSettings)
}

func (h *handlers) getLiveSettings(ctx context.Context, _ rest.Caller, _ *struct{}) (ops.LiveSettings, error) {
	return h.Ops.List(ctx)
}

func (h *handlers) changeLiveSettings(ctx context.Context, c rest.Caller, in *rest.WithBody[LiveSettingsChange]) (ops.LiveSettings, error) {
	if err := h.Ops.Change(ctx, c.Actor.Name, in.Body.Settings); err != nil {
		return ops.LiveSettings{}, err
	}
	return h.Ops.List(ctx)
}

func (h *handlers) listSettingsVersions(ctx context.Context, _ rest.Caller, in *page.Request) (page.Of[ops.SettingsVersion], error) {
	return h.Ops.History(ctx, *in)
}

func (h *handlers) rollBackLiveSettings(ctx context.Context, c rest.Caller, in *rest.WithBody[SettingsRollback]) (ops.LiveSettings, error) {
	if err := h.Ops.RollBack(ctx, c.Actor.Name, *in.Body.ToVersion); err != nil {
		return ops.LiveSettings{}, err
	}
	return h.Ops.List(ctx)
}
