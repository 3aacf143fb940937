package binding

import (
	"cmp"
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/template"
)

// pair is a template's version and a channel, with their binding, which is zero if they have none.
type pair struct {
	version store.Version
	channel store.Channel
	binding store.Binding
}

func findPair(ctx context.Context, q db.Querier, merchant ident.Merchant, id, channelID ident.ID) (pair, error) {
	t, err := template.Find(ctx, q, merchant, id)
	if err != nil {
		return pair{}, err
	}
	c, err := channel.Usable(ctx, q, merchant, channelID)
	if err != nil {
		return pair{}, err
	}
	if !c.NeedsBinding() {
		return pair{}, errNeedsNoBinding.New(c.Name)
	}
	bindings, err := store.Bindings(ctx, q, merchant, t.Current.ID)
	return pair{t.Current, c, bindingOn(c.ID, bindings)}, err
}

// withFiledEnding creates a version that keeps the provider's ending, and returns its pair. It refuses if the current
// version is approved or in review on another channel, since the new version would lose that binding.
func (p pair) withFiledEnding(ctx context.Context, tx *ledger.Tx, merchant ident.Merchant, filedFor sms.Reach) (pair, error) {
	bindings, err := store.Bindings(ctx, tx.SQL, merchant, p.version.ID)
	if err != nil {
		return p, err
	}
	if slices.ContainsFunc(bindings, func(other store.Binding) bool {
		return other.Channel != p.channel.ID && other.State != provider.Declined
	}) {
		return p, errOtherEnding.New().At("code")
	}
	version, err := template.KeepAsFiled(ctx, tx, merchant, p.version.Template, filedFor)
	return pair{version: version, channel: p.channel}, err
}

func bindingOn(channelID ident.ID, bindings []store.Binding) store.Binding {
	if at := slices.IndexFunc(bindings, func(b store.Binding) bool { return b.Channel == channelID }); at >= 0 {
		return bindings[at]
	}
	return store.Binding{}
}

func (p pair) present() Binding {
	shown := Binding{
		ChannelID: p.channel.ID, ChannelName: p.channel.Name, Platform: p.channel.Shared(), Version: p.version.Number,
		State: cmp.Or(string(p.binding.State), unbound), Reason: p.binding.Reason, Abroad: p.binding.Abroad, UpdatedAt: p.binding.UpdatedAt,
	}
	if reachesCarriers(p.binding) {
		shown.Carriers = p.binding.Carriers
		if shown.Carriers.Blocked() {
			shown.State = blocked
		}
	}
	if !p.channel.Shared() {
		shown.Code = p.binding.Code
	}
	if wording, err := p.version.Parse(); err == nil {
		shown.ToFile = wording.ToFile(true)
	}
	return shown
}
