package campaign

import (
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
)

// jobWorkers is high because campaigns come due together, on the hour, and a firing is one short write. Firings that run
// at once share their commits. The launches that follow have a limit of their own.
const jobWorkers = 128

func (s *Service) jobKinds() []job.Kind {
	return []job.Kind{
		{
			Name: SendKind, TitleEnglish: "Send a campaign at its time", TitleChinese: "定时发送活动",
			Scope: access.SendCampaigns, Fixed: true, Sends: job.Campaigns, Workers: jobWorkers, Run: s.Send,
		},
		{
			Name: RepeatKind, TitleEnglish: "Repeat a campaign", TitleChinese: "周期发送活动",
			Scope: access.SendCampaigns, Addable: true, Sends: job.Campaigns, Workers: jobWorkers, Check: s.CheckRepeat, Run: s.Repeat,
		},
	}
}

// AuditEntry returns what the audit log shows for a copy that a recurring job has made.
func (c Copy) AuditEntry() (actor access.Actor, action string, details []string) {
	action = "launch-campaign"
	if c.Late {
		action = "create-campaign"
	}
	return access.Actor{Kind: "job", ID: c.Run, Name: RepeatKind}, action, []string{"copy_of=" + c.Draft.String()}
}
