package health

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// minFaultAge keeps short faults from being reported, since one throttled call opens a breaker.
	minFaultAge = store.PersistentFaultAfter
	lookBack    = 24 * time.Hour
	// Some phones are always off, so a few receipts may be missing on a channel that works.
	receiptsDueAfter  = 30 * time.Minute
	minWithoutReceipt = 20
)

var (
	textBreaker = alert.DefineText("The channel “%s” is failing (%s), so its messages wait or take another. Check it, and send a test.",
		"通道“%s”持续故障（%s），其消息正在等待或改走其他通道。请检查该通道并发送测试。")
	textDeadLetters = alert.DefineText("Messages that used up their retries on the channel “%s” in the last day: %d. They can be resent from the message log.",
		"最近一天，通道“%s”有 %d 条短信用尽重试次数仍未发出，可在发送记录中重发。")
	textSharedDeadLetters = alert.DefineText("Merchants’ messages that used up their retries on the channel “%s” in the last day: %d. Ask its provider why.",
		"最近一天，通道“%s”有 %d 条商户短信用尽重试次数仍未发出，请向服务商核实原因。")
	textNoReceipts = alert.DefineText("The channel “%s” has sent %d messages without one receipt. Check that its provider posts receipts here; opt-outs may be lost too.",
		"通道“%s”已发出 %d 条短信，却没有收到任何回执。请检查服务商的回执推送配置，退订回复也可能因此丢失。")
)

// breakers reports failing channels. It reads their stored health, since each node has its own breakers. A slow channel
// still sends, and is not reported.
func (w watcher) breakers(ctx context.Context) (conditions []alert.Condition, err error) {
	failing, err := store.FailingChannels(ctx, w.DB, w.Clock().Add(-minFaultAge))
	for _, c := range failing {
		if c.FailureCode != "slow" {
			conditions = append(conditions, alert.Condition{
				Merchant: c.Merchant, Kind: alert.BreakerOpen, Subject: c.ID.String(), Severity: alert.Critical, Text: textBreaker.New(c.Name, causeOf(c.FailureCode)),
			})
		}
	}
	return conditions, err
}

// merchantChannel is a channel as used by one merchant.
type merchantChannel struct {
	merchant ident.Merchant
	channel  ident.ID
}

// deadLetters reports messages that used up their retries to the merchant, who alone can resend them. On a shared
// channel it reports them to the operator too.
func (w watcher) deadLetters(ctx context.Context) (conditions []alert.Condition, err error) {
	failed, err := store.HourlyCounts(ctx, w.DB, false, w.hourOf(lookBack), messaging.Failed)
	if err != nil {
		return nil, err
	}
	dead, names := map[merchantChannel]int64{}, map[ident.ID]string{}
	for _, tally := range failed {
		if tally.Reason != messaging.RetriesUsedUp {
			continue
		}
		c, err := store.GetChannel(ctx, w.DB, tally.Merchant, tally.Channel)
		if err != nil {
			return nil, err
		}
		names[c.ID] = c.Name
		dead[merchantChannel{tally.Merchant, c.ID}] += tally.Messages
		if c.Merchant != tally.Merchant {
			dead[merchantChannel{c.Merchant, c.ID}] += tally.Messages
		}
	}
	for on, count := range dead {
		text := textDeadLetters
		if on.merchant == store.Platform {
			text = textSharedDeadLetters
		}
		conditions = append(conditions, alert.Condition{
			Merchant: on.merchant, Kind: alert.DeadLetters, Subject: on.channel.String(), Severity: alert.Warning, Text: text.New(names[on.channel], count),
		})
	}
	return conditions, nil
}

// receipts reports the channels that get no receipts. It counts what each has sent after the last hour with a receipt.
func (w watcher) receipts(ctx context.Context) (conditions []alert.Condition, err error) {
	tallies, err := store.HourlyCounts(ctx, w.DB, false, w.hourOf(lookBack), messaging.Accepted, messaging.Delivered, messaging.Undelivered)
	if err != nil {
		return nil, err
	}
	lastReceipt := map[ident.ID]time.Time{}
	withoutReceipt := map[ident.ID]int64{}
	sender := map[ident.ID]ident.Merchant{}
	for _, tally := range tallies {
		if tally.State != messaging.Accepted && tally.Hour.After(lastReceipt[tally.Channel]) {
			lastReceipt[tally.Channel] = tally.Hour
		}
	}
	tooYoung := w.hourOf(receiptsDueAfter)
	for _, tally := range tallies {
		if tally.Hour.After(lastReceipt[tally.Channel]) && tally.Hour.Before(tooYoung) {
			withoutReceipt[tally.Channel] += tally.Messages
			sender[tally.Channel] = tally.Merchant
		}
	}
	for id, count := range withoutReceipt {
		if count < minWithoutReceipt {
			continue
		}
		c, err := store.GetChannel(ctx, w.DB, sender[id], id)
		if err != nil {
			return nil, err
		}
		expected, err := w.givesReceipts(ctx, c)
		if err != nil {
			return nil, err
		}
		if expected {
			conditions = append(conditions, alert.Condition{
				Merchant: c.Merchant, Kind: alert.NoReceipts, Subject: id.String(), Severity: alert.Warning, Text: textNoReceipts.New(c.Name, count),
			})
		}
	}
	return conditions, nil
}

func (w watcher) givesReceipts(ctx context.Context, c store.Channel) (bool, error) {
	if !c.Enabled {
		return false, nil
	}
	shown, err := w.Channels.Get(ctx, c.Merchant, c.ID)
	return (c.Linked || shown.CallbackURL != "") && !shown.AsksNoReceipts, err
}
