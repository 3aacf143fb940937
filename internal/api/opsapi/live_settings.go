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
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/ops"
)

// LiveSettingsChange holds what to replace.
type LiveSettingsChange struct {
	Settings settingValues `json:"settings" doc:"New values by name. An empty one brings back the default, and a secret as it is shown stays."`
}

type settingValues map[string]string

// String is for the audit log.
func (v settingValues) String() string {
	return strings.Join(xslices.Map(slices.Sorted(maps.Keys(v)), func(name string) string { return name + ":" + ops.Shown(name, v[name]) }), " ")
}

// SettingsRollback names the version to bring back.
type SettingsRollback struct {
	ToVersion *int64 `json:"to_version" nullable:"false" doc:"0 is the defaults."`
}

func (h *handlers) liveSettingsRoutes() {
	listAfter := func(ctx context.Context, err error) (ops.LiveSettings, error) {
		if err != nil {
			return ops.LiveSettings{}, err
		}
		return h.Ops.List(ctx)
	}
	rest.Route(h.router, rest.Operation("GET /admin/settings", "get-live-settings", "Get the live settings", http.StatusOK, access.Administer),
		func(ctx context.Context, _ rest.Caller, _ *struct{}) (ops.LiveSettings, error) {
			return h.Ops.List(ctx)
		})
	rest.Route(h.router, rest.Operation("PATCH /admin/settings", "change-live-settings", "Change the live settings", http.StatusOK, access.Administer),
		func(ctx context.Context, c rest.Caller, in *rest.WithBody[LiveSettingsChange]) (ops.LiveSettings, error) {
			return listAfter(ctx, h.Ops.Change(ctx, c.Actor.Name, in.Body.Settings))
		})
	rest.Route(h.router, rest.Operation("GET /admin/settings/versions", "list-versions-of-live-settings", "List the versions of the live settings", http.StatusOK, access.Administer),
		func(ctx context.Context, _ rest.Caller, in *page.Request) (page.Of[ops.SettingsVersion], error) {
			return h.Ops.History(ctx, *in)
		})
	rest.Route(h.router, rest.Operation("POST /admin/settings/rollback", "roll-back-live-settings", "Roll back the live settings", http.StatusOK, access.Administer),
		func(ctx context.Context, c rest.Caller, in *rest.WithBody[SettingsRollback]) (ops.LiveSettings, error) {
			return listAfter(ctx, h.Ops.RollBack(ctx, c.Actor.Name, *in.Body.ToVersion))
		})
}
