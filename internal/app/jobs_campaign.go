package app

import (
	"context"
	"encoding/json"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/customer/audit"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
)

// Campaigns come due together, on the hour, and a firing is one short write. Many at once share their commits, while
// the launches that follow keep their own limit.
const campaignWorkers = 128

func (n *Node) campaignJobs() []job.Kind {
	return []job.Kind{
		{
			Name: campaign.SendKind, TitleEnglish: "Send a campaign at its time", TitleChinese: "定时发送活动",
			Scope: access.SendCampaigns, Fixed: true, Workers: campaignWorkers,
			Run: func(ctx context.Context, firing job.Firing) (job.Step, error) { return n.Campaign.Send(ctx, firing) },
		},
		{
			Name: campaign.RepeatKind, TitleEnglish: "Repeat a campaign", TitleChinese: "周期发送活动",
			Scope: access.SendCampaigns, Addable: true, Workers: campaignWorkers,
			Check: func(ctx context.Context, merchant ident.Merchant, argument json.RawMessage) error {
				return n.Campaign.CheckRepeat(ctx, merchant, argument)
			},
			Run: func(ctx context.Context, firing job.Firing) (job.Step, error) { return n.Campaign.Repeat(ctx, firing) },
		},
	}
}

func (n *Node) suspended(ctx context.Context, id ident.Merchant) (bool, error) {
	found, err := n.calls.customer.API.Merchant(ctx, id)
	return found.State == merchant.Suspended, err
}

func (n *Node) auditCopy(ctx context.Context, made campaign.Copy) error {
	entry := audit.Entry{
		ID: made.Campaign, Actor: access.Actor{Kind: "job", ID: made.Run, Name: campaign.RepeatKind}, Action: "launch-campaign",
		TargetID: made.Campaign.String(), TargetName: made.Name, Details: []string{"copy_of=" + made.Draft.String()},
	}
	if made.Late {
		entry.Action = "create-campaign"
	}
	return n.calls.customer.API.Audit(ctx, made.Merchant, entry)
}
