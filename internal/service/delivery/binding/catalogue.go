package binding

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/template"
)

// catalogueTimeout replaces the channel's own time-out, which is too short for the several calls of a catalogue.
const catalogueTimeout = 30 * time.Second

var (
	errCatalogueFetch = errors.New("the provider gave no catalogue")

	errNoCatalogue = problem.Define(problem.Conflict, "no_catalogue", "the provider of %q keeps no templates", "通道 %q 的服务商不管理模板")
	errRefused     = problem.Define(problem.Conflict, "provider_refused",
		"the provider did not list its templates, and answered %s; check the channel's key and its rights",
		"服务商未返回模板列表（%s），请检查通道的密钥及其权限")
	errUnreachable = problem.Define(problem.Unavailable, "provider_unreachable",
		"the provider could not be reached (%s); try again later", "无法连接服务商（%s），请稍后重试")
)

// Catalogue is what a channel's account has filed with its provider.
type Catalogue struct {
	Signatures []provider.FiledSignature `json:"signatures" nullable:"false"`
	Templates  []CatalogueTemplate       `json:"templates" nullable:"false"`
}

// CatalogueTemplate is one of a provider's templates.
type CatalogueTemplate struct {
	provider.FiledTemplate
	Variables  []string `json:"variables" nullable:"false" doc:"The provider's name for each placeholder, in order."`
	ImportKind sms.Kind `json:"import_kind,omitempty" enum:"marketing,notice,code" doc:"The provider's kind, or else marketing if the wording says how to opt out. It is only a suggestion."`
	Matches    bool     `json:"matches" doc:"Whether it says the same as the template or review that the query names."`
}

// Catalogue fetches the catalogue of one of the merchant's own channels. If templateID is not 0, it marks the entries
// that match that template.
func (s *Service) Catalogue(ctx context.Context, merchant ident.Merchant, channelID, templateID ident.ID) (Catalogue, error) {
	if templateID == 0 {
		return s.catalogue(ctx, merchant, channelID, nil)
	}
	t, err := template.Find(ctx, s.ledger.DB, merchant, templateID)
	if err != nil {
		return Catalogue{}, problem.In("template_id", err)
	}
	return s.catalogue(ctx, merchant, channelID, &t.Current)
}

// PlatformCatalogue fetches the catalogue of one of the platform's channels. If reviewID is not 0, it marks the entries
// that match the reviewed version.
func (s *Service) PlatformCatalogue(ctx context.Context, channelID, reviewID ident.ID) (Catalogue, error) {
	if reviewID == 0 {
		return s.catalogue(ctx, store.Platform, channelID, nil)
	}
	bound, err := findReview(ctx, s.ledger.DB, reviewID)
	if err != nil {
		return Catalogue{}, problem.In("review_id", err)
	}
	return s.catalogue(ctx, store.Platform, channelID, &bound.Of)
}

func (s *Service) catalogue(ctx context.Context, owner ident.Merchant, channelID ident.ID, wanted *store.Version) (Catalogue, error) {
	c, fetched, err := s.fetchOwn(ctx, owner, channelID)
	if err != nil {
		return Catalogue{}, err
	}
	signature := ""
	if wanted != nil {
		signature = wanted.Signature
	}
	return Catalogue{
		Signatures: s.withCarriers(ctx, c, fetched.Signatures, signature),
		Templates: xslices.Map(fetched.Templates, func(filed provider.FiledTemplate) CatalogueTemplate {
			return CatalogueTemplate{
				FiledTemplate: filed, Variables: sms.Filed(filed.Wording).Variables(), ImportKind: suggestedKind(filed),
				Matches: wanted != nil && canBind(c, *wanted, filed),
			}
		}),
	}, nil
}

// canBind reports whether a version could be bound to a provider's template.
func canBind(c store.Channel, version store.Version, filed provider.FiledTemplate) bool {
	version = versionFor(c, version, filed)
	_, err := newBinding(version, filed)
	return err == nil && checkEnding(version, filed) == nil
}

func (s *Service) fetchOwn(ctx context.Context, owner ident.Merchant, channelID ident.ID) (store.Channel, provider.Catalogue, error) {
	c, err := channel.Own(ctx, s.ledger.DB, owner, channelID)
	if err != nil {
		return c, provider.Catalogue{}, err
	}
	catalogue, err := s.fetchCatalogue(ctx, c)
	return c, catalogue, catalogueProblem(err)
}

func (s *Service) fetchCatalogue(ctx context.Context, c store.Channel) (provider.Catalogue, error) {
	sender, err := s.open(c)
	if err != nil {
		return provider.Catalogue{}, err
	}
	templater, ok := sender.(provider.Templater)
	if !ok {
		return provider.Catalogue{}, errNoCatalogue.New(c.Name)
	}
	ctx, cancel := context.WithTimeout(ctx, catalogueTimeout)
	defer cancel()
	catalogue, err := templater.Catalogue(ctx)
	if err != nil {
		return catalogue, fmt.Errorf("%w: %w", errCatalogueFetch, err)
	}
	return catalogue, nil
}

// catalogueProblem turns an error of fetchCatalogue into a problem for the user.
func catalogueProblem(err error) error {
	if refusal, refused := errors.AsType[smsapi.APIError](err); refused {
		return errRefused.New(string(refusal))
	}
	if errors.Is(err, errCatalogueFetch) {
		return errUnreachable.New(smsapi.CheckResult(err).Code)
	}
	return err
}
