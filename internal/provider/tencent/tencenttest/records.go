package tencenttest

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/provider/smsapi/smsapitest"
)

var variable = regexp.MustCompile(`\$\{\d+}`)

// maskedText is a call's text with stars for its values, if the catalogue has its template.
func maskedText(state *State, p parameters) string {
	for _, t := range state.Catalogue.Templates {
		if t.Code == p.TemplateID {
			return "【" + p.SignName + "】" + variable.ReplaceAllString(t.Wording, "****")
		}
	}
	return ""
}

func records(state *State, p parameters) object {
	now := time.Now()
	begin, _ := p.BeginTime.Int64()
	end, _ := p.EndTime.Int64()
	if begin < now.Add(-72*time.Hour).Unix() || end > now.Unix() || p.Limit > 50 || p.Offset > 1000 {
		return refusal("InvalidParameter")
	}
	var all []object
	for _, m := range slices.Backward(state.Taken) {
		if m.To != p.PhoneNumber || m.At.Unix() < begin || m.At.Unix() > cmp.Or(end, now.Unix()) {
			continue
		}
		status := cmp.Or(map[string]int{"": 3, "DELIVRD": 2}[m.Report], 4)
		if m.Refusal != "" {
			status = 1
		}
		all = append(all, object{
			"PhoneNumber": m.To, "SerialNo": m.Serial, "SendTime": m.At.Unix(), "Content": m.Content,
			"SendStatus": status, "RequestCode": cmp.Or(m.Refusal, "Ok"), "StatusCode": m.Report,
		})
	}
	return object{"TotalCount": len(all), "SendRecordSet": smsapitest.Page(all, p.Offset, p.Limit)}
}
