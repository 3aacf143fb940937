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
	relapseWithin  = time.Hour
	historyKept    = 1000
	longestSubject = 100
	longestText    = 1000
)

// conditionKey identifies a condition from one round to the next.
type identity struct {
	merchant ident.Merchant
	kind     alert.Kind
	subject  string
}

// mergedCondition is a condition at the highest severity that was reported, with the watches that reported it.
type account struct {
	alert.Condition
	witnesses []string
}

func (t Report) accounts() map[identity]account {
	accounts := map[identity]account{}
	for _, witness := range slices.Sorted(maps.Keys(t.Said)) {
		for _, condition := range t.Said[witness] {
			key := identity{condition.Merchant, condition.Kind, clip(condition.Subject, longestSubject)}
			merged := accounts[key]
			if merged.witnesses == nil || condition.Severity.Above(merged.Severity) {
				merged.Condition = condition
			}
			merged.witnesses = append(merged.witnesses, witness)
			accounts[key] = merged
		}
	}
	return accounts
}

// record raises, updates and resolves alerts according to a report.
func record(ctx context.Context, tx *db.Tx, t Report, now time.Time) error {
	live, err := store.LiveAlerts(ctx, tx, now)
	if err != nil {
		return fmt.Errorf("list live alerts: %w", err)
	}
	accounts := t.accounts()
	closing := map[ident.Merchant]bool{}
	var changed []store.Alert
	for _, before := range live {
		key := identity{before.Merchant, before.Kind, before.Subject}
		after := t.applyTo(before, accounts[key], now)
		delete(accounts, key)
		if after.RaisedAt.IsZero() && len(after.Witnesses) == 0 {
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
	for key, said := range accounts {
		fresh := store.Alert{Merchant: key.merchant, ID: ident.New(), Kind: key.kind, Subject: key.subject, NoticedAt: now, Live: true}
		changed = append(changed, t.applyTo(fresh, said, now))
	}
	if err := store.SaveAlerts(ctx, tx, changed); err != nil {
		return fmt.Errorf("save alerts: %w", err)
	}
	for merchant := range closing {
		if err := store.TrimAlerts(ctx, tx, merchant, historyKept); err != nil {
			return fmt.Errorf("trim the history: %w", err)
		}
	}
	return nil
}

// applyTo returns an alert's state after the report. The condition is zero if no watch in the report has it.
func (t Report) applyTo(a store.Alert, said account, now time.Time) store.Alert {
	unseen := len(a.Witnesses) == 0
	a.Witnesses = t.witnesses(a.Witnesses, said.witnesses, now)
	switch {
	case said.witnesses != nil:
		if unseen {
			a.NoticedAt = now
		}
		a.Severity = said.Severity
		a.English = clip(said.Text.English, longestText)
		a.Chinese = clip(said.Text.Chinese, longestText)
		if !a.Open() && now.Sub(a.NoticedAt) >= said.Patience {
			a.ResolvedAt = time.Time{}
			a.Times++
			if a.RaisedAt.IsZero() {
				a.RaisedAt = now
			}
		}
	case len(a.Witnesses) > 0: // An earlier report of the condition is still valid.
	case a.Open():
		a.ResolvedAt = now
	case a.Told == "" && now.Sub(a.ResolvedAt) >= relapseWithin:
		a.Live = false
	}
	return a
}

// reporters returns the watches that report an alert's condition after this report, each with its expiry. A watch that
// failed keeps its entry, and a watch that is not part of this report keeps its entry until that expires.
func (t Report) witnesses(before map[string]time.Time, saying []string, now time.Time) map[string]time.Time {
	var lapses time.Time
	if t.Lease > 0 {
		lapses = now.Add(t.Lease)
	}
	after := map[string]time.Time{}
	for witness, until := range before {
		if slices.Contains(t.Failed, witness) {
			after[witness] = lapses
		} else if _, answered := t.Said[witness]; !answered && (until.IsZero() || now.Before(until)) {
			after[witness] = until
		}
	}
	for _, witness := range saying {
		after[witness] = lapses
	}
	return after
}

// clip makes any text fit its column, so that one odd condition cannot fail the whole round.
func clip(text string, characters int) string {
	runes := []rune(strings.ToValidUTF8(text, "?"))
	return string(runes[:min(len(runes), characters)])
}
