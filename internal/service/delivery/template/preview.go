package template

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// TemplatePreview is what one recipient would get.
type TemplatePreview struct { //nolint:revive // It is also the name of a schema, which has no package.
	Text   string `json:"text"`
	Parts  int    `json:"parts" doc:"How many messages it is billed as."`
	Length int    `json:"length" doc:"Its characters as they are billed: an emoji is two, and so are [, ] and € in GSM-7."`
}

// WordingPreview is the preview of a wording that is still being written.
type WordingPreview struct {
	TemplatePreview
	Missing  []string      `json:"missing" nullable:"false" doc:"The fields with no value and no default. The text shows each as {field}."`
	Warnings []sms.Warning `json:"warnings" nullable:"false" doc:"Its likely mistakes, and what mainland providers may refuse it for."`
}

// Preview renders a template, and sends nothing.
func (s *Service) Preview(ctx context.Context, merchant ident.Merchant, id ident.ID, to PreviewRecipient) (TemplatePreview, error) {
	filled, err := s.Fill(ctx, merchant, id, to.Phone, to.Variables)
	if err != nil {
		return TemplatePreview{}, err
	}
	to.mask(filled.To.Values)
	shown, err := preview(filled.Wording, filled.To)
	return shown, problem.In("variables", err)
}

// PreviewRecipient is whom a preview is rendered for. Without a Phone, an example number of the Region is used.
type PreviewRecipient struct {
	Phone     phone.Number
	Region    string
	Variables map[string]string
	// Masked hides the phone numbers in each value before rendering. A wording could join them to other digits, and a
	// later mask would then not recognise them.
	Masked bool
}

func (r PreviewRecipient) mask(values []string) {
	if r.Masked {
		for i, value := range values {
			values[i] = phone.MaskTyped(value, r.Region)
		}
	}
}

// PreviewWording renders a wording that is not saved.
func (s *Service) PreviewWording(ctx context.Context, merchant ident.Merchant, in sms.Wording, to PreviewRecipient) (WordingPreview, error) {
	wording, err := in.Parse()
	if err != nil {
		return WordingPreview{}, err
	}
	values, err := s.valuesOf(ctx, merchant, to.Phone, wording.Fields(), to.Variables)
	if err != nil {
		return WordingPreview{}, err
	}
	known, err := s.fieldsOf(ctx, merchant)
	if err != nil {
		return WordingPreview{}, err
	}
	known = slices.AppendSeq(known, maps.Keys(to.Variables))
	to.mask(values)
	missing := []string{}
	for i, name := range wording.Fields() {
		if values[i] == "" && wording.Requires(i) {
			values[i] = "{" + name + "}"
			missing = append(missing, name)
		}
	}
	shown, err := preview(wording, sms.Recipient{Phone: cmp.Or(to.Phone, phone.Example(to.Region)), Values: values})
	return WordingPreview{shown, missing, known.warnings(wording)}, problem.In("body", err)
}

func preview(wording *sms.Template, to sms.Recipient) (TemplatePreview, error) {
	text, parts, err := wording.Render(to)
	return TemplatePreview{Text: text, Parts: parts, Length: sms.Length(text, to.Phone.Mainland())}, err
}
