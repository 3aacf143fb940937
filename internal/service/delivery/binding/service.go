// Package binding decides on which channels a template may be sent. A binding links one version to one channel, so an
// edited template needs a new binding. A binding is stored only if the provider would send exactly the text that the
// ledger shows and bills. No provider is called inside a transaction.
package binding

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/template"
)

// These states of a Binding are derived, and never stored.
const (
	unbound = "none"
	blocked = "blocked_by_carriers"
)

var (
	errNeedsNoBinding = problem.Define(problem.Conflict, "needs_no_binding", "the channel %q needs no approval of templates", "通道 %q 无需绑定模板")
	errEdited         = problem.Define(problem.Conflict, "template_changed", "the template was edited meanwhile; try again", "模板刚被修改，请重试")
	errOtherEnding    = problem.Define(problem.Invalid, "wording_differs",
		"the provider's ending differs from the one that this template is approved with elsewhere; import the provider's template instead",
		"服务商模板的结尾与此模板在其他通道上送审的不同，请改为导入服务商的模板")
	errNoChoice = problem.Define(problem.Invalid, "decided_by_platform",
		"on the platform's channels the administrator chooses the provider's template", "平台通道的服务商模板由管理员指定")
)

// Binding is the approval state of a template's newest version on one channel.
type Binding struct {
	ChannelID   ident.ID   `json:"channel_id"`
	ChannelName string     `json:"channel_name"`
	Platform    bool       `json:"platform" doc:"Whether the administrator reviews it."`
	Version     int64      `json:"version"`
	State       string     `json:"state" enum:"none,pending,approved,blocked_by_carriers,refused" doc:"One that is blocked by carriers is approved and is used, but some or all mainland numbers will not get its messages."`
	Reason      string     `json:"reason,omitempty" doc:"Why it was refused: a reviewer's words, or a code."`
	Carriers    sms.Filing `json:"carriers,omitempty" doc:"The signature's filing with each mainland carrier, where the provider tells."`
	Code        string     `json:"code,omitempty" doc:"The provider's template. Shown only on the merchant's own channels."`
	Abroad      bool       `json:"abroad" doc:"Whether the provider's template is only for numbers outside mainland China."`
	ToFile      sms.Filed  `json:"wording_to_file" doc:"What a provider must approve for mainland numbers."`
	UpdatedAt   time.Time  `json:"updated_at,omitzero" required:"false"`
}

// Service manages bindings.
type Service struct {
	ledger    *ledger.Ledger
	templates *template.Service
	open      route.Opener
	log       *slog.Logger
	launches  taskGroup
}

// New returns the service.
func New(ledger *ledger.Ledger, templates *template.Service, open route.Opener, log *slog.Logger) *Service {
	return &Service{ledger: ledger, templates: templates, open: open, log: log, launches: taskGroup{tasks: map[ident.ID]task{}}}
}

// List returns a template's state on each channel that needs a binding.
func (s *Service) List(ctx context.Context, merchant ident.Merchant, id ident.ID) (page.Of[Binding], error) {
	t, err := template.Find(ctx, s.ledger.DB, merchant, id)
	if err != nil {
		return page.Of[Binding]{}, err
	}
	channels, err := store.Channels(ctx, s.ledger.DB, merchant)
	if err != nil {
		return page.Of[Binding]{}, err
	}
	bindings, err := store.Bindings(ctx, s.ledger.DB, merchant, t.Current.ID)
	channels = slices.DeleteFunc(channels, func(c store.Channel) bool { return !c.NeedsBinding() })
	return page.Of[Binding]{Items: xslices.Map(channels, func(c store.Channel) Binding {
		return pair{t.Current, c, bindingOn(c.ID, bindings)}.present()
	})}, err
}

// Bind links a template to a provider's template on the merchant's own channel. On a shared channel it requests a
// review.
func (s *Service) Bind(ctx context.Context, merchant ident.Merchant, id, channelID ident.ID, choice ProviderTemplate) (Binding, error) {
	p, err := findPair(ctx, s.ledger.DB, merchant, id, channelID)
	if err != nil {
		return Binding{}, err
	}
	fresh, checked := store.Binding{State: provider.InReview}, p.version
	if !p.channel.Shared() {
		fresh, checked, err = s.resolve(ctx, p.channel, p.version, choice)
	} else if choice != (ProviderTemplate{}) {
		err = errNoChoice.New()
	}
	if err != nil {
		return Binding{}, err
	}
	err = s.ledger.Write(ctx, merchant, func(tx *ledger.Tx) (err error) {
		p, err = findPair(ctx, tx.SQL, merchant, id, channelID)
		switch {
		case err != nil:
			return err
		case p.version.ID != checked.ID:
			return errEdited.New()
		case p.channel.Shared() && (p.binding.State == provider.Passed || p.binding.State == provider.InReview):
			return nil
		case p.channel.Shared():
			fresh.Abroad = p.binding.Abroad
		case p.version != checked:
			p, err = p.withFiledEnding(ctx, tx, merchant, checked.FiledFor)
			if err != nil {
				return err
			}
		}
		p.binding, err = save(ctx, tx, store.Binding{Merchant: merchant, Version: p.version.ID, Channel: channelID, ID: p.binding.ID}, fresh)
		return err
	})
	return p.present(), err
}

// Unbind stops a template's newest version from going through a channel.
func (s *Service) Unbind(ctx context.Context, merchant ident.Merchant, id, channelID ident.ID) (shown Binding, err error) {
	err = s.ledger.Write(ctx, merchant, func(tx *ledger.Tx) error {
		p, err := findPair(ctx, tx.SQL, merchant, id, channelID)
		if err != nil {
			return err
		}
		shown = pair{version: p.version, channel: p.channel}.present()
		return store.DeleteBinding(ctx, tx.SQL, merchant, p.version.ID, channelID)
	})
	return shown, err
}

// save stores fresh in the place of old.
func save(ctx context.Context, tx *ledger.Tx, old, fresh store.Binding) (store.Binding, error) {
	fresh = inPlaceOf(old, fresh, tx.Now)
	return fresh, store.SaveBinding(ctx, tx.SQL, fresh)
}

func inPlaceOf(old, fresh store.Binding, at time.Time) store.Binding {
	fresh.ID = old.ID
	fresh.Merchant, fresh.Version, fresh.Channel = old.Merchant, old.Version, old.Channel
	fresh.UpdatedAt = at
	return fresh
}
