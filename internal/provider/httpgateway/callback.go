package httpgateway

import (
	"encoding/json"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

var (
	errCallback = problem.Define(problem.Invalid, "invalid_callback",
		"expected JSON with receipts or replies: %s", "须为含 receipts 或 replies 的 JSON：%s")
	errReceipt = problem.Define(problem.Invalid, "invalid_callback", "expected delivered or undelivered", "须为 delivered 或 undelivered")
)

func (*sender) Acknowledgement() (contentType, body string) {
	return "application/json", `{"stored":true}`
}

func (*sender) ReadCallback(callback provider.Posted) (inbound provider.Inbound, unread error) {
	var posted struct {
		Receipts []verdict `json:"receipts"`
		Replies  []struct {
			ID         code
			From, Text string
		} `json:"replies"`
	}
	if err := json.Unmarshal(callback.Body, &posted); err != nil { // After a value of the wrong type, Unmarshal still fills in the rest.
		unread = errCallback.New(err.Error())
	}
	for _, reply := range posted.Replies {
		if reply.From != "" {
			inbound.Replies = append(inbound.Replies, provider.Reply{From: reply.From, Text: reply.Text, Reference: string(reply.ID)})
		}
	}
	for i, receipt := range posted.Receipts {
		if receipt.Status == "delivered" || receipt.Status == "undelivered" {
			inbound.Receipts = append(inbound.Receipts,
				provider.Receipt{ID: receipt.ID, Delivered: receipt.Status == "delivered", Code: string(receipt.Code), Fault: receipt.Number})
		} else if unread == nil {
			unread = errReceipt.New().At(fmt.Sprintf("receipts[%d].status", i))
		}
	}
	return inbound, unread
}
