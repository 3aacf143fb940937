package binding

import (
	"context"
	"math"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

var (
	errNoReview  = problem.Define(problem.NotFound, "review_not_found", "there is no such review; the merchant may have withdrawn it", "审核记录不存在，商户可能已撤回")
	errNoReason  = problem.Define(problem.Invalid, "reason_required", "say why, since the merchant will see it", "请填写原因，商户将会看到")
	errNotPassed = problem.Define(problem.Conflict, "not_approved_by_provider",
		"the provider has not approved both the template %q and the signature %q", "模板 %q 或签名 %q 尚未通过服务商审核")
)

// TemplateReview is a merchant's request to send one version of a template through one of the platform's channels.
type TemplateReview struct {
	ID           ident.ID       `json:"id" doc:"It stands for this version alone."`
	MerchantID   ident.Merchant `json:"merchant_id"`
	MerchantName string         `json:"merchant_name"`
	TemplateID   ident.ID       `json:"template_id"`
	Name         string         `json:"name" doc:"The template's. Empty once it is deleted."`
	Version      int64          `json:"version"`
	Superseded   bool           `json:"superseded" doc:"Whether the template has been edited or deleted since. What was launched still uses this version."`
	sms.Wording
	ToFile      sms.Filed       `json:"wording_to_file" doc:"What a provider must approve for mainland numbers."`
	Warnings    []sms.Warning   `json:"warnings" nullable:"false"`
	ChannelID   ident.ID        `json:"channel_id"`
	ChannelName string          `json:"channel_name"`
	Templated   bool            `json:"templated" doc:"Whether approving it takes the code of the provider's template."`
	State       provider.Review `json:"state" enum:"pending,approved,refused"`
	Reason      string          `json:"reason,omitempty"`
	Carriers    sms.Filing      `json:"carriers,omitempty" doc:"The signature's filing with each mainland carrier, where the provider tells."`
	Code        string          `json:"code,omitempty"`
	UpdatedAt   time.Time       `json:"updated_at"`
}

// ReviewFilter asks for a page of reviews.
type ReviewFilter struct {
	page.Request
	State provider.Review `query:"state" enum:"pending,approved,refused"`
}

// ReviewRefusal is why a template may not be sent.
type ReviewRefusal struct {
	Reason string `json:"reason" maxLength:"500" doc:"The merchant sees it."`
}

// Reviews returns reviews, newest first, without their merchants' names.
func (s *Service) Reviews(ctx context.Context, filter ReviewFilter) (page.Of[TemplateReview], error) {
	return page.Read(filter.Request, ident.ID(math.MaxInt64), func(r TemplateReview) ident.ID { return r.ID },
		func(before ident.ID, limit int) ([]TemplateReview, error) {
			all, err := store.BindingsBefore(ctx, s.ledger.DB, store.Platform, filter.State, before, limit)
			return xslices.Map(all, presentReview), err
		})
}

// Approve lets the reviewed version through its channel.
func (s *Service) Approve(ctx context.Context, id ident.ID, choice ProviderTemplate) (TemplateReview, error) {
	bound, err := findReview(ctx, s.ledger.DB, id)
	if err != nil {
		return TemplateReview{}, err
	}
	if !bound.Templated {
		if choice != (ProviderTemplate{}) {
			return TemplateReview{}, errNoCatalogue.New(bound.ChannelName)
		}
		return s.decide(ctx, bound, store.Binding{State: provider.Passed})
	}
	c, err := channel.Own(ctx, s.ledger.DB, store.Platform, bound.Channel)
	if err != nil {
		return TemplateReview{}, err
	}
	fresh, _, err := s.resolve(ctx, c, bound.Of, choice)
	if err != nil {
		return TemplateReview{}, err
	}
	if fresh.State != provider.Passed {
		return TemplateReview{}, errNotPassed.New(fresh.Code, fresh.Signature).At("code")
	}
	return s.decide(ctx, bound, fresh)
}

// Refuse declines a review, or withdraws its approval from the next call on.
func (s *Service) Refuse(ctx context.Context, id ident.ID, refusal ReviewRefusal) (TemplateReview, error) {
	bound, err := findReview(ctx, s.ledger.DB, id)
	if err != nil {
		return TemplateReview{}, err
	}
	reason := strings.TrimSpace(refusal.Reason)
	if reason == "" {
		return TemplateReview{}, errNoReason.New().At("reason")
	}
	// Abroad is kept so that the messages which the binding would have carried wait, instead of having no route.
	refused := store.Binding{State: provider.Declined, Reason: reason, Abroad: bound.Abroad}
	if bound.State == provider.Passed || bound.WithdrawnBy != "" {
		refused.WithdrawnBy = store.ByReviewer
	}
	return s.decide(ctx, bound, refused)
}

func (s *Service) decide(ctx context.Context, review store.BindingDetail, decision store.Binding) (shown TemplateReview, err error) {
	err = s.ledger.Write(ctx, review.Merchant, func(tx *ledger.Tx) error {
		bound, err := findReview(ctx, tx.SQL, review.ID)
		if err != nil {
			return err
		}
		bound.Binding, err = save(ctx, tx, bound.Binding, decision)
		shown = presentReview(bound)
		return err
	})
	return shown, err
}

func findReview(ctx context.Context, q db.Querier, id ident.ID) (store.BindingDetail, error) {
	bound, err := store.GetBindingDetail(ctx, q, store.Platform, id)
	return bound, db.OrElse(err, errNoReview.New())
}

func presentReview(b store.BindingDetail) TemplateReview {
	shown := TemplateReview{
		ID: b.ID, MerchantID: b.Merchant, TemplateID: b.Of.Template, Name: b.TemplateName, Version: b.Of.Number, Superseded: b.Newest != b.Version,
		Wording: b.Of.Wording(), Warnings: []sms.Warning{}, ChannelID: b.Channel, ChannelName: b.ChannelName, Templated: b.Templated,
		State: b.State, Reason: b.Reason, Carriers: b.Carriers, Code: b.Code, UpdatedAt: b.UpdatedAt,
	}
	if wording, err := b.Of.Parse(); err == nil {
		shown.ToFile, shown.Warnings = wording.ToFile(true), wording.Warnings()
	}
	return shown
}
