package campaign

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// The first member is nearly always suitable, so the first page is small.
const firstPageSize, maxPageSize = 16, 5000

var errNoSampleRecipient = problem.Define(problem.Conflict, "no_test_values",
	"the text can be made for nobody in the audience; name a customer whose values to use", "受众中没有人能生成完整的短信内容，请指定一位客户来填充变量")

// SampleRecipient returns the recipient whose values fill a test message: the first member of a campaign's audience for whom the
// text can be rendered. If there is none and the text needs no values, it returns an empty recipient.
func (s *Service) SampleRecipient(ctx context.Context, merchant ident.Merchant, id ident.ID) (sms.Recipient, error) {
	_, content, err := s.findWithContent(ctx, merchant, id)
	if err != nil {
		return sms.Recipient{}, err
	}
	template, err := parseContent(content)
	if err != nil {
		return sms.Recipient{}, err
	}
	for after, limit := phone.Number(""), firstPageSize; ; limit = maxPageSize {
		members, err := s.deps.Audiences.Members(ctx, merchant, content.Audience, template.Fields(), after, limit)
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
			return sms.Recipient{}, errNoSampleRecipient.New().At("customer_id")
		}
	}
}
