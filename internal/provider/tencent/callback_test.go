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

const (
	report = `[{"user_receive_time": "2026-10-17 08:03:04", "nationcode": "86", "mobile": "13800138000", "report_status": "SUCCESS",
		"errmsg": "DELIVRD", "description": "用户短信送达成功", "sid": "2433:1"}]`
	mixed = `[{"report_status": "SUCCESS"}, "x", {"sid": "a", "report_status": "FAIL", "errmsg": "MK:0001"},
		{"sid": "b", "report_status": "FAIL", "errmsg": "MK:0005"}]`
)

func TestAReportNamesWhatTheSendWasAnsweredWith(t *testing.T) {
	server, sender := start(t, nil)
	references := providertest.Send(t, sender, message(first), message(second)).Results[1].References
	inbound, err := sender.ReadCallback(provider.CallbackRequest{Body: server.Report(second, "DELIVRD")})
	require.NoError(t, err)
	require.Equal(t, []provider.Receipt{{Reference: references[0], Delivered: true, Code: "DELIVRD"}}, inbound.Receipts)
	_, body := sender.Acknowledgement()
	require.JSONEq(t, `{"result": 0, "errmsg": "OK"}`, body)
}

func TestABadItemDoesNotAffectOthers(t *testing.T) {
	_, sender := start(t, nil)
	inbound, err := sender.ReadCallback(provider.CallbackRequest{Body: []byte(mixed)})
	require.ErrorIs(t, err, provider.ErrMalformed)
	require.Equal(t, []provider.Receipt{{Reference: "a", Code: "MK:0001", Fault: provider.Dead}, {Reference: "b", Code: "MK:0005"}}, inbound.Receipts)
}

func TestAReplyThatIsPushedAgainKeepsItsReference(t *testing.T) {
	_, sender := start(t, nil)
	read := func(from string, second int64) provider.Reply {
		inbound, err := sender.ReadCallback(provider.CallbackRequest{Body: tencenttest.Reply(from, awkward, time.Unix(second, 0))})
		require.NoError(t, err)
		return inbound.Replies[0]
	}
	reply := read(first, 1)
	require.Equal(t, provider.Reply{From: first, Text: awkward, Reference: reply.Reference, SentAt: time.Unix(1, 0)}, read(first, 1))
	require.NotEqual(t, reply.Reference, read(first, 2).Reference)
	require.NotEqual(t, reply.Reference, read(second, 1).Reference)
}

func FuzzReadCallback(f *testing.F) {
	for _, seed := range []string{report, mixed, string(tencenttest.Reply(first, "R", time.Unix(1, 0))), `[null]`, ``} {
		f.Add([]byte(seed))
	}
	_, sender := start(f, nil)
	f.Fuzz(func(t *testing.T, body []byte) {
		inbound, err := sender.ReadCallback(provider.CallbackRequest{Body: body})
		smsapitest.CheckInbound(t, inbound, err)
	})
}
