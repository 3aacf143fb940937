package aliyun_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun/aliyuntest"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi/smsapitest"
)

const (
	report = `[{"phone_number": "13800138000", "success": true, "err_code": "DELIVERED", "sms_size": "1", "biz_id": "1^0", "out_id": "label"}]`
	mixed  = `[{"phone_number": "13800138000", "success": "perhaps", "out_id": "a"}, 7,
		{"phone_number": "8613800138000", "success": false, "err_code": "INVALID_NUMBER", "out_id": "b"},
		{"phone_number": "13800138000", "success": false, "err_code": "USER_REJECT", "out_id": "c"},
		{"phone_number": "13800138000", "success": true, "err_code": "REQUEST_SUCCESS", "out_id": "not final"},
		{"phone_number": "13800138000", "success": true, "err_code": "DELIVERED"},
		{"phone_number": "13900139000", "content": "R", "sequence_id": "42"}]`
)

func TestABadItemDoesNotAffectOthers(t *testing.T) {
	_, sender := start(t)
	inbound, err := sender.ReadCallback(provider.CallbackRequest{Body: []byte(mixed)})
	require.ErrorIs(t, err, provider.ErrMalformed)
	require.Equal(t, provider.Inbound{
		Receipts: []provider.Receipt{
			{ID: "b", To: first, Code: "INVALID_NUMBER", Fault: provider.Dead}, {ID: "c", To: first, Code: "USER_REJECT", Fault: provider.OptedOut},
		},
		Replies: []provider.Reply{{From: second, Text: "R", Reference: "42"}},
	}, inbound)
}

func TestAReportTellsLosAngelesFromTheMainland(t *testing.T) {
	server, sender := start(t)
	providertest.Send(t, sender, message("+13105550100", "a"))
	providertest.Send(t, sender, message("+8613105550100", "a"))
	inbound, err := sender.ReadCallback(provider.CallbackRequest{Body: server.Report("+13105550100", "DELIVERED")})
	require.NoError(t, err)
	require.Equal(t, []provider.Receipt{
		{ID: "label", To: "+13105550100", Delivered: true, Code: "DELIVERED"}, {ID: "label", To: "+8613105550100", Delivered: true, Code: "DELIVERED"},
	}, inbound.Receipts)
}

func TestAReplyFromChicagoOrTheMainlandHasBothReadings(t *testing.T) {
	_, sender := start(t)
	inbound, err := sender.ReadCallback(provider.CallbackRequest{Body: aliyuntest.Reply("+13125550123", "STOP", 1)})
	require.NoError(t, err)
	require.Equal(t, []provider.Reply{{From: "+8613125550123", OrFrom: "+13125550123", Text: "STOP", Reference: "1"}}, inbound.Replies)
}

func TestAReplyIsReadAndAcknowledged(t *testing.T) {
	_, sender := start(t)
	inbound, err := sender.ReadCallback(provider.CallbackRequest{Body: aliyuntest.Reply(first, awkward, 1234567890)})
	require.NoError(t, err)
	require.Equal(t, []provider.Reply{{From: first, Text: awkward, Reference: "1234567890"}}, inbound.Replies)
	_, body := sender.Acknowledgement()
	require.JSONEq(t, `{"code": 0, "msg": "成功"}`, body)
}

func FuzzReadCallback(f *testing.F) {
	for _, seed := range []string{report, mixed, `[null]`, `{"phone_number": {}}`, ``} {
		f.Add([]byte(seed))
	}
	_, sender := start(f)
	f.Fuzz(func(t *testing.T, body []byte) {
		inbound, err := sender.ReadCallback(provider.CallbackRequest{Body: body})
		smsapitest.CheckInbound(t, inbound, err)
	})
}
