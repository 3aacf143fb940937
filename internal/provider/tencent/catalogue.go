package tencent

import (
	"context"
	"regexp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

// The values of International.
const mainland, abroad, both = 0, 1, 3

var (
	variable  = regexp.MustCompile(`\{\d+\}`)
	uses      = map[int]provider.Use{mainland: provider.ForMainland, abroad: provider.ForAbroad}
	shortCode = regexp.MustCompile(`^\d{0,6}$`)
)

// catalogueItem is a signature or a template.
type catalogueItem struct {
	SignName, TemplateName, TemplateContent, ReviewReply string
	TemplateID                                           smsapi.Scalar `json:"TemplateId"`
	StatusCode                                           smsapi.Scalar
	International                                        int
}

func (s *sender) CheckValue(kind sms.Kind, value string) string {
	if kind == sms.Code && !shortCode.MatchString(value) {
		return "value_not_a_code"
	}
	return s.config.Check(value)
}

func (s *sender) Catalogue(ctx context.Context) (provider.Catalogue, error) {
	signatures, err := s.list(ctx, "DescribeSmsSignList")
	if err != nil {
		return provider.Catalogue{}, err
	}
	templates, err := s.list(ctx, "DescribeSmsTemplateList")
	if err != nil {
		return provider.Catalogue{}, err
	}
	catalogue := provider.Catalogue{Signatures: []provider.FiledSignature{}, Templates: []provider.FiledTemplate{}}
	for _, f := range signatures {
		catalogue.Signatures = f.addSignature(catalogue.Signatures)
	}
	for _, f := range templates {
		for _, template := range f.templates() {
			if !slices.Contains(catalogue.Templates, template) {
				catalogue.Templates = append(catalogue.Templates, template)
			}
		}
	}
	return catalogue, nil
}

func (s *sender) list(ctx context.Context, action string) (all []catalogueItem, err error) {
	for _, region := range []int{mainland, abroad} {
		some, err := smsapi.AllPages(func(page int) ([]catalogueItem, bool, error) {
			var parsed struct{ DescribeSignListStatusSet, DescribeTemplateStatusSet []catalogueItem }
			err := s.query(ctx, action, object{"International": region, "Limit": pageSize, "Offset": page * pageSize}, &parsed)
			items := slices.Concat(parsed.DescribeSignListStatusSet, parsed.DescribeTemplateStatusSet)
			return items, len(items) < pageSize, err
		})
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}

// addSignature appends a signature, or merges it with an entry that has the same name and review for the other region.
func (f catalogueItem) addSignature(listed []provider.FiledSignature) []provider.FiledSignature {
	signature := provider.FiledSignature{Name: f.SignName, OnlyFor: uses[f.International]}
	signature.State, signature.Reason = f.review()
	for i, twin := range listed {
		if twin.Name == signature.Name && twin.State == signature.State && twin.Reason == signature.Reason {
			if twin.OnlyFor != signature.OnlyFor {
				listed[i].OnlyFor = provider.ForAll
			}
			return listed
		}
	}
	return append(listed, signature)
}

// templates has two entries for a template that serves both the mainland and abroad.
func (f catalogueItem) templates() []provider.FiledTemplate {
	template := provider.FiledTemplate{
		Code: string(f.TemplateID), Name: f.TemplateName, Abroad: f.International == abroad,
		Wording: variable.ReplaceAllString(f.TemplateContent, "$$$0"),
	}
	template.State, template.Reason = f.review()
	if f.International != both {
		return []provider.FiledTemplate{template}
	}
	twin := template
	twin.Abroad = true
	return []provider.FiledTemplate{template, twin}
}

func (f catalogueItem) review() (state provider.Review, reason string) {
	switch f.StatusCode {
	case "0":
		return provider.Passed, ""
	case "-1":
		return provider.Declined, f.ReviewReply
	}
	return provider.InReview, "" // This includes an item that has passed review, but cannot be used yet.
}
