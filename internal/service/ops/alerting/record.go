package alerting

import (
	"context"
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
	// A trouble that comes back within this time opens the same alert again.
	relapseWithin               = time.Hour
	historyKept                 = 1000
	longestSubject, longestText = 100, 1000
)

// identity says whether two troubles are the same.
type identity struct {
	merchant ident.Merchant
	kind     alert.Kind
	subject  string
}

// account is a trouble, at the gravest that it was said, and all who said it.
type account struct {
	alert.Condition
	witnesses []string
}

func (t Report) accounts() map[identity]account {
	accounts := map[identity]account{}
	for _, witness := range slices.Sorted(maps.Keys(t.Said)) {
		for _, condition := range t.Said[witness] {
			same := identity{condition.Merchant, condition.Kind, clip(condition.Subject, longestSubject)}
			sum := accounts[same]
			if sum.witnesses == nil || condition.Severity.Above(sum.Severity) {
				sum.Condition = condition
			}
			sum.witnesses = append(sum.witnesses, witness)
			accounts[same] = sum
		}
	}
	return accounts
}

// record brings the alerts into line with a testimony.
func record(ctx context.Context, tx *db.Tx, t Report, now time.Time) error {
	live, err := store.LiveAlerts(ctx, tx, now)
	if err != nil {
		return err
	}
	accounts, closing := t.accounts(), map[ident.Merchant]bool{}
	var changed []store.Alert
	for _, before := range live {
		same := identity{before.Merchant, before.Kind, before.Subject}
		after := t.applyTo(before, accounts[same], now)
		delete(accounts, same)
		if after.RaisedAt.IsZero() && len(after.Witnesses) == 0 {
			if err := store.DeleteAlert(ctx, tx, after.Merchant, after.ID); err != nil {
				return err
			}
		} else if !reflect.DeepEqual(before, after) {
			if changed = append(changed, after); !after.Live {
				closing[after.Merchant] = true
			}
		}
	}
	for same, said := range accounts {
		fresh := store.Alert{Merchant: same.merchant, ID: ident.New(), Kind: same.kind, Subject: same.subject, NoticedAt: now, Live: true}
		changed = append(changed, t.applyTo(fresh, said, now))
	}
	if err := store.SaveAlerts(ctx, tx, changed); err != nil {
		return err
	}
	for merchant := range closing {
		if err := store.TrimAlerts(ctx, tx, merchant, historyKept); err != nil {
			return err
		}
	}
	return nil
}

// applyTo returns an alert as it stands after what was said of it, which may be nothing.
func (t Report) applyTo(a store.Alert, said account, now time.Time) store.Alert {
	unseen := len(a.Witnesses) == 0
	a.Witnesses = t.witnesses(a.Witnesses, said.witnesses, now)
	switch {
	case said.witnesses != nil:
		if unseen {
			a.NoticedAt = now
		}
		a.Severity, a.English, a.Chinese = said.Severity, clip(said.Text.English, longestText), clip(said.Text.Chinese, longestText)
		if !a.Open() && now.Sub(a.NoticedAt) >= said.Patience {
			if a.ResolvedAt, a.Times = (time.Time{}), a.Times+1; a.RaisedAt.IsZero() {
				a.RaisedAt = now
			}
		}
	case len(a.Witnesses) > 0:
	case a.Open():
		a.ResolvedAt = now
	case a.Told == "" && now.Sub(a.ResolvedAt) >= relapseWithin:
		a.Live = false
	}
	return a
}

// witnesses keeps the word of the watches that this testimony does not speak for, until it lapses.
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

// clip makes any text fit its column, so that one odd trouble cannot fail the round for all.
func clip(text string, characters int) string {
	runes := []rune(strings.ToValidUTF8(text, "?"))
	return string(runes[:min(len(runes), characters)])
}
