package ops

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

const maxValueLength = 2000

var (
	errUnknown   = problem.Define(problem.Invalid, "unknown_setting", "%q is not a setting; there are %s", "没有名为 %q 的设置，可用的有：%s")
	errNoVersion = problem.Define(problem.NotFound, "version_not_found", "the settings have no such version", "设置没有这个版本")
)

// state is the settings after some changes. It depends on nothing else, so every node arrives at the same one.
type state struct {
	version int64
	// good has each setting's last good value, and ignored what is wrong with a later one.
	good, ignored map[string]string
}

func replay(changes []store.SettingChange) state {
	current := state{good: map[string]string{}, ignored: map[string]string{}}
	for _, change := range changes {
		current.apply(change)
	}
	return current
}

// apply applies a change, and reports whether it was valid. An invalid value, which was written by hand or by a later
// release, is ignored.
func (s *state) apply(change store.SettingChange) (valid bool) {
	s.version = change.Version
	d, known := definitionOf(change.Name)
	if !known {
		return false
	}
	if err := d.check(change.Value); err != nil {
		s.ignored[d.name] = err.Error()
		return false
	}
	s.good[d.name] = change.Value
	delete(s.ignored, d.name)
	return true
}

func (s *state) value(d definition) string { return cmp.Or(s.good[d.name], d.defaultValue) }

// differences returns the values that would change something.
func (s *state) differences(values map[string]string) map[string]string {
	values = maps.Clone(values)
	maps.DeleteFunc(values, func(name, value string) bool {
		d, _ := definitionOf(name)
		return cmp.Or(value, d.defaultValue) == s.value(d) && s.ignored[name] == "" && (value != "" || s.good[name] == "")
	})
	return values
}

func definitionOf(name string) (definition, bool) {
	if i := slices.IndexFunc(definitions, func(d definition) bool { return d.name == name }); i >= 0 {
		return definitions[i], true
	}
	return definition{}, false
}

func (d definition) check(value string) error {
	if len(value) > maxValueLength {
		return errTooLong.New(maxValueLength)
	}
	return d.parse(cmp.Or(value, d.defaultValue), new(Settings))
}

// Set changes one setting without an author, as the command line does.
func (s *Service) Set(ctx context.Context, name, value string) error {
	return s.Change(ctx, "", map[string]string{name: value})
}

// Change makes one version of all the values, or changes nothing. An empty value brings back the default.
func (s *Service) Change(ctx context.Context, by string, values map[string]string) error {
	if err := s.refuseIfManaged(); err != nil {
		return err
	}
	return s.change(ctx, by, values)
}

func (s *Service) change(ctx context.Context, by string, values map[string]string) error {
	values = withoutKeptSecrets(values)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		d, known := definitionOf(name)
		if !known {
			return errUnknown.New(name, strings.Join(xslices.Map(definitions, func(d definition) string { return d.name }), ", "))
		}
		if err := d.check(values[name]); err != nil {
			return problem.In(name, err)
		}
	}
	return s.addVersion(ctx, by, nil, func([]store.SettingChange) (map[string]string, error) { return values, nil })
}

// RollBack makes a new version in which every setting is as it was in an earlier one. Version 0 is the defaults.
func (s *Service) RollBack(ctx context.Context, by string, version int64) error {
	if err := s.refuseIfManaged(); err != nil {
		return err
	}
	return s.addVersion(ctx, by, &version, func(changes []store.SettingChange) (map[string]string, error) {
		if version < 0 || version > replay(changes).version {
			return nil, errNoVersion.New()
		}
		then := replay(slices.DeleteFunc(slices.Clone(changes), func(c store.SettingChange) bool { return c.Version > version }))
		values := map[string]string{}
		for _, d := range definitions {
			values[d.name] = then.good[d.name]
		}
		return values, nil
	})
}

func (s *Service) addVersion(ctx context.Context, by string, rolledBackTo *int64, wanted func([]store.SettingChange) (map[string]string, error)) error {
	err := store.AddSettingsVersion(ctx, s.db, by, rolledBackTo, func(changes []store.SettingChange) (map[string]string, error) {
		changes = s.unseal(changes)
		values, err := wanted(changes)
		current := replay(changes)
		values = current.differences(values)
		for name, value := range values {
			values[name] = s.seal(name, value)
		}
		return values, err
	})
	if err != nil {
		return err
	}
	_, err = s.refresh(ctx)
	return err
}

// SettingsVersion is what one person changed at one time.
type SettingsVersion struct {
	Version      int64           `json:"version"`
	ChangedAt    time.Time       `json:"changed_at"`
	ChangedBy    string          `json:"changed_by" doc:"Empty for the command line."`
	RolledBackTo *int64          `json:"rolled_back_to,omitempty" doc:"The version that this one brought back."`
	Changes      []SettingChange `json:"changes" nullable:"false"`
}

// SettingChange is what was in force before a version, and after it.
type SettingChange struct {
	Name string `json:"name"`
	From string `json:"from"`
	To   string `json:"to"`
}

// History returns the versions, newest first, without the values that were ignored.
func (s *Service) History(ctx context.Context, request page.Request) (page.Of[SettingsVersion], error) {
	number := func(v SettingsVersion) int64 { return v.Version }
	return page.Read(request, math.MaxInt64, number, func(before int64, _ int) (versions []SettingsVersion, _ error) {
		changes, err := store.SettingChanges(ctx, s.db)
		current := replay(nil)
		for _, change := range s.unseal(changes) {
			d, _ := definitionOf(change.Name)
			from := current.value(d)
			if change.Version >= before || !current.apply(change) {
				continue
			}
			if len(versions) == 0 || versions[len(versions)-1].Version != change.Version {
				versions = append(versions, SettingsVersion{Version: change.Version, ChangedAt: change.At, ChangedBy: change.By, RolledBackTo: change.RolledBackTo})
			}
			newest := &versions[len(versions)-1]
			newest.Changes = append(newest.Changes, SettingChange{Name: d.name, From: Redact(d.name, from), To: Redact(d.name, current.value(d))})
		}
		slices.Reverse(versions)
		return versions, err
	})
}
