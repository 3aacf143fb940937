package route

import (
	"context"
	"maps"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/sandbox"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

var (
	// ErrNoSuchChannel is returned for a channel that does not exist, or that the merchant may not use.
	ErrNoSuchChannel = problem.Define(problem.NotFound, "channel_not_found", "there is no such channel", "通道不存在")
	// ErrNone says that the merchant has no SMS channel.
	ErrNone = problem.Define(problem.Conflict, "no_channel",
		"the merchant has no channel to send through; add one first", "商户还没有可用的发送通道，请先添加")
	// ErrUnapproved says that no channel may carry a template.
	ErrUnapproved = problem.Define(problem.Conflict, "template_not_approved",
		"this wording of the template is approved on none of the channels; bind it to one first", "模板的当前内容尚未在任何所选通道上通过审核，请先绑定")

	errMixed = problem.Define(problem.Invalid, "sandbox_mixed",
		"a sandbox cannot stand beside a real channel, or it would swallow real messages", "沙箱通道不能与真实通道混用，否则真实消息会被吞掉")
	errNotSMS = problem.Define(problem.Invalid, "not_an_sms_channel", "the channel %q does not carry SMS", "通道 %q 不能发送短信")
)

// IsSandbox reports whether a channel sends nothing.
func IsSandbox(c store.Channel) bool { return c.Kind == sandbox.Name }

// Choose validates a new batch's choice of channels, and sets its Sandbox, Tariff and HasOwnChannel. An empty choice
// means the merchant's real channels, or its sandboxes if it has only those.
func (o Options) Choose(batch *store.Batch) error {
	if err := validateChoice(batch.Channels, o.Channels); err != nil {
		return err
	}
	channels := slices.DeleteFunc(slices.Clone(o.Channels), func(c store.Channel) bool {
		return c.Staff || len(batch.Channels) > 0 && !slices.Contains(batch.Channels, c.ID)
	})
	if len(channels) == 0 {
		return ErrNone.New()
	}
	batch.Sandbox = !slices.ContainsFunc(channels, func(c store.Channel) bool { return !IsSandbox(c) })
	if len(batch.Channels) > 0 && !batch.Sandbox && slices.ContainsFunc(channels, IsSandbox) {
		return errMixed.New().At("channel_ids")
	}
	routes := routesOf(channels, o.Bindings, batch)
	routes = slices.DeleteFunc(routes, func(r Route) bool { return r.Binding != nil && r.Binding.State != provider.Passed })
	if len(routes) == 0 {
		return ErrUnapproved.New().At("template_id")
	}
	batch.Tariff = tariffOf(routes)
	batch.HasOwnChannel = slices.ContainsFunc(routes, func(r Route) bool { return !r.Shared() })
	return nil
}

// Choose is Options.Choose for a batch whose options have not been read.
func Choose(ctx context.Context, q db.Querier, batch *store.Batch) error {
	options, err := ReadOptions(ctx, q, batch)
	if err != nil {
		return err
	}
	return options.Choose(batch)
}

// validateChoice returns a problem unless every chosen ID is one of the merchant's SMS channels.
func validateChoice(chosen []ident.ID, channels []store.Channel) error {
	for _, id := range chosen {
		i := slices.IndexFunc(channels, func(c store.Channel) bool { return c.ID == id })
		if i < 0 {
			return problem.In("channel_ids", ErrNoSuchChannel.New())
		}
		if channels[i].Staff {
			return errNotSMS.New(channels[i].Name).At("channel_ids")
		}
	}
	return nil
}

func tariffOf(routes []Route) messaging.Tariff {
	tariff := messaging.Tariff{Rates: map[ident.ID]messaging.Rate{}}
	for _, route := range routes {
		if route.Rate() != (messaging.Rate{}) {
			tariff.Rates[route.ID] = route.Rate()
			tariff.Currency = route.Currency
		}
		if route.Shared() {
			tariff.Reserve = max(tariff.Reserve, route.Price)
		}
	}
	return tariff
}

// UseOwnChannelsOnly takes the platform's channels out of a new batch's tariff, so that it needs no money.
func UseOwnChannelsOnly(batch *store.Batch) {
	maps.DeleteFunc(batch.Tariff.Rates, func(_ ident.ID, rate messaging.Rate) bool { return rate.Shared })
	batch.Tariff.Reserve = 0
}

// RequireChannel returns ErrNoSuchChannel unless a channel is the merchant's or the platform's, even if it is deleted.
func RequireChannel(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) error {
	_, err := store.GetChannel(ctx, q, merchant, id)
	return db.OrElse(err, ErrNoSuchChannel.New())
}
