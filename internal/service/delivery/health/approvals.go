package health

import (
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const minSyncFaultAge = 30 * time.Minute

var (
	textSyncFailing = alert.DefineText("The provider of the channel “%s” cannot be asked about its approvals (%s), so they may be out of date. Check the channel’s key and its rights.",
		"无法向通道“%s”的服务商查询审核状态（%s），现有状态可能已过时。请检查通道的密钥及其权限。")
	textWithdrawn = alert.DefineText("The template “%s” is no longer approved on the channel “%s” (%s), so its messages wait or take another. Have it approved again, or withdraw it from that channel.",
		"模板“%s”在通道“%s”上的审核已失效（%s），其短信正在等待或改走其他通道。请重新送审，或将其从该通道撤回。")
	textCarriers = alert.DefineText("The signature “%s” on the channel “%s” is blocked by %s. It must be filed again, through the provider.",
		"通道“%[2]s”上的签名“%[1]s”被%[3]s拦截，须通过服务商重新报备。")
	textWrongKind = alert.DefineText("The template “%s” says “%s”, but its kind is not marketing. Those who opted out no longer get it, but the caps and the send window may not apply. Change its kind, and bind it again.",
		"模板“%s”含有“%s”，但类型不是营销。已退订的号码不会再收到，但它可能不受频次和发送时段限制。请修改类型后重新绑定。")

	textAnd      = alert.DefineText("%s and %s", "%s和%s")
	textCarrier  = map[string]*problem.Definition{"mobile": alert.DefineText("China Mobile", "中国移动"), "unicom": alert.DefineText("China Unicom", "中国联通"), "telecom": alert.DefineText("China Telecom", "中国电信")}
	textInReview = alert.DefineText("it is being reviewed again", "正在重新审核")
	textReason   = map[string]*problem.Definition{
		"":                        alert.DefineText("no reason was given", "未说明原因"),
		"template_not_filed":      alert.DefineText("the provider no longer lists it", "服务商处已没有该模板"),
		"signature_not_filed":     alert.DefineText("the provider no longer lists its signature", "服务商处已没有其签名"),
		"signature_for_other_use": alert.DefineText("its signature is approved for another use", "其签名不适用于此类短信"),
		"wording_differs":         alert.DefineText("the provider’s wording is different", "服务商的模板内容与此不同"),
		"variables_differ":        alert.DefineText("the provider’s variables are different", "服务商的模板变量与此不同"),
		"kind_differs":            alert.DefineText("the provider has it as another kind", "服务商的模板类型与此不同"),
	}
)

func (w watcher) syncs(ctx context.Context) ([]alert.Condition, error) {
	failing, err := store.FailingSyncs(ctx, w.DB, w.Clock().Add(-minSyncFaultAge))
	return xslices.Map(failing, func(s store.Sync) alert.Condition {
		return alert.Condition{
			Merchant: s.Owner, Kind: alert.SyncFailing, Subject: s.Channel.String(), Severity: alert.Warning, Text: textSyncFailing.New(s.ChannelName, causeOf(s.FailureCode)),
		}
	}), err
}

// approvals reports withdrawn approvals, blocked signatures and templates of the wrong kind to their merchants. The
// channel's owner also gets the first two, unless the administrator withdrew the approval.
func (w watcher) approvals(ctx context.Context) (conditions []alert.Condition, err error) {
	atRisk, err := store.BindingsAtRisk(ctx, w.DB)
	addOnce := func(c alert.Condition) {
		if !slices.ContainsFunc(conditions, func(other alert.Condition) bool {
			return other.Merchant == c.Merchant && other.Kind == c.Kind && other.Subject == c.Subject
		}) {
			conditions = append(conditions, c)
		}
	}
	for _, b := range atRisk {
		if condition, found := lostApproval(b); found {
			addOnce(condition)
			if b.WithdrawnBy != store.ByReviewer {
				condition.Merchant = b.Owner
				addOnce(condition)
			}
		}
		if instruction := b.Of.Wording().OfferedOptOut(); instruction != "" && b.Of.Verbatim && b.Code != "" && !b.Abroad {
			addOnce(alert.Condition{
				Merchant: b.Merchant, Kind: alert.TemplateKind, Subject: b.Of.Template.String(), Severity: alert.Warning, Text: textWrongKind.New(b.TemplateName, instruction),
			})
		}
	}
	return conditions, err
}

func lostApproval(b store.BindingDetail) (condition alert.Condition, found bool) {
	condition = alert.Condition{Merchant: b.Merchant, Severity: alert.Critical}
	if b.WithdrawnBy != "" {
		condition.Kind = alert.ApprovalWithdrawn
		condition.Subject = b.ID.String()
		condition.Text = textWithdrawn.New(b.TemplateName, b.ChannelName, reasonOf(b.Binding))
		return condition, true
	}
	carriers := blockingCarriers(b.Carriers)
	if carriers == nil {
		return condition, false
	}
	condition.Kind = alert.CarrierBlocks
	condition.Subject = b.Channel.String() + "/" + b.Signature
	condition.Text = textCarriers.New(b.Signature, b.ChannelName, carriers)
	return condition, true
}

func reasonOf(b store.Binding) any {
	if b.State == provider.InReview {
		return textInReview.New()
	}
	if text, ok := textReason[b.Reason]; ok {
		return text.New()
	}
	return b.Reason
}

func blockingCarriers(filing sms.Filing) (names *problem.Problem) {
	for _, c := range filing {
		switch {
		case !c.NeedsAction():
		case names == nil:
			names = textCarrier[c.Carrier].New()
		default:
			names = textAnd.New(names, textCarrier[c.Carrier].New())
		}
	}
	return names
}
