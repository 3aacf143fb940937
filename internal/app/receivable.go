package app

import (
	"context"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/template"
	"github.com/hongyan-sms/hongyan/internal/service/receivable"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/chase"
)

const compensateJob, forgetDigestsJob = "receivables.compensate", "receivables.forget"

var errNotANotice = problem.Define(problem.Invalid, "invalid_template",
	"choose a notice with no variables, since an SMS may say nothing of a debt", "请选择不含变量的通知模板，短信中不得出现欠款内容")

func (n *Node) receivables() *receivable.Service {
	service := receivable.New(n.files, n.Memory, chase.Deps{
		DB: n.databases["receivable"], Log: n.Log, Clock: n.now, Links: n.linkSigner("receivable", "digest link"), PublicURL: n.config.PublicURL,
		Jobs: n.calls.schedule.Jobs, Notes: n.calls.delivery.Notes, NoticeTemplate: n.calls.delivery.NoticeTemplate,
		Channels: n.calls.delivery.DigestChannels, Announce: n.calls.delivery.Announce, Held: n.calls.delivery.MayBeOldCopy,
		Merchant: func(ctx context.Context, id ident.Merchant) (receivable.Merchant, error) {
			m, err := n.calls.customer.API.Merchant(ctx, id)
			return receivable.Merchant{ID: m.ID, Name: m.Name, Timezone: m.Timezone, Region: m.Region, Currency: m.Currency, FileEncoding: m.Encoding()}, err
		},
	})
	service.ShareEncodings(n.calls.customer.AdoptFileEncoding)
	return service
}

func (n *Node) digestChannels(ctx context.Context, merchant ident.Merchant) ([]chase.Channel, error) {
	all, err := n.Delivery.Channels.List(ctx, merchant, page.Request{Limit: 1000})
	return xslices.Map(all.Items, func(c channel.Channel) chase.Channel {
		return chase.Channel{ID: c.ID, SMS: !c.Staff, Down: !c.Enabled || !c.FailingSince.IsZero()}
	}), err
}

func (n *Node) announce(ctx context.Context, m receivable.Merchant, a chase.Announcement) error {
	_, err := n.Delivery.Messages.Send(ctx, m.ID, m.Timezone, a.Key, message.Request{Phone: a.To, Template: a.Template, Channels: a.Channels})
	return err
}

func (n *Node) noticeTemplate(ctx context.Context, merchant receivable.Merchant, id ident.ID, body string) (ident.ID, error) {
	if id == 0 {
		return n.standardNotice(ctx, merchant, body)
	}
	found, err := n.Delivery.Templates.Get(ctx, merchant.ID, id)
	if err == nil && (found.Kind != sms.Notice || len(found.Variables) > 0) {
		err = errNotANotice.New()
	}
	return id, err
}

// standardNotice makes the template, unless an earlier try of the same call just has.
func (n *Node) standardNotice(ctx context.Context, merchant receivable.Merchant, body string) (ident.ID, error) {
	const name = "提醒待查看 / A digest is waiting"
	newest, err := n.Delivery.Templates.List(ctx, merchant.ID, page.Request{Limit: 100})
	if err != nil {
		return 0, err
	}
	for _, made := range newest.Items {
		if made.Name == name && made.Kind == sms.Notice && made.Body == body {
			return made.ID, nil
		}
	}
	signature := []rune(strings.Join(strings.FieldsFunc(merchant.Name, func(r rune) bool { return strings.ContainsRune("【】[]\r\n", r) }), "") + " ")
	made, err := n.Delivery.Templates.Create(ctx, merchant.ID, template.NewTemplate{
		Name: name, Kind: sms.Notice, Signature: string(signature[:min(len(signature), 32)]), Body: body,
	})
	return made.ID, err
}

func (n *Node) receivableJobs() []job.Kind {
	run := func(work func(*chase.Service, context.Context, job.Firing) (job.Step, error)) func(context.Context, job.Firing) (job.Step, error) {
		return func(ctx context.Context, firing job.Firing) (job.Step, error) {
			return work(n.Receivable.Chasing, ctx, firing)
		}
	}
	return []job.Kind{
		{
			Name: chase.ScanJob, TitleEnglish: "Scan receivables", TitleChinese: "扫描应收账款", Scope: access.WriteReceivables,
			Workers: 2, Missed: alert.ScanMissed, Run: run((*chase.Service).ScanOnSchedule),
		},
		{Name: compensateJob, TitleEnglish: "Retry waiting digests", TitleChinese: "重试待补发的提醒", Platform: true, Workers: 1, Run: run((*chase.Service).Compensate)},
		{Name: forgetDigestsJob, TitleEnglish: "Remove old digests", TitleChinese: "清理过期提醒", Platform: true, Workers: 1, Run: run((*chase.Service).ForgetOld)},
	}
}

func (n *Node) standingReceivableJobs() []job.Spec {
	return []job.Spec{
		{Ref: job.Ref{Kind: compensateJob}, Timing: job.Timing{Every: 2 * time.Minute}},
		{Ref: job.Ref{Kind: forgetDigestsJob}, Timing: job.Timing{Cron: "40 3 * * *"}},
	}
}
