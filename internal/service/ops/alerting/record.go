package alerting

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

const (
	// A condition that comes back within this time reopens the same alert.
	reopenWindow     = time.Hour
	maxHistory       = 1000
	maxSubjectLength = 100
	maxTextLength    = 1000
)

// conditionKey identifies a condition from one round to the next.
type conditionKey struct {
	merchant ident.Merchant
	kind     alert.Kind
	subject  string
}

// mergedCondition is a condition at the highest severity that was reported, with the watches that reported it.
type mergedCondition struct {
	alert.Condition
	reporters []string
}

func (report Report) mergeConditions() map[conditionKey]mergedCondition {
	conditions := map[conditionKey]mergedCondition{}
	for _, watch := range slices.Sorted(maps.Keys(report.Conditions)) {
		for _, condition := range report.Conditions[watch] {
			key := conditionKey{condition.Merchant, condition.Kind, clip(condition.Subject, maxSubjectLength)}
			merged := conditions[key]
			if merged.reporters == nil || condition.Severity.Above(merged.Severity) {
				merged.Condition = condition
			}
			merged.reporters = append(merged.reporters, watch)
			conditions[key] = merged
		}
	}
	return conditions
}

// record raises, updates and resolves alerts according to a report.
func record(ctx context.Context, tx *db.Tx, report Report, now time.Time) error {
	live, err := store.LiveAlerts(ctx, tx, now)
	if err != nil {
		return fmt.Errorf("list live alerts: %w", err)
	}
	conditions := report.mergeConditions()
	closing := map[ident.Merchant]bool{}
	var changed []store.Alert
	for _, before := range live {
		key := conditionKey{before.Merchant, before.Kind, before.Subject}
		after := report.applyTo(before, conditions[key], now)
		delete(conditions, key)
		if after.RaisedAt.IsZero() && len(after.Reporters) == 0 {
			if err := store.DeleteAlert(ctx, tx, after.Merchant, after.ID); err != nil {
				return fmt.Errorf("delete an alert that was never raised: %w", err)
			}
		} else if !reflect.DeepEqual(before, after) {
			changed = append(changed, after)
			if !after.Live {
				closing[after.Merchant] = true
			}
		}
	}
	for key, condition := range conditions {
		fresh := store.Alert{Merchant: key.merchant, ID: ident.New(), Kind: key.kind, Subject: key.subject, NoticedAt: now, Live: true}
		changed = append(changed, report.applyTo(fresh, condition, now))
	}
	if err := store.SaveAlerts(ctx, tx, changed); err != nil {
		return fmt.Errorf("save alerts: %w", err)
	}
	for merchant := range closing {
		if err := store.TrimAlerts(ctx, tx, merchant, maxHistory); err != nil {
			return fmt.Errorf("trim the history: %w", err)
		}
	}
	return nil
}

// applyTo returns an alert's state after the report. The condition is zero if no watch in the report has it.
func (report Report) applyTo(a store.Alert, condition mergedCondition, now time.Time) store.Alert {
	unreported := len(a.Reporters) == 0
	a.Reporters = report.reporters(a.Reporters, condition.reporters, now)
	switch {
	case condition.reporters != nil:
		if unreported {
			a.NoticedAt = now
		}
		a.Severity = condition.Severity
		a.English = clip(condition.Text.English, maxTextLength)
		a.Chinese = clip(condition.Text.Chinese, maxTextLength)
		if !a.Open() && now.Sub(a.NoticedAt) >= condition.RaiseAfter {
			a.ResolvedAt = time.Time{}
			a.Times++
			if a.RaisedAt.IsZero() {
				a.RaisedAt = now
			}
		}
	case len(a.Reporters) > 0: // An earlier report of the condition is still valid.
	case a.Open():
		a.ResolvedAt = now
	case a.NotifiedSeverity == "" && now.Sub(a.ResolvedAt) >= reopenWindow:
		a.Live = false
	}
	return a
}

// reporters returns the watches that report an alert's condition after this report, each with its expiry. A watch that
// failed keeps its entry, and a watch that is not part of this report keeps its entry until that expires.
func (report Report) reporters(before map[string]time.Time, reporting []string, now time.Time) map[string]time.Time {
	var expiresAt time.Time
	if report.TTL > 0 {
		expiresAt = now.Add(report.TTL)
	}
	after := map[string]time.Time{}
	for watch, until := range before {
		if slices.Contains(report.Failed, watch) {
			after[watch] = expiresAt
		} else if _, answered := report.Conditions[watch]; !answered && (until.IsZero() || now.Before(until)) {
			after[watch] = until
		}
	}
	for _, watch := range reporting {
		after[watch] = expiresAt
	}
	return after
}

// clip makes any text fit its column, so that one odd condition cannot fail the whole round.
func clip(text string, characters int) string {
	runes := []rune(strings.ToValidUTF8(text, "?"))
	return string(runes[:min(len(runes), characters)])
}
