package binding

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/template"
)

// These are the same limits as for a template that is typed in.
const maxNameLength, maxBodyLength = 200, 2000

var (
	errNoVariable = problem.Define(problem.Invalid, "unknown_variable", "the provider's template has no variable %q", "服务商的模板中没有变量 %q")
	errLongBody   = problem.Define(problem.Invalid, "body_too_long", "the body would have over %d characters", "正文将超过 %d 字")
	errNewName    = problem.Define(problem.Invalid, "invalid_variable",
		"%q must be a field, or field|default, with no braces", "%q 须写成“字段”或“字段|默认值”，且不含花括号")
)

// TemplateImport is which of a provider's templates to make a template from.
type TemplateImport struct {
	Code      string            `json:"code" minLength:"1" maxLength:"64"`
	Abroad    bool              `json:"abroad,omitempty" doc:"For numbers outside mainland China, where one code serves both."`
	Signature string            `json:"signature" minLength:"1" maxLength:"32" doc:"One of the catalogue's."`
	Name      string            `json:"name,omitempty" maxLength:"200" doc:"The provider's by default."`
	Kind      sms.Kind          `json:"kind,omitempty" enum:"marketing,notice,code" doc:"The provider's by default. Required where the catalogue gives no kind."`
	Variables map[string]string `json:"variables,omitempty" maxProperties:"30" doc:"From the provider's name for a variable to a field, or field|default."`
}

// ImportedTemplate is a new template, and its binding to the channel that it came from.
type ImportedTemplate struct {
	template.Template
	Binding Binding `json:"binding"`
}

// Import creates a template from one of a provider's and binds it, in one transaction.
func (s *Service) Import(ctx context.Context, merchant ident.Merchant, channelID ident.ID, in TemplateImport) (made ImportedTemplate, err error) {
	c, catalogue, err := s.fetchOwn(ctx, merchant, channelID)
	if err != nil {
		return made, err
	}
	in.Signature = strings.TrimSpace(in.Signature)
	filed, err := findSigned(catalogue, in.Signature, in.Code, in.Abroad)
	if err != nil {
		return made, problem.In("code", err)
	}
	draft, err := in.draft(filed)
	if err != nil {
		return made, err
	}
	version := asFiled(store.Version{Kind: draft.Kind, Signature: draft.Signature, Body: draft.Body}, filed)
	if err := cmp.Or(checkKind(version.Kind, filed), checkEnding(version, filed)); err != nil {
		return made, problem.In("kind", err)
	}
	fresh, err := newBinding(version, filed)
	if err != nil {
		return made, err
	}
	s.addCarriers(ctx, c, &fresh)
	made.Template, err = s.templates.CreateAnd(ctx, merchant, draft, version.FiledFor, func(tx *ledger.Tx, id ident.ID) error {
		p, err := findPair(ctx, tx.SQL, merchant, id, channelID)
		if err != nil {
			return err
		}
		p.binding, err = save(ctx, tx, store.Binding{Merchant: merchant, Version: p.version.ID, Channel: channelID}, fresh)
		made.Binding = p.present()
		return err
	})
	return made, err
}

func (in TemplateImport) draft(filed provider.FiledTemplate) (template.NewTemplate, error) {
	kind, wording := cmp.Or(in.Kind, filed.Kind), sms.Filed(filed.Wording)
	if kind == "" {
		return template.NewTemplate{}, errNoKind.New().At("kind").WithHint(`give "kind" as marketing, notice or code`)
	}
	for _, name := range slices.Sorted(maps.Keys(in.Variables)) {
		if !slices.Contains(wording.Variables(), name) {
			return template.NewTemplate{}, errNoVariable.New(name).At("variables")
		}
		if strings.ContainsAny(in.Variables[name], "{}") {
			return template.NewTemplate{}, errNewName.New(in.Variables[name]).At("variables")
		}
	}
	body := wording.Body(in.Variables)
	if utf8.RuneCountInString(body) > maxBodyLength {
		return template.NewTemplate{}, errLongBody.New(maxBodyLength).At("variables")
	}
	return template.NewTemplate{
		Name: provider.Truncate(cmp.Or(in.Name, filed.Name, filed.Code), maxNameLength), Kind: kind, Signature: in.Signature, Body: body,
	}, nil
}
