package aliyuntest

import (
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi/smsapitest"
)

var (
	beijing = time.FixedZone("", 8*60*60)
	audits  = map[provider.Review]string{
		provider.InReview: "AUDIT_STATE_INIT", provider.Passed: "AUDIT_STATE_PASS", provider.Declined: "AUDIT_STATE_NOT_PASS",
	}
	businessTypes    = map[provider.Use]string{provider.ForAll: "通用类型", provider.ForCodes: "验证码类型"}
	registerStatuses = map[sms.FilingState]any{
		sms.FilingMissing: -2, sms.FilingPending: -1, sms.FilingFailed: 0, sms.FilingUnproven: 1, sms.FilingLapsed: 2, sms.FilingGood: 3,
	}
	outerTypes = map[sms.Kind]any{sms.Code: 0, sms.Notice: 1, sms.Marketing: 2}
)

func pageOf(all []object, query url.Values, indexName string) []object {
	index, _ := strconv.Atoi(query.Get(indexName))
	size, _ := strconv.Atoi(query.Get("PageSize"))
	size = min(size, 50)
	return smsapitest.Page(all, (index-1)*size, size)
}

func details(state *State, query url.Values) object {
	var all []object
	for _, m := range state.Taken {
		if m.Number != query.Get("PhoneNumber") || m.At.In(beijing).Format("20060102") != query.Get("SendDate") {
			continue
		}
		status, known := map[string]int{"": 1, "DELIVERED": 3}[m.Report]
		if !known {
			status = 2
		}
		all = append(all, object{
			"PhoneNum": m.Number, "OutId": m.OutID, "SendStatus": status, "ErrCode": m.Report, "TemplateCode": m.Template,
			"SendDate": m.At.In(beijing).Format(time.DateTime),
		})
	}
	return object{"Code": "OK", "TotalCount": strconv.Itoa(len(all)), "SmsSendDetailDTOs": object{"SmsSendDetailDTO": pageOf(all, query, "CurrentPage")}}
}

func signatures(state *State, query url.Values) object {
	var all []object
	for _, s := range state.Catalogue.Signatures {
		all = append(all, object{"SignName": s.Name, "BusinessType": businessTypes[s.OnlyFor], "AuditStatus": audits[s.State], "Reason": object{"RejectInfo": s.Reason}})
	}
	return object{"Code": "OK", "TotalCount": len(all), "SmsSignList": pageOf(all, query, "PageIndex")}
}

// filing reports a good filing with every carrier, unless the catalogue lists the signature's carriers.
func filing(state *State, query url.Values) object {
	carriers := sms.Filing{{Carrier: "mobile", State: sms.FilingGood}, {Carrier: "unicom", State: sms.FilingGood}, {Carrier: "telecom", State: sms.FilingGood}}
	for _, s := range state.Catalogue.Signatures {
		if s.Name == query.Get("SignName") && s.Carriers != nil {
			carriers = s.Carriers
		}
	}
	var details []object
	for _, c := range carriers {
		details = append(details, object{
			"OperatorCode": c.Carrier, "RegisterStatus": registerStatuses[c.State], "RegisterStatusReasons": []object{{"ReasonDescList": strings.Fields(c.Reason)}},
		})
	}
	return object{"Code": "OK", "SignName": query.Get("SignName"), "SignIspRegisterDetailList": details}
}

func templates(state *State, query url.Values) object {
	var all []object
	for _, t := range state.Catalogue.Templates {
		outerType := outerTypes[t.Kind]
		if t.Abroad {
			outerType = 3
		}
		all = append(all, object{
			"TemplateCode": t.Code, "TemplateName": t.Name, "TemplateContent": t.Wording, "OuterTemplateType": outerType,
			"AuditStatus": audits[t.State], "Reason": object{"RejectInfo": t.Reason},
		})
	}
	return object{"Code": "OK", "TotalCount": len(all), "SmsTemplateList": pageOf(all, query, "PageIndex")}
}
