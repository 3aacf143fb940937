package alerting

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

var (
	errKind      = problem.Define(problem.Invalid, "invalid_kind", "%q is no kind of alert; there are %s", "没有名为 %q 的告警类型，可用的有：%s")
	errTarget    = problem.Define(problem.Invalid, "invalid_silence", "silence either one alert or a kind of alert", "请选择一条告警或一类告警")
	errNoAlert   = problem.Define(problem.NotFound, "alert_not_found", "there is no such alert", "告警不存在")
	errNoSilence = problem.Define(problem.NotFound, "silence_not_found", "there is no such silence, or it has ended", "静默不存在或已结束")
)

// Silence keeps some alerts from being sent.
type Silence = store.Silence

// NewSilence is what a silence is made from.
type NewSilence struct {
	AlertID ident.ID   `json:"alert_id,omitempty" doc:"It also covers the same trouble if that comes back."`
	Kind    alert.Kind `json:"kind,omitempty" maxLength:"64" doc:"In place of alert_id: every alert of this kind."`
	Minutes int64      `json:"minutes" minimum:"1" maximum:"525600"`
}

func checkKind(kind alert.Kind) error {
	if slices.Contains(alert.Kinds, kind) {
		return nil
	}
	return errKind.New(kind, strings.Join(xslices.Map(alert.Kinds, func(k alert.Kind) string { return string(k) }), ", ")).At("kind")
}

// Silence creates a silence, and replaces any on the same alert or kind.
func (s *Service) Silence(ctx context.Context, merchant ident.Merchant, by string, in NewSilence) (Silence, error) {
	now := s.now()
	silence := Silence{ID: ident.New(), Kind: in.Kind, WholeKind: in.Kind != "", Until: now.Add(time.Duration(in.Minutes) * time.Minute), CreatedBy: by}
	if silence.WholeKind == (in.AlertID != 0) {
		return Silence{}, errTarget.New().At("kind").WithHint("give alert_id or kind")
	}
	if !silence.WholeKind {
		a, err := store.GetAlert(ctx, s.deps.DB, merchant, in.AlertID, now)
		if err != nil {
			return Silence{}, problem.In("alert_id", db.OrElse(err, errNoAlert.New()))
		}
		silence.Kind, silence.Subject = a.Kind, a.Subject
	} else if err := checkKind(in.Kind); err != nil {
		return Silence{}, err
	}
	return silence, s.write(ctx, func(tx *db.Tx, _ store.Round) error { return store.SaveSilence(ctx, tx, merchant, silence, now) })
}

// Silences returns the silences in force, newest first.
func (s *Service) Silences(ctx context.Context, merchant ident.Merchant, request page.Request) (page.Of[Silence], error) {
	return page.Read(request, ident.ID(math.MaxInt64), func(silence Silence) ident.ID { return silence.ID },
		func(before ident.ID, limit int) ([]Silence, error) {
			return store.SilencesBefore(ctx, s.deps.DB, merchant, s.now(), before, limit)
		})
}

// DeleteSilence ends a silence. The alerts that it kept back are then sent, if they are still open.
func (s *Service) DeleteSilence(ctx context.Context, merchant ident.Merchant, id ident.ID) (deleted Silence, err error) {
	err = s.write(ctx, func(tx *db.Tx, _ store.Round) (err error) {
		deleted, err = store.DeleteSilence(ctx, tx, merchant, id, s.now())
		return err
	})
	return deleted, db.OrElse(err, errNoSilence.New())
}
