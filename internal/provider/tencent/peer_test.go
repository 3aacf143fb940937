//go:build peers

package tencent_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi/smsapitest"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent/tencenttest"
)

func TestPeerSDKMakesTheSameRequests(t *testing.T) {
	ours, sender := start(t, object{"sender_id": "Hongyan"})
	theirs, sentAt := tencenttest.Start(t), time.Now().Add(-time.Hour)
	providertest.Send(t, sender, message(first), message(second))
	providertest.Send(t, sender, provider.Message{To: "+13105550123", Label: "label", Approved: &provider.Approved{Code: "1002"}})
	_, err := sender.Find(t.Context(), []provider.Lookup{{To: first, SentAt: sentAt}})
	require.NoError(t, err)
	_, err = sender.Catalogue(t.Context())
	require.NoError(t, err)

	var read []object
	smsapitest.RunSDK(t, "tencent.js", object{"config": theirs.Config(), "calls": [][2]any{
		{"SendSms", object{
			"PhoneNumberSet": []string{first, second}, "SmsSdkAppId": tencenttest.AppID, "TemplateId": "1001", "SignName": "鸿雁",
			"TemplateParamSet": []string{awkward, "5"}, "SessionContext": "label",
		}},
		{"SendSms", object{
			"PhoneNumberSet": []string{"+13105550123"}, "SmsSdkAppId": tencenttest.AppID, "TemplateId": "1002", "SenderId": "Hongyan",
			"TemplateParamSet": []string{}, "SessionContext": "label",
		}},
		{"DescribeSendRecordList", object{
			"PhoneNumber": first, "SmsSdkAppId": tencenttest.AppID, "BeginTime": sentAt.Unix() - 300, "EndTime": sentAt.Unix() + 420,
			"Offset": 0, "Limit": 50,
		}},
		{"DescribeSmsSignList", object{"International": 0, "Limit": 100, "Offset": 0}},
		{"DescribeSmsSignList", object{"International": 1, "Limit": 100, "Offset": 0}},
		{"DescribeSmsTemplateList", object{"International": 0, "Limit": 100, "Offset": 0}},
		{"DescribeSmsTemplateList", object{"International": 1, "Limit": 100, "Offset": 0}},
	}}, &read)
	require.Len(t, theirs.Calls(), 7, read)
	require.Equal(t, theirs.Calls(), ours.Calls())
	require.Len(t, read[0]["SendStatusSet"], 2)
}

func TestPeerSDKIsRefusedWithAWrongSecret(t *testing.T) {
	config := tencenttest.Start(t).Config()
	config["secret_key"] = "wrong"
	var read []object
	smsapitest.RunSDK(t, "tencent.js", object{"config": config, "calls": [][2]any{{"DescribeSmsSignList", object{"International": 0}}}}, &read)
	require.Equal(t, []object{{"refused": "AuthFailure.SignatureFailure"}}, read)
}
