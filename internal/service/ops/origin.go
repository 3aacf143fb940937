package ops

import (
	"context"
	"maps"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

var errManaged = problem.Define(problem.Conflict, "managed_in_nacos",
	"the live settings are managed in Nacos; change the data ID %s there", "动态配置由 Nacos 管理，请在 Nacos 中修改 Data ID %s")

// SettingsOrigin is the data ID in Nacos from which the settings come.
type SettingsOrigin struct {
	Namespace string            `json:"namespace"`
	Group     string            `json:"group"`
	DataID    string            `json:"data_id"`
	State     string            `json:"state" enum:"read,absent,unreadable" doc:"Unless it is read, the last good values stay."`
	Refusals  []SettingsRefusal `json:"refusals" nullable:"false" doc:"Why some of it is not in force."`
}

// SettingsRefusal is one reason, in both languages.
type SettingsRefusal struct {
	English string `json:"en"`
	Chinese string `json:"zh"`
}

// ManageElsewhere makes Replace the only way to change the settings. Call it before the service is used.
func (s *Service) ManageElsewhere(origin func() SettingsOrigin) { s.origin = origin }

func (s *Service) refuseIfManaged() error {
	if s.origin == nil {
		return nil
	}
	return errManaged.New(s.origin().DataID)
}

// Replace is Change in which every setting that is left out goes back to its default.
func (s *Service) Replace(ctx context.Context, by string, values map[string]string) error {
	all := map[string]string{}
	for _, d := range definitions {
		all[d.name] = ""
	}
	maps.Copy(all, values)
	return s.change(ctx, by, all)
}
