package httpgateway

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

var (
	errCallback = problem.Define(problem.Invalid, "invalid_callback",
		"expected JSON with receipts or replies: %s", "须为含 receipts 或 replies 的 JSON：%s")
	errReceipt = problem.Define(problem.Invalid, "invalid_callback", "expected delivered or undelivered", "须为 delivered 或 undelivered")
)

func (*sender) ReadCallback(body []byte) (callback provider.Callback, unread error) {
	var posted struct {
		Receipts []verdict        `json:"receipts"`
		Replies  []provider.Reply `json:"replies"`
	}
	if err := json.Unmarshal(body, &posted); err != nil { // Past a value of the wrong type it still fills in the rest.
		unread = errCallback.New(err.Error())
	}
	callback.Replies = slices.DeleteFunc(posted.Replies, func(reply provider.Reply) bool { return reply.From == "" })
	for i, receipt := range posted.Receipts {
		if receipt.Status == "delivered" || receipt.Status == "undelivered" {
			callback.Receipts = append(callback.Receipts,
				provider.Receipt{ID: receipt.ID, Delivered: receipt.Status == "delivered", Code: string(receipt.Code)})
		} else if unread == nil {
			unread = errReceipt.New().At(fmt.Sprintf("receipts[%d].status", i))
		}
	}
	return callback, unread
}
