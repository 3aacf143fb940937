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

func (*sender) ReadCallback(callback provider.CallbackRequest) (inbound provider.Inbound, parseErr error) {
	var request struct {
		Receipts []messageStatus `json:"receipts"`
		Replies  []struct {
			ID         code
			From, Text string
		} `json:"replies"`
	}
	if err := json.Unmarshal(callback.Body, &request); err != nil { // After a value of the wrong type, Unmarshal still fills in the rest.
		parseErr = errCallback.New(err.Error())
	}
	for _, reply := range request.Replies {
		if reply.From != "" {
			inbound.Replies = append(inbound.Replies, provider.Reply{From: reply.From, Text: reply.Text, Reference: string(reply.ID)})
		}
	}
	for i, receipt := range request.Receipts {
		if receipt.Status == "delivered" || receipt.Status == "undelivered" {
			inbound.Receipts = append(inbound.Receipts,
				provider.Receipt{ID: receipt.ID, Delivered: receipt.Status == "delivered", Code: string(receipt.Code), Fault: receipt.Number})
		} else if parseErr == nil {
			parseErr = errReceipt.New().At(fmt.Sprintf("receipts[%d].status", i))
		}
	}
	return inbound, parseErr
}
