package api

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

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

func (s *server) liveSettingsRoutes() {
	listAfter := func(ctx context.Context, err error) (ops.LiveSettings, error) {
		if err != nil {
			return ops.LiveSettings{}, err
		}
		return s.Ops.List(ctx)
	}
	route(s, operation("GET /admin/settings", "get-live-settings", "Get the live settings", http.StatusOK, access.Administer),
		func(ctx context.Context, _ caller, _ *struct{}) (ops.LiveSettings, error) { return s.Ops.List(ctx) })
	route(s, operation("PATCH /admin/settings", "change-live-settings", "Change the live settings", http.StatusOK, access.Administer),
		func(ctx context.Context, c caller, in *withBody[LiveSettingsChange]) (ops.LiveSettings, error) {
			return listAfter(ctx, s.Ops.Change(ctx, c.Actor.Name, in.Body.Settings))
		})
	route(s, operation("GET /admin/settings/versions", "list-versions-of-live-settings", "List the versions of the live settings", http.StatusOK, access.Administer),
		func(ctx context.Context, _ caller, in *page.Request) (page.Of[ops.SettingsVersion], error) {
			return s.Ops.History(ctx, *in)
		})
	route(s, operation("POST /admin/settings/rollback", "roll-back-live-settings", "Roll back the live settings", http.StatusOK, access.Administer),
		func(ctx context.Context, c caller, in *withBody[SettingsRollback]) (ops.LiveSettings, error) {
			return listAfter(ctx, s.Ops.RollBack(ctx, c.Actor.Name, *in.Body.ToVersion))
		})
}
