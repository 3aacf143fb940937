package template

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/field"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/phone"
	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/sms"
)

// Values returns a customer's values of some fields, which are empty if there is no such customer.
type Values func(ctx context.Context, merchant ident.Merchant, number phone.Number, fields []string) ([]string, error)

// Filled is a template's newest version, and one recipient's values for it.
type Filled struct {
	Version store.Version
	Wording *sms.Template
	To      sms.Recipient
}

// Fill takes each value from variables, or else from the customer who has that number.
func (s *Service) Fill(ctx context.Context, merchant ident.Merchant, id ident.ID, to phone.Number, variables map[string]string) (Filled, error) {
	stored, err := Find(ctx, s.keeper.DB, merchant, id)
	if err != nil {
		return Filled{}, err
	}
	wording, err := stored.Current.Parse()
	if err != nil {
		return Filled{}, err
	}
	fields := wording.Fields()
	values := make([]string, len(fields))
	for name, value := range variables {
		if i := slices.Index(fields, field.Key(name)); i >= 0 {
			values[i] = value
		}
	}
	if slices.Contains(values, "") { // A login code thus never waits for the customer service.
		known, err := s.values(ctx, merchant, to, fields)
		if err != nil {
			return Filled{}, err
		}
		for i, value := range values {
			if value == "" {
				values[i] = known[i]
			}
		}
	}
	return Filled{Version: stored.Current, Wording: wording, To: sms.Recipient{Phone: to, Values: values}}, nil
}

// TemplatePreview is what one recipient would get.
type TemplatePreview struct { //nolint:revive // It is also the name of a schema, which has no package.
	Text  string `json:"text"`
	Parts int    `json:"parts" doc:"How many messages it is billed as."`
}

// Preview renders a template, and sends nothing.
func (s *Service) Preview(ctx context.Context, merchant ident.Merchant, id ident.ID, to phone.Number, variables map[string]string) (TemplatePreview, error) {
	filled, err := s.Fill(ctx, merchant, id, to, variables)
	if err != nil {
		return TemplatePreview{}, err
	}
	text, parts, err := filled.Wording.Render(filled.To)
	return TemplatePreview{Text: text, Parts: parts}, problem.In("variables", err)
}
