package store

import (
	"context"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Alert is the stored state of one condition, from when it is first reported.
type Alert struct {
	Merchant         ident.Merchant
	ID               ident.ID
	Kind             alert.Kind
	Subject          string
	Severity         alert.Severity
	English, Chinese string
	// Reporters names the watches that report the condition, each with when its report expires. A zero time means that
	// it stays until it is withdrawn.
	Reporters                       map[string]time.Time
	NoticedAt, RaisedAt, ResolvedAt time.Time
	Times                           int64
	// NotifiedSeverity is the severity that the recipient was last notified of. It is empty before the first
	// notification, and after that of the resolution.
	NotifiedSeverity alert.Severity
	// Live is set while the alert can still change or reopen.
	Live bool
	// SilencedUntil is only read. It is zero if no silence covers the alert.
	SilencedUntil time.Time
}

// Open reports whether it is raised and not resolved.
func (a *Alert) Open() bool { return !a.RaisedAt.IsZero() && a.ResolvedAt.IsZero() }

// AlertState says whether an alert is open, silenced or resolved.
type AlertState string

// The states.
const (
	Open     AlertState = "open"
	Silenced AlertState = "silenced"
	Resolved AlertState = "resolved"
)

const (
	fixedAlertColumns = 4
	silencedUntil     = `(SELECT MAX(s.ends_at) FROM alert_silences s WHERE s.merchant_id = a.merchant_id AND s.kind = a.kind
		AND (s.whole_kind OR s.subject = a.subject) AND s.ends_at > ?)`
)

var (
	alertColumns = []string{
		"merchant_id", "id", "kind", "subject",
		"severity", "english", "chinese", "witnesses", "noticed_at", "raised_at", "resolved_at", "times", "told", "live",
	}
	selectAlert = "SELECT " + strings.Join(alertColumns, ", ") + ", " + silencedUntil + " FROM alerts a "
)

func alertFields(a *Alert) []any {
	return []any{
		&a.Merchant, &a.ID, &a.Kind, &a.Subject, &a.Severity, &a.English, &a.Chinese, db.JSON(&a.Reporters),
		db.Time(&a.NoticedAt), db.Time(&a.RaisedAt), db.Time(&a.ResolvedAt), &a.Times, &a.NotifiedSeverity, &a.Live, db.Time(&a.SilencedUntil),
	}
}

// SaveAlerts stores new and changed alerts.
func SaveAlerts(ctx context.Context, tx *db.Tx, alerts []Alert) error {
	var rows []any
	for i := range alerts {
		rows = append(rows, alertFields(&alerts[i])[:len(alertColumns)]...)
	}
	return tx.Insert(ctx, db.Insert{Table: "alerts", Columns: alertColumns, Replace: alertColumns[fixedAlertColumns:]}, rows...)
}

// LiveAlerts returns every merchant's live alerts, oldest first.
func LiveAlerts(ctx context.Context, q db.Querier, now time.Time) ([]Alert, error) {
	return db.All(ctx, q, alertFields, selectAlert+"WHERE live = TRUE ORDER BY id", db.Millis(now))
}

// LiveAlertsOf returns one merchant's live alerts, oldest first.
func LiveAlertsOf(ctx context.Context, q db.Querier, merchant ident.Merchant, now time.Time) ([]Alert, error) {
	return db.All(ctx, q, alertFields, selectAlert+"WHERE merchant_id = ? AND live = TRUE ORDER BY id", db.Millis(now), merchant)
}

// GetAlert returns an alert, if it was ever raised.
func GetAlert(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID, now time.Time) (Alert, error) {
	return db.One(ctx, q, alertFields, selectAlert+"WHERE merchant_id = ? AND id = ? AND raised_at > 0", db.Millis(now), merchant, id)
}

// AlertFilter picks alerts. What is empty picks all.
type AlertFilter struct {
	State AlertState
	Kind  alert.Kind
}

// AlertsBefore returns a page of the alerts that were ever raised, newest first.
func AlertsBefore(ctx context.Context, q db.Querier, merchant ident.Merchant, f AlertFilter, now time.Time, before ident.ID, limit int) ([]Alert, error) {
	where, args := "WHERE merchant_id = ? AND id < ? AND raised_at > 0 AND ? IN ('', kind) ", []any{db.Millis(now), merchant, before, f.Kind}
	switch f.State {
	case Open:
		where += "AND resolved_at = 0 AND " + silencedUntil + " IS NULL "
		args = append(args, db.Millis(now))
	case Silenced:
		where += "AND resolved_at = 0 AND " + silencedUntil + " IS NOT NULL "
		args = append(args, db.Millis(now))
	case Resolved:
		where += "AND resolved_at > 0 "
	}
	return db.All(ctx, q, alertFields, selectAlert+where+"ORDER BY id DESC LIMIT ?", append(args, limit)...)
}

// DeleteAlert deletes an alert.
func DeleteAlert(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID) error {
	_, err := tx.Exec(ctx, "DELETE FROM alerts WHERE merchant_id = ? AND id = ?", merchant, id)
	return err
}

// TrimAlerts deletes all but the newest keep of a merchant's alerts that are not live.
func TrimAlerts(ctx context.Context, tx *db.Tx, merchant ident.Merchant, keep int) error {
	newestToGo, err := db.Get[ident.ID](ctx, tx, "SELECT id FROM alerts WHERE merchant_id = ? AND NOT live ORDER BY id DESC LIMIT 1 OFFSET ?", merchant, keep)
	if err != nil {
		return db.OrElse(err, nil)
	}
	_, err = tx.Exec(ctx, "DELETE FROM alerts WHERE merchant_id = ? AND NOT live AND id <= ?", merchant, newestToGo)
	return err
}
