package campaign

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

var (
	errExpiry     = problem.Define(problem.Invalid, "expires_too_soon", "it would expire before it is sent", "活动在发送之前就会过期")
	errNotANotice = problem.Define(problem.Invalid, "not_a_notice",
		"only a campaign with a notice template can be a service notice", "只有使用通知模板的活动才能设为服务通知")
	errNoticeForbidden = problem.Define(problem.Forbidden, "forbidden",
		"a service notice also reaches those who opted out, so only somebody who may change the settings can make or edit one",
		"服务通知也会发给已退订的客户，只有可修改设置的成员才能创建或编辑")
	errNoAudience = problem.Define(problem.Invalid, "no_audience", "choose at least one segment", "请至少选择一个人群")
	errFile       = problem.Define(problem.Invalid, "file_only_now",
		"a campaign to the rows of a file takes no segments, and cannot be scheduled or repeated", "按文件发送的活动不能再选人群，也不能定时或周期发送")
	errLaunched = problem.Define(problem.Conflict, "campaign_launched",
		"a campaign that was launched is kept, to account for its recipients", "已启动的活动须保留，以便核对每位收件人")
)

// Create adds a draft. Times with no offset are in the given zone, as is the send window.
func (s *Service) Create(ctx context.Context, merchant ident.Merchant, zone string, fields Change) (Campaign, error) {
	c := store.Campaign{
		Merchant: merchant, ID: ident.New(), CreatedAt: s.now(), Timezone: zone, State: store.Draft,
	}
	if err := fields.apply(&c, c.CreatedAt); err != nil {
		return Campaign{}, err
	}
	if err := s.validate(ctx, &c); err != nil {
		return Campaign{}, err
	}
	if err := s.deps.DB.Write(ctx, func(tx *db.Tx) error { return store.Add(ctx, tx, &c) }); err != nil {
		return Campaign{}, err
	}
	return afterCommit(s.present(ctx, c))
}

// Edit changes a campaign that has no messages yet. A scheduled or failed campaign becomes a draft again, and
// any approval is withdrawn.
func (s *Service) Edit(ctx context.Context, merchant ident.Merchant, id ident.ID, fields Change) (Campaign, error) {
	edited, err := s.find(ctx, merchant, id)
	if err != nil {
		return Campaign{}, err
	}
	// Other services are asked before the transaction, never inside it.
	if err := errors.Join(fields.apply(&edited, s.now()), s.validate(ctx, &edited)); err != nil {
		return Campaign{}, err
	}
	return s.updateAndApply(ctx, merchant, id, func(e *edit) error {
		if err := e.requireState(editableStates...); err != nil {
			return err
		}
		e.edited = true
		e.rescheduled = !e.SendAt.IsZero()
		e.State = store.Draft
		e.Failure, e.EndedAt = nil, time.Time{}
		e.Confirmed = nil
		return fields.apply(&e.Campaign, e.now)
	})
}

const deletedTopic outbox.Topic[campaignRef] = "campaign.deleted.v1"

// campaignRef names a campaign in an event.
type campaignRef struct {
	Merchant ident.Merchant `json:"merchant"`
	Campaign ident.ID       `json:"campaign"`
}

// Delete removes a campaign that has no messages.
func (s *Service) Delete(ctx context.Context, merchant ident.Merchant, id ident.ID) (Campaign, error) {
	c, err := s.Get(ctx, merchant, id)
	if err != nil {
		return Campaign{}, err
	}
	if err := s.checkNotRepeated(ctx, &store.Campaign{Merchant: merchant, ID: id, State: c.State}); err != nil {
		return Campaign{}, err
	}
	var event ident.ID
	err = s.deps.DB.Write(ctx, func(tx *db.Tx) error {
		deleted, err := store.DeleteUnlaunched(ctx, tx, merchant, id)
		if err != nil {
			return err
		}
		if !deleted {
			return errLaunched.New()
		}
		event, err = deletedTopic.Put(ctx, s.outbox, tx, campaignRef{merchant, id})
		return err
	})
	if err == nil {
		s.outbox.Deliver(ctx, event)
	}
	return c, err
}

// validate checks with the other services that the audience, the template and the channels of a campaign are usable.
func (s *Service) validate(ctx context.Context, c *store.Campaign) error {
	if err := s.validateAudience(ctx, c); err != nil {
		return err
	}
	if err := s.deps.Batches.Check(ctx, c.Merchant, c.Template, c.Channels); err != nil {
		return err
	}
	if !c.ServiceNotice {
		return nil
	}
	texts, err := s.deps.Batches.Texts(ctx, c.Merchant, []ident.ID{c.Template})
	if err != nil {
		return err
	}
	if texts[c.Template].Wording.Kind != sms.Notice {
		return errNotANotice.New().At("service_notice")
	}
	return nil
}

func (s *Service) validateAudience(ctx context.Context, c *store.Campaign) error {
	switch {
	case c.File == nil && len(c.Segments) == 0:
		return errNoAudience.New().At("segment_ids")
	case c.File == nil:
		return cmp.Or(problem.In("segment_ids", s.deps.Audiences.Check(ctx, c.Merchant, c.Segments)),
			problem.In("exclude_segment_ids", s.deps.Audiences.Check(ctx, c.Merchant, c.Excluded)))
	case len(c.Segments)+len(c.Excluded) > 0 || !c.SendAt.IsZero():
		return errFile.New().At("file")
	}
	_, err := s.deps.Audiences.Members(ctx, c.Merchant, fileAudience(c), nil, "", 0)
	return err
}
