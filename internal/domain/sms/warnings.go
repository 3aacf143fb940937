package sms

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"
)

// Warning flags something in a wording that is probably a mistake, or for which a mainland provider may reject it or
// close the account. Warnings come from keyword matching, so they never block a template.
type Warning struct {
	Code        string            `json:"code" enum:"unknown_field,not_a_variable,opt_out_in_notice,no_opt_out,link,payment_chasing,win_back,acquisition,loan,finance,prize,points_redemption,coupon"`
	Words       []string          `json:"words" nullable:"false" doc:"What was found."`
	Suggestions map[string]string `json:"suggestions,omitempty" doc:"What was probably meant, by word."`
}

// A domain without a scheme counts as a link only with a common suffix or a path, so that "J.Smith" and "12.50" do not
// match.
const linkPattern = `(?:\b[a-z]+://|\bwww\.|\b[a-z\d][a-z\d.-]*\.(?:(?:com|cn|net|org|cc|top|vip|xyz|io)\b|[a-z]{2,}/)|\b\d{1,3}(?:\.\d{1,3}){3}\b)` +
	`(?:[\w./:?=&%#~+-]*[\w/=])?`

var riskyTopics = []struct {
	code  string
	words *regexp.Regexp
}{
	{"link", anyCase(linkPattern)},
	{"payment_chasing", anyCase(`催[款收缴]|[欠还]款|逾期|拖欠|欠费|\b(?:overdue|past due|arrears|debts?)\b`)},
	{"win_back", anyCase(`召回|好久不见|[好很许]久[没未]|想念[你您]|回归(?:礼|福利|奖励)|\b(?:we miss you|come back)\b`)},
	{"acquisition", anyCase(`拉新|邀请(?:好友|朋友)|新(?:人|客|用户)(?:专享|礼|福利)|注册[即就立]?[送领享]|\b(?:refer|invite) (?:a|your) friends?\b`)},
	{"loan", anyCase(`[贷借放]款|[借网信房车]贷|授信|提额|\bloans?\b`)},
	{"finance", anyCase(`理财|股票|基金|期货|证券|保险|信用卡|虚拟货币|比特币|\b(?:insurance|credit cards?|investments?|bitcoin)\b`)},
	{"prize", anyCase(`[中抽领大获]奖|奖[品金]|彩票|\b(?:prizes?|lottery|sweepstakes|you(?: have|['’]ve)? won)(?:[^\w'’]|$)`)},
	{"points_redemption", anyCase(`积分[^,。;!\n]{0,8}?(?:兑换|换购|清零)|兑换积分|\bredeem (?:\w+ ){0,2}points\b`)},
	{"coupon", anyCase(`(?:优惠|代金|抵用|抵扣|折扣|满减|现金|领)券|\b(?:coupons?|vouchers?)\b`)},
}

func anyCase(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?i)` + pattern) }

// Warnings returns what providers may refuse in the signature, the fixed text and the defaults. A variable's name is
// never sent, so it is left out.
func (t *Template) Warnings() []Warning {
	var written strings.Builder
	written.WriteString(t.signature + "\n")
	for _, s := range t.slots {
		written.WriteString(s.before + " " + s.fallback + " ")
	}
	text := width.Fold.String(written.String() + t.tail)
	warnings := t.written.endingWarnings()
	for _, topic := range riskyTopics {
		var words []string
		for _, found := range topic.words.FindAllString(text, -1) {
			found = strings.TrimRight(found, " \n,.!;:")
			if !slices.Contains(words, found) {
				words = append(words, found)
			}
		}
		if words != nil {
			warnings = append(warnings, Warning{Code: topic.code, Words: words})
		}
	}
	return warnings
}

func (w Wording) endingWarnings() []Warning {
	if offered := w.OfferedOptOut(); offered != "" {
		return []Warning{{Code: "opt_out_in_notice", Words: []string{offered}}}
	}
	if w.Kind == Marketing && w.FiledFor != "" && len(FindOptOutInstructions(w.Body)) == 0 {
		return []Warning{{Code: "no_opt_out", Words: []string{map[Reach]string{Mainland: mainlandOptOut, Abroad: abroadOptOut}[w.FiledFor]}}}
	}
	return []Warning{}
}
