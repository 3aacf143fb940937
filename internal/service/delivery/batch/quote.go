package batch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/template"
)

var errCode = problem.Define(problem.Invalid, "code_in_campaign",
	"a code template is for single messages; a campaign needs a marketing or notice one", "验证码模板只能单条发送，活动须使用营销或通知模板")

// ValidateDraft returns the problem that keeps a draft from using a template and channels. A draft may still lack a channel, or
// the template's approval.
func (s *Service) ValidateDraft(ctx context.Context, merchant ident.Merchant, templateID ident.ID, channels []ident.ID) error {
	found, err := template.Find(ctx, s.ledger.DB, merchant, templateID)
	if err != nil {
		return problem.In("template_id", err)
	}
	_, err = newBatch(ctx, s.ledger.DB, merchant, messaging.SendOptions{Version: found.Current.ID, Channels: channels})
	if errors.Is(err, route.ErrNone) || errors.Is(err, route.ErrUnapproved) {
		return nil
	}
	return err
}

// Quote returns the current prices for sending a text through some channels, or why it could not be sent.
func (s *Service) Quote(ctx context.Context, merchant ident.Merchant, options messaging.SendOptions) (messaging.Quote, error) {
	batch, err := newBatch(ctx, s.ledger.DB, merchant, options)
	return quoteOf(&batch), err
}

func quoteOf(batch *store.Batch) messaging.Quote {
	return messaging.Quote{Sandbox: batch.Sandbox, Tariff: batch.Tariff}
}

// newBatch returns the batch that a campaign would have, without storing it. With route.ErrNone the batch is still
// usable, and lacks only the prices.
func newBatch(ctx context.Context, q db.Querier, merchant ident.Merchant, options messaging.SendOptions) (batch store.Batch, err error) {
	batch = store.Batch{Merchant: merchant, Kind: policy.CampaignBatch, Channels: options.Channels, Timezone: options.Timezone}
	batch.Version, err = store.GetVersion(ctx, q, merchant, options.Version)
	if err != nil {
		return batch, fmt.Errorf("read template version: %w", err)
	}
	if batch.Version.Kind == sms.Code {
		return batch, errCode.New().At("template_id")
	}
	batch.Promotional = batch.Version.Kind == sms.Notice && !options.ServiceNotice
	err = route.Choose(ctx, q, &batch)
	if options.Quote != nil {
		batch.Sandbox, batch.Tariff = options.Quote.Sandbox, options.Quote.Tariff
	}
	return batch, err
}

// Texts returns the current version of each of some templates. It leaves out those that do not exist.
func (s *Service) Texts(ctx context.Context, merchant ident.Merchant, templates []ident.ID) (map[ident.ID]messaging.TemplateText, error) {
	found, err := store.GetTemplates(ctx, s.ledger.DB, merchant, templates)
	texts := make(map[ident.ID]messaging.TemplateText, len(found))
	for _, t := range found {
		texts[t.Current.Template] = messaging.TemplateText{
			Version: t.Current.ID, Wording: t.Current.Wording(), Validity: time.Duration(t.ValiditySeconds) * time.Second,
		}
	}
	return texts, err
}

// LastEditor returns the person who made a template's current version, or 0 if that version is older than since.
func (s *Service) LastEditor(ctx context.Context, merchant ident.Merchant, id ident.ID, since time.Time) (ident.ID, error) {
	found, err := store.GetTemplate(ctx, s.ledger.DB, merchant, id)
	if err != nil || found.Current.CreatedAt.Before(since) {
		return 0, db.OrElse(err, nil)
	}
	return found.RevisedBy, nil
}
