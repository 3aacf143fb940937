package tencent

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"time"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

// callbackItem is a status report, which has a Serial, or a reply, which has Text.
type callbackItem struct {
	Country smsapi.Scalar `json:"nationcode"`
	Mobile  smsapi.Scalar `json:"mobile"`
	Serial  smsapi.Scalar `json:"sid"`
	Status  string        `json:"report_status"`
	Code    smsapi.Scalar `json:"errmsg"`
	Text    *string       `json:"text"`
	Time    smsapi.Scalar `json:"time"`
}

func (*sender) Acknowledgement() (mediaType, body string) {
	return contentType, `{"result":0,"errmsg":"OK"}`
}

func (s *sender) ReadCallback(request provider.CallbackRequest) (provider.Inbound, error) {
	return smsapi.ReadItems(request.Body, s.addItem)
}

func (s *sender) addItem(inbound *provider.Inbound, item callbackItem) (readable bool) {
	number := "+" + string(item.Country+item.Mobile)
	if final := s.receipt(item.Status, string(item.Code)); final != nil && item.Serial != "" {
		final.Reference = string(item.Serial)
		if final.Fault == provider.OptedOut && item.Country != "" {
			final.To = number
		}
		inbound.Receipts = append(inbound.Receipts, *final)
		return true
	}
	if item.Text == nil || item.Country == "" || !smsapi.IsRecipient(number) {
		return false
	}
	reply := provider.Reply{From: number, Text: *item.Text}
	if item.Time != "" { // A reply has no ID, but one that is pushed again has the same sender, second and words.
		reply.Reference = fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, number, " ", item.Time, " ", reply.Text)))
	}
	if second, err := strconv.ParseInt(string(item.Time), 10, 64); err == nil && second > 0 {
		reply.SentAt = time.Unix(second, 0)
	}
	inbound.Replies = append(inbound.Replies, reply)
	return true
}
