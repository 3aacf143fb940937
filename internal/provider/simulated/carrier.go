// Package simulated is the demo's carrier. It sends nothing, and invents results, receipts and replies at realistic
// rates. Since a merchant would take those for real, only the demo's node has this kind of channel.
package simulated

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

// Name is the channel's kind.
const Name = "demo"

// Post hands a callback to the node that its URL names, inside the process.
type Post func(ctx context.Context, callbackURL string, body []byte) error

var fields = []provider.Field{
	{Name: "loss", Type: provider.Integer, Max: 1000, Label: provider.Bilingual("Mishaps in 1,000 messages", "每千条的异常数")},
}

// Kind returns the demo's kind of channel, which delivers its receipts and replies through post.
func Kind(post Post) provider.Kind {
	return provider.Kind{
		Name: Name, Title: provider.Bilingual("Made up for the demo", "演示通道"), Fields: fields,
		Hint: provider.Bilingual("It sends nothing, and makes up receipts and replies.", "不会真正发送，回执和回复均为模拟。"),
		Open: func(setup provider.Setup) (provider.Sender, error) {
			var config struct{ Loss float64 }
			err := setup.Decode(fields, &config)
			return &carrier{loss: config.Loss / 1000, callbackURL: setup.CallbackURL, post: post}, err
		},
	}
}

type carrier struct {
	loss        float64
	callbackURL string
	post        Post
}

var (
	// The more common values are listed more than once.
	rejectionCodes = []string{"MOBILE_NUMBER_ILLEGAL", "MOBILE_NUMBER_ILLEGAL", "BLACK_KEY_CONTROL_LIMIT"}
	failureCodes   = []string{"UNDELIV", "UNDELIV", "UNDELIV", "EXPIRED", "EXPIRED", "MK:0001", "MK:0001", "MK:0005", "DB:0141"}
	replies        = []string{"R", "R", "R", "r", "退订", "TD", "请问门店几点关门？", "好的，谢谢"}
)

const replyRate = 0.006

func (*carrier) Describe() provider.Description { return provider.Description{BatchSize: 200} }

// Send posts its receipts before it answers, as a real gateway may, so nothing is left to do once a campaign ends.
func (c *carrier) Send(ctx context.Context, messages []provider.Message) provider.Answer {
	answer, inbound := provider.All(messages, provider.Accepted, ""), provider.Inbound{}
	for i, m := range messages {
		switch roll := random(); {
		case roll < c.loss*0.04:
			answer.Results[i] = provider.Result{Outcome: provider.Unknown, Code: "timeout"}
		case roll < c.loss*0.25:
			answer.Results[i] = provider.Result{Outcome: provider.Rejected, Code: pick(rejectionCodes)}
		case roll < c.loss*0.85:
			inbound.Receipts = append(inbound.Receipts, provider.Receipt{ID: m.ID, Code: pick(failureCodes)})
		case roll < c.loss: // Its receipt never comes.
		default:
			inbound.Receipts = append(inbound.Receipts, provider.Receipt{ID: m.ID, Delivered: true, Code: "DELIVRD"})
			if strings.Contains(m.Text, "拒收") && random() < replyRate {
				inbound.Replies = append(inbound.Replies, provider.Reply{From: m.To, Text: pick(replies)})
			}
		}
	}
	body, _ := json.Marshal(inbound) // It holds only texts and booleans.
	// While the demo makes its history, the deadline is in the past. A callback that fails leaves its messages accepted.
	_ = c.post(context.WithoutCancel(ctx), c.callbackURL, body)
	return answer
}

// ReadCallback implements provider.Listener.
func (*carrier) ReadCallback(request provider.CallbackRequest) (inbound provider.Inbound, _ error) {
	_ = json.Unmarshal(request.Body, &inbound) // Only Send writes these.
	return inbound, nil
}

// Acknowledgement implements provider.Listener.
func (*carrier) Acknowledgement() (contentType, body string) { return "text/plain", "" }

func random() float64 { return rand.Float64() } //nolint:gosec // Nothing here is secret.

func pick(from []string) string { return from[int(random()*float64(len(from)))] }
