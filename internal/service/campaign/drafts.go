package campaign

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

var (
	errExpiry   = problem.Define(problem.Invalid, "expires_too_soon", "it would expire before it is sent", "活动在发送之前就会过期")
	errNoNotice = problem.Define(problem.Invalid, "not_a_notice",
		"only a campaign with a notice template can be a service notice", "只有使用通知模板的活动才能设为服务通知")
	errNoticeRight = problem.Define(problem.Forbidden, "forbidden",
		"a service notice also reaches those who opted out, so only somebody who may change the settings can make or edit one",
		"服务通知也会发给已退订的客户，只有可修改设置的成员才能创建或编辑")
	errNobody = problem.Define(problem.Invalid, "no_audience", "choose at least one segment", "请至少选择一个人群")
	errFile   = problem.Define(problem.Invalid, "file_only_now",
		"a campaign to the rows of a file takes no segments, and cannot be scheduled or repeated", "按文件发送的活动不能再选人群，也不能定时或周期发送")
	errLaunched = problem.Define(problem.Conflict, "campaign_launched",
		"a campaign that was launched is kept, to account for its recipients", "已启动的活动须保留，以便核对每位收件人")
)

// Change holds the fields of a draft to set. A nil leaves one as it is, and an empty time removes it.
type Change struct {
	By                           access.Actor
	Name                         *string
	Template                     *ident.ID
	Segments, Excluded, Channels []ident.ID
	SendAt, ExpiresAt            *string
	File                         *File
	ServiceNotice                *bool
	// MayChangeSettings is what a service notice needs of By.
	MayChangeSettings bool
}

// Create adds a draft. Times with no offset are in the given zone, as is the send window.
func (s *Service) Create(ctx context.Context, merchant ident.Merchant, zone string, fields Change) (Campaign, error) {
	c := store.Campaign{
		Merchant: merchant, ID: ident.New(), CreatedAt: s.now(), Timezone: zone, State: store.Draft,
	}
	if err := fields.apply(&c, c.CreatedAt); err != nil {
		return Campaign{}, err
	}
	if err := s.check(ctx, &c); err != nil {
		return Campaign{}, err
	}
	if err := s.deps.DB.Write(ctx, func(tx *db.Tx) error { return store.Add(ctx, tx, &c) }); err != nil {
		return Campaign{}, err
	}
	return committed(s.present(ctx, c))
}

// Edit changes a campaign that has no messages yet. One that was scheduled or has failed becomes a draft again, and
// any approval is withdrawn.
func (s *Service) Edit(ctx context.Context, merchant ident.Merchant, id ident.ID, fields Change) (Campaign, error) {
	trial, err := s.find(ctx, merchant, id)
	if err != nil {
		return Campaign{}, err
	}
	// Other services are asked before the transaction, never inside it.
	if err := errors.Join(fields.apply(&trial, s.now()), s.check(ctx, &trial)); err != nil {
		return Campaign{}, err
	}
	return s.steer(ctx, merchant, id, func(e *edit) error {
		if err := e.require(unlaunched...); err != nil {
			return err
		}
		e.rewritten, e.rescheduled = true, !e.SendAt.IsZero()
		e.State, e.Failure, e.EndedAt, e.Confirmed = store.Draft, nil, time.Time{}, nil
		return fields.apply(&e.Campaign, e.now)
	})
}

const deleted outbox.Topic[reference] = "campaign.deleted.v1"

// reference names a campaign in an event.
type reference struct {
	Merchant ident.Merchant `json:"merchant"`
	Campaign ident.ID       `json:"campaign"`
}

// Delete removes a campaign that has no messages.
func (s *Service) Delete(ctx context.Context, merchant ident.Merchant, id ident.ID) (Campaign, error) {
	c, err := s.Get(ctx, merchant, id)
	if err != nil {
		return Campaign{}, err
	}
	if err := s.refuseRepeated(ctx, &store.Campaign{Merchant: merchant, ID: id, State: c.State}); err != nil {
		return Campaign{}, err
	}
	var event ident.ID
	err = s.deps.DB.Write(ctx, func(tx *db.Tx) error {
		if gone, err := store.DeleteUnlaunched(ctx, tx, merchant, id); !gone {
			return cmp.Or(err, error(errLaunched.New()))
		}
		event, err = deleted.Put(ctx, s.outbox, tx, reference{merchant, id})
		return err
	})
	if err == nil {
		s.outbox.Deliver(ctx, event)
	}
	return c, err
}

func (f Change) apply(c *store.Campaign, now time.Time) error {
	c.EditedBy, c.EditedAt, c.Approval = f.By, now, store.Approval{}
	if f.Name != nil {
		c.Name = *f.Name
	}
	if f.Template != nil {
		c.Template = *f.Template
	}
	if f.ServiceNotice != nil {
		c.ServiceNotice = *f.ServiceNotice
	}
	if c.ServiceNotice && !f.MayChangeSettings {
		return errNoticeRight.New().At("service_notice")
	}
	for stored, given := range map[*[]ident.ID][]ident.ID{&c.Segments: f.Segments, &c.Excluded: f.Excluded, &c.Channels: f.Channels} {
		if given != nil {
			*stored = given
		}
	}
	if f.File != nil || f.Segments != nil {
		c.File = f.File
	}
	err := errors.Join(problem.In("send_at", readTime(f.SendAt, c.Timezone, &c.SendAt)),
		problem.In("expires_at", readTime(f.ExpiresAt, c.Timezone, &c.ExpiresAt)))
	if err == nil && !c.ExpiresAt.IsZero() && !c.ExpiresAt.After(c.SendAt) {
		return errExpiry.New().At("expires_at")
	}
	return err
}

func readTime(text *string, zone string, into *time.Time) (err error) {
	if text != nil {
		*into, err = date.ParseTime(*text, zone)
	}
	return err
}

// check asks the other services about what a campaign names.
func (s *Service) check(ctx context.Context, c *store.Campaign) error {
	if err := s.checkAudience(ctx, c); err != nil {
		return err
	}
	if err := s.deps.Batches.Check(ctx, c.Merchant, c.Template, c.Channels); err != nil || !c.ServiceNotice {
		return err
	}
	texts, err := s.deps.Batches.Texts(ctx, c.Merchant, []ident.ID{c.Template})
	if err == nil && texts[c.Template].Wording.Kind != sms.Notice {
		return errNoNotice.New().At("service_notice")
	}
	return err
}

func (s *Service) checkAudience(ctx context.Context, c *store.Campaign) error {
	switch {
	case c.File == nil && len(c.Segments) == 0:
		return errNobody.New().At("segment_ids")
	case c.File == nil:
		return cmp.Or(problem.In("segment_ids", s.deps.Audiences.Check(ctx, c.Merchant, c.Segments)),
			problem.In("exclude_segment_ids", s.deps.Audiences.Check(ctx, c.Merchant, c.Excluded)))
	case len(c.Segments)+len(c.Excluded) > 0 || !c.SendAt.IsZero():
		return errFile.New().At("file")
	}
	_, err := s.deps.Audiences.Members(ctx, c.Merchant, rowsOf(c), nil, "", 0)
	return err
}
