//go:build peers

package aliyun_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun/aliyuntest"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi/smsapitest"
)

type object = map[string]any

func TestPeerSDKMakesTheSameRequests(t *testing.T) {
	ours, sender := start(t)
	theirs, sentAt := aliyuntest.Start(t), time.Now().Add(-48*time.Hour)
	catalogue := smsapitest.LongCatalogue(3, "${name}")
	catalogue.Templates[2].Kind = sms.Marketing
	catalogue.Signatures[0].Carriers = sms.Filing{{Carrier: "unicom", State: sms.FilingMissing, Reason: "未关联资质"}}
	for _, server := range []*aliyuntest.Server{ours, theirs} {
		server.SetCatalogue(catalogue)
		server.Change(func(state *aliyuntest.State) {
			state.Taken = []aliyuntest.Message{{Number: first[3:], OutID: "label", Report: "DELIVERED", At: sentAt}}
		})
	}
	providertest.Send(t, sender, message(first, awkward))
	providertest.Send(t, sender, message(first, awkward), message(second, ""))
	_, err := sender.Find(t.Context(), []provider.Lookup{{To: first, Label: "label", SentAt: sentAt}})
	require.NoError(t, err)
	_, err = sender.Catalogue(t.Context())
	require.NoError(t, err)
	_, err = sender.(provider.FilingReader).Filing(t.Context(), "鸿雁0")
	require.NoError(t, err)

	// The SDK renames the fields that it knows and drops the rest, so what it read shows that the fake spells them right.
	var read []object
	const values = `{"name":"张 三+*~'\"\\<&>%=😀"}`
	smsapitest.RunSDK(t, "aliyun.js", object{"config": theirs.Config(), "calls": [][2]any{
		{"SendSms", object{"phoneNumbers": "13800138000", "signName": "鸿雁", "templateCode": "SMS_1", "templateParam": values, "outId": "label"}},
		{"SendBatchSms", object{
			"phoneNumberJson": `["13800138000","13900139000"]`, "signNameJson": `["鸿雁","鸿雁"]`, "templateCode": "SMS_1",
			"templateParamJson": `[` + values + `,{"name":""}]`, "outId": "label",
		}},
		{"QuerySendDetails", object{
			"phoneNumber": "13800138000", "sendDate": sentAt.UTC().Add(8 * time.Hour).Format("20060102"), "pageSize": 50, "currentPage": 1,
		}},
		{"QuerySmsSignList", object{"pageIndex": 1, "pageSize": 50}},
		{"QuerySmsTemplateList", object{"pageIndex": 1, "pageSize": 50}},
		{"GetSmsSign", object{"signName": "鸿雁0"}},
	}}, &read)
	require.Len(t, theirs.Calls(), 6, read)
	require.Equal(t, theirs.Calls(), ours.Calls())
	require.Equal(t, "OK", read[1]["code"])
	require.Subset(t, read[2]["smsSendDetailDTOs"].(object)["smsSendDetailDTO"].([]any)[0], object{"outId": "label", "sendStatus": 3.0, "errCode": "DELIVERED"})
	reason := object{"rejectInfo": "资质不符"}
	require.Equal(t, object{"signName": "鸿雁2", "businessType": "通用类型", "auditStatus": "AUDIT_STATE_NOT_PASS", "reason": reason}, read[3]["smsSignList"].([]any)[2])
	require.Equal(t, object{
		"templateCode": "1002", "templateName": "模板2", "templateContent": "${name}", "outerTemplateType": 2.0,
		"auditStatus": "AUDIT_STATE_NOT_PASS", "reason": reason,
	}, read[4]["smsTemplateList"].([]any)[2])
	require.Equal(t, []any{object{
		"operatorCode": "unicom", "registerStatus": -2.0, "registerStatusReasons": []any{object{"reasonDescList": []any{"未关联资质"}}},
	}}, read[5]["signIspRegisterDetailList"])
}

func TestPeerSDKIsRefusedWithAWrongSecret(t *testing.T) {
	config := aliyuntest.Start(t).Config()
	config["access_key_secret"] = "wrong"
	var read []object
	smsapitest.RunSDK(t, "aliyun.js", object{"config": config, "calls": [][2]any{{"QuerySmsSignList", object{}}}}, &read)
	require.Equal(t, []object{{"refused": "SignatureDoesNotMatch"}}, read)
}
