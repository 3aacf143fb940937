package tencenttest

import (
	"strconv"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

var statusCodes = map[provider.Review]int{provider.Passed: 0, provider.InReview: 1, provider.Declined: -1}

func signatures(state *State, p parameters) (all []object) {
	for _, s := range state.Catalogue.Signatures {
		if s.OnlyFor != provider.ForAll && (s.OnlyFor == provider.ForAbroad) != (p.International == 1) {
			continue
		}
		all = append(all, object{"SignName": s.Name, "International": p.International, "StatusCode": statusCodes[s.State], "ReviewReply": s.Reason})
	}
	return all
}

// templates must have numbers for codes. One that the catalogue has twice serves both the mainland and abroad.
func templates(state *State, p parameters) (all []object) {
	entries := map[string]int{}
	for _, t := range state.Catalogue.Templates {
		entries[t.Code]++
	}
	for _, t := range state.Catalogue.Templates {
		id, _ := strconv.Atoi(t.Code)
		region := p.International
		if entries[t.Code] > 1 {
			region = 3
		}
		if t.Abroad == (p.International == 1) {
			all = append(all, object{
				"TemplateId": id, "TemplateName": t.Name, "TemplateContent": strings.ReplaceAll(t.Wording, "${", "{"),
				"International": region, "StatusCode": statusCodes[t.State], "ReviewReply": t.Reason,
			})
		}
	}
	return all
}
