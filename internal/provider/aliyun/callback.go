package aliyun

import (
	"strings"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

// callbackItem is an SmsReport, which has Success, or an SmsUp, which has Content.
type callbackItem struct {
	Number   smsapi.Scalar `json:"phone_number"`
	Success  smsapi.Scalar `json:"success"`
	Code     smsapi.Scalar `json:"err_code"`
	OutID    smsapi.Scalar `json:"out_id"`
	Content  *string       `json:"content"`
	Sequence smsapi.Scalar `json:"sequence_id"`
}

func (*sender) Acknowledgement() (contentType, body string) {
	return "application/json", `{"code":0,"msg":"成功"}`
}

func (*sender) ReadCallback(request provider.CallbackRequest) (provider.Inbound, error) {
	return smsapi.ReadItems(request.Body, addItem)
}

func addItem(inbound *provider.Inbound, item callbackItem) (readable bool) {
	label, abroad := strings.CutSuffix(string(item.OutID), abroadSuffix)
	number := toE164(string(item.Number), abroad)
	switch {
	case !smsapi.IsRecipient(number):
		return false
	case item.Success == "true" || item.Success == "false":
		// Aliyun pushes the whole account's reports. One with no label is about another program's message.
		if final := receipt(item.Success == "true", string(item.Code)); final != nil && label != "" {
			final.ID, final.To = label, number
			inbound.Receipts = append(inbound.Receipts, *final)
		}
	case item.Success == "" && item.Content != nil:
		reply := provider.Reply{From: number, Text: *item.Content, Reference: string(item.Sequence)}
		// A reply has no OutId to tell which country it is from.
		if other := toE164(string(item.Number), true); other != number && mayBeANumber(other) {
			reply.OrFrom = other
		}
		inbound.Replies = append(inbound.Replies, reply)
	default:
		return false
	}
	return true
}
