package campaign

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// The first member will nearly always do, so the pages start small.
const fewestMembers, mostMembers = 16, 5000

var errNoModel = problem.Define(problem.Conflict, "no_test_values",
	"the text can be made for nobody in the audience; name a customer whose values to use", "受众中没有人能生成完整的短信内容，请指定一位客户来填充变量")

// Model returns the first member of a campaign's audience for whom its text can be made, or nobody if the text needs no
// values and the audience is empty.
func (s *Service) Model(ctx context.Context, merchant ident.Merchant, id ident.ID) (sms.Recipient, error) {
	_, k, err := s.findWithContent(ctx, merchant, id)
	if err != nil {
		return sms.Recipient{}, err
	}
	template, err := parse(k)
	if err != nil {
		return sms.Recipient{}, err
	}
	for after, limit := phone.Number(""), fewestMembers; ; limit = mostMembers {
		members, err := s.deps.Audiences.Members(ctx, merchant, k.Audience, template.Fields(), after, limit)
		if err != nil {
			return sms.Recipient{}, problem.In("segment_ids", err)
		}
		last := len(members) < limit
		if last {
			members = append(members, sms.Recipient{})
		}
		for _, member := range members {
			if _, _, err := template.Render(member); err == nil {
				return member, nil
			}
			after = member.Phone
		}
		if last {
			return sms.Recipient{}, errNoModel.New().At("customer_id")
		}
	}
}
