package health

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// recheckTopic lets a failing recheck be reported like a failing pull.
const recheckTopic provider.Topic = "recheck"

var (
	textReplyFault = alert.DefineText("The channel “%[1]s” carries marketing. %[2]s", "通道“%[1]s”用于发送营销短信。%[3]s")
	textLoginFault = alert.DefineText("The channel “%s” cannot log in (%s), so opt-outs from its marketing may go unheard. Test it, or delete it if its account is closed.",
		"通道“%s”无法登录（%s），其营销短信的退订可能收不到。请测试该通道；如账号已停用，请删除通道。")
	textPullFailing = map[provider.Topic]*problem.Definition{
		provider.Replies: alert.DefineText(
			"The channel “%s” cannot pull replies (%s), so opt-outs go unheard. Check that its provider has pulling turned on and allows its key, and test it.",
			"通道“%s”无法拉取回复（%s），因此收不到退订。请确认服务商已开通拉取、密钥具有权限，然后测试该通道。"),
		provider.Receipts: alert.DefineText(
			"The channel “%s” cannot pull receipts (%s). Check that its provider has pulling turned on and allows its key, and test it.",
			"通道“%s”无法拉取回执（%s）。请确认服务商已开通拉取、密钥具有权限，然后测试该通道。"),
		recheckTopic: alert.DefineText(
			"The channel “%s” may have lost replies in a pull, and cannot ask for them again (%s). Check that its key may pull replies by phone number.",
			"通道“%s”的一次拉取可能丢失了回复，且无法补查（%s）。请确认密钥具有按手机号拉取回复的权限。"),
	}
)

// replyFaults reports each channel that receives no replies to its owner, if it has recently sent marketing or is
// approved to.
func (w watcher) replyFaults(ctx context.Context) (conditions []alert.Condition, err error) {
	candidates, err := store.ChannelsWithoutReplies(ctx, w.DB)
	if err != nil {
		return nil, err
	}
	faults, err := w.Channels.ReplyFaults(ctx, candidates)
	if err != nil {
		return nil, err
	}
	ids := slices.Collect(maps.Keys(faults))
	approved, err := store.ApprovedForMarketing(ctx, w.DB, ids)
	if err != nil {
		return nil, err
	}
	marketed, err := w.recentlyMarketed(ctx, ids...)
	for _, c := range candidates {
		if why := faults[c.ID]; slices.Contains(approved, c.ID) || slices.Contains(marketed, c.ID) {
			conditions = append(conditions, alert.Condition{
				Merchant: c.Merchant, Kind: alert.RepliesNotReceived, Subject: c.ID.String(), Severity: alert.Warning,
				Text: textReplyFault.New(c.Name, why.Text.English, why.Text.Chinese),
			})
		}
	}
	return conditions, err
}

// LoginFaults returns a watch of this node's connections. A breaker cannot see that a connection is down while nothing
// is sent.
func LoginFaults(deps Deps) alert.Watch { return watcher{deps}.loginFaults }

func (w watcher) loginFaults(ctx context.Context) (conditions []alert.Condition, err error) {
	for id, fault := range w.Channels.LoginFaults() {
		if w.Clock().Sub(fault.FailingSince) < minFaultAge {
			continue
		}
		c, err := store.ChannelOfCallback(ctx, w.DB, id)
		if err != nil {
			return nil, err
		}
		// The marketing may have gone through a disabled channel that this one has superseded.
		account, err := w.Channels.OnAccount(ctx, c)
		if err != nil {
			return nil, err
		}
		marketed, err := w.recentlyMarketed(ctx, channel.IDs(account)...)
		if err != nil {
			return nil, err
		}
		if len(marketed) == 0 {
			continue
		}
		conditions = append(conditions, alert.Condition{
			Merchant: c.Merchant, Kind: alert.RepliesNotReceived, Subject: id.String(), Severity: alert.Warning,
			Text: textLoginFault.New(c.Name, causeOf(fault.FailureCode)),
		})
	}
	return conditions, nil
}

func (w watcher) recentlyMarketed(ctx context.Context, channels ...ident.ID) ([]ident.ID, error) {
	sent, err := store.MarketingSince(ctx, w.DB, w.hourOf(channel.ReplyWindow), channels)
	return xslices.Map(sent, func(t store.HourlyCount) ident.ID { return t.Channel }), err
}

// pulls reports failing pulls and rechecks. It skips a disabled channel once no reply to its account's marketing is
// expected.
func (w watcher) pulls(ctx context.Context) (conditions []alert.Condition, err error) {
	failing, err := store.FailingPulls(ctx, w.DB)
	if err != nil {
		return nil, fmt.Errorf("list failing pulls: %w", err)
	}
	rechecks, err := store.FailingRechecks(ctx, w.DB)
	if err != nil {
		return nil, fmt.Errorf("list failing rechecks: %w", err)
	}
	for _, recheck := range rechecks {
		failing = append(failing, store.Pull{Channel: recheck.Channel, Topic: recheckTopic, Health: recheck.Health})
	}
	for _, pull := range failing {
		c, err := store.ChannelOfCallback(ctx, w.DB, pull.Channel)
		if err != nil {
			return nil, err
		}
		if !c.Enabled {
			account, err := w.Channels.OnAccount(ctx, c)
			if err != nil {
				return nil, err
			}
			live := slices.IndexFunc(account, func(other store.Channel) bool { return !other.Deleted })
			if live >= 0 && pull.Topic == recheckTopic {
				c = account[live] // A recheck uses a live channel's key first.
			} else {
				marketed, err := w.recentlyMarketed(ctx, channel.IDs(account)...)
				if err != nil {
					return nil, err
				}
				if c.Deleted || len(marketed) == 0 {
					continue
				}
			}
		}
		condition := alert.Condition{
			Merchant: c.Merchant, Kind: alert.PullFailing, Subject: pull.Channel.String() + " " + string(pull.Topic), Severity: alert.Critical,
			Text: textPullFailing[pull.Topic].New(c.Name, causeOf(pull.FailureCode)),
		}
		if pull.Topic == provider.Receipts {
			condition.Severity = alert.Warning
		}
		if w.Clock().Sub(pull.FailingSince) >= minFaultAge {
			conditions = append(conditions, condition)
		}
	}
	return conditions, nil
}
