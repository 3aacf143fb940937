package binding

import (
	"cmp"
	"context"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const maxReasonLength = 500

var (
	errNoCode   = problem.Define(problem.Invalid, "code_required", "give the code of the provider's template", "请填写服务商的模板编号")
	errNotFiled = problem.Define(problem.Invalid, "template_not_filed", "the provider lists no template %q", "服务商处没有编号为 %q 的模板")
)

// ProviderTemplate names one of a provider's templates.
type ProviderTemplate struct {
	Code    string    `json:"code,omitempty" maxLength:"64" doc:"Required where the provider takes only its own templates."`
	Abroad  bool      `json:"abroad,omitempty" doc:"For numbers outside mainland China. It counts with wording, or where one code serves both."`
	Wording sms.Filed `json:"wording,omitempty" maxLength:"2000" doc:"What the provider approved, with each variable as ${name}. With it the provider is not asked."`
}

// resolve returns the binding of a version to a provider's template, without its key fields. It also returns the
// version, marked by versionFor if the binding needs that.
func (s *Service) resolve(ctx context.Context, c store.Channel, version store.Version, choice ProviderTemplate) (store.Binding, store.Version, error) {
	filed, field, err := s.chosenTemplate(ctx, c, version.Signature, choice)
	if err != nil {
		return store.Binding{}, version, err
	}
	version = versionFor(c, version, filed)
	fresh, err := newBinding(version, filed)
	if err := cmp.Or(err, checkEnding(version, filed)); err != nil {
		return fresh, version, problem.In(field, err)
	}
	fresh.Vouched = choice.Wording != ""
	s.addCarriers(ctx, c, &fresh)
	return fresh, version, nil
}

// chosenTemplate returns the provider's template that a choice names, and the input field to blame for its wording.
func (s *Service) chosenTemplate(ctx context.Context, c store.Channel, signature string, choice ProviderTemplate) (filed provider.FiledTemplate, field string, err error) {
	choice.Code = strings.TrimSpace(choice.Code)
	if choice.Code == "" {
		return filed, "", errNoCode.New().At("code")
	}
	if choice.Wording != "" {
		return provider.FiledTemplate{Code: choice.Code, Wording: string(choice.Wording), Abroad: choice.Abroad, State: provider.Passed}, "wording", nil
	}
	catalogue, err := s.fetchCatalogue(ctx, c)
	if err != nil {
		return filed, "", catalogueProblem(err)
	}
	filed, err = findSigned(catalogue, signature, choice.Code, choice.Abroad)
	return filed, "code", problem.In("code", err)
}

// bindListed is newBinding for the catalogue's template with a code.
func bindListed(catalogue provider.Catalogue, version store.Version, code string, abroad bool) (store.Binding, error) {
	filed, err := findSigned(catalogue, version.Signature, code, abroad)
	if err != nil {
		return store.Binding{}, err
	}
	return newBinding(version, filed)
}

// findSigned returns a catalogue's template, which counts as approved only if the named signature is approved too.
func findSigned(catalogue provider.Catalogue, name, code string, abroad bool) (provider.FiledTemplate, error) {
	filed, err := findFiled(catalogue, code, abroad)
	if err != nil {
		return filed, err
	}
	signature, err := signatureFor(catalogue, name, filed)
	if signature.State != provider.Passed && filed.State != provider.Declined {
		filed.State, filed.Reason = signature.State, signature.Reason
	}
	return filed, err
}

// findFiled returns the catalogue's template with a code. Abroad matters only if the code is listed for both regions.
func findFiled(catalogue provider.Catalogue, code string, abroad bool) (filed provider.FiledTemplate, err error) {
	for _, listed := range catalogue.Templates {
		if listed.Code == code && (filed.Code == "" || listed.Abroad == abroad) {
			filed = listed
		}
	}
	if filed.Code == "" {
		return filed, errNotFiled.New(code)
	}
	return filed, nil
}

// newBinding binds a version to a provider's template, or returns why their wordings or kinds differ.
func newBinding(version store.Version, filed provider.FiledTemplate) (store.Binding, error) {
	variables, err := pairVariables(version, filed)
	return store.Binding{
		State: filed.State, Reason: provider.Truncate(filed.Reason, maxReasonLength), Wording: filed.Wording, Variables: variables, Abroad: filed.Abroad,
		Approved: provider.Approved{Signature: version.Signature, Code: filed.Code},
	}, cmp.Or(err, checkKind(version.Kind, filed))
}

// pairVariables pairs the provider's variables with the version's fields. It fails unless the provider would send
// exactly the version's text.
func pairVariables(version store.Version, filed provider.FiledTemplate) ([]string, error) {
	wording, err := version.Parse()
	if err != nil {
		return nil, err
	}
	return wording.Match(sms.Filed(filed.Wording), !filed.Abroad)
}
