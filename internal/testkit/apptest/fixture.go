package apptest

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
)

// Fixture is a node, a merchant with no send window or caps, and a fake gateway. The merchant has no channel until the
// test adds one.
type Fixture struct {
	*Shop
	Node    *Node
	Gateway *gatewaytest.Gateway
	// Audience has the customers' phone numbers, in order.
	Audience []string
}

// NewFixture starts a node and a gateway, and adds a merchant with a number of customers.
func NewFixture(t testing.TB, customers int) *Fixture {
	node := Start(t)
	f := &Fixture{Shop: node.Shop().Unlimited(), Node: node, Gateway: gatewaytest.Start(t)}
	if customers > 0 {
		f.Audience = f.AddCustomers(customers)
	}
	return f
}

// LaunchStalled adds a channel and launches a campaign. It returns once the gateway has accepted the given number of
// messages and is holding two more unanswered. Gateway.Resume lets the campaign continue.
func (f *Fixture) LaunchStalled(accepted int, fields Object) string {
	f.T.Helper()
	f.Channel(f.Gateway, Object{"max_in_flight": 2})
	f.Gateway.StallAfter(accepted)
	campaign := f.Launch(fields)
	f.AwaitCounts(campaign, Counts{"accepted": accepted, "sending": 2, "pending": len(f.Audience) - accepted - 2})
	return campaign
}

// SetVerdicts sets the gateway's answer for some customers, by their index in Audience. It accepts all other messages.
// If once is set, each verdict applies only to the customer's first attempt.
func (f *Fixture) SetVerdicts(byIndex map[int]gatewaytest.Verdict, once bool) {
	byNumber := map[string]gatewaytest.Verdict{}
	for index, verdict := range byIndex {
		byNumber[f.Audience[index]] = verdict
	}
	f.Gateway.Decide(func(m gatewaytest.Message) gatewaytest.Verdict {
		verdict, found := byNumber[m.To]
		if !found {
			return gatewaytest.Accept
		}
		if once {
			delete(byNumber, m.To)
		}
		return verdict
	})
}

// PostReplies posts replies to an http channel's callback: the first text from the first customer, and so on.
func (f *Fixture) PostReplies(channel Object, texts ...string) {
	f.T.Helper()
	var replies []Object
	for i, text := range texts {
		replies = append(replies, Object{"from": f.Audience[i], "text": text})
	}
	answer := Exchange(f.T, http.MethodPost, channel["callback_url"].(string), Object{"replies": replies})
	require.Equal(f.T, http.StatusOK, answer.Status)
}

// RunJob calls a job's handler for every page of one run, without the scheduler.
func (f *Fixture) RunJob(handler func(context.Context, job.Firing) (job.Step, error)) {
	f.T.Helper()
	firing := job.Firing{Ref: job.Ref{Merchant: f.ID}}
	for {
		step, err := handler(f.T.Context(), firing)
		require.NoError(f.T, err)
		if step.Cursor == "" {
			return
		}
		firing.Cursor = step.Cursor
	}
}

// PricedFixture is a Fixture whose merchant sends to the gateway through a shared channel, at 0.045 a part. The
// merchant's wallet is empty.
type PricedFixture struct {
	*Fixture
	Admin       *Shop
	ChannelPath string
	// TemplateID is a notice of one part that is approved on the channel.
	TemplateID string
}

// NewPricedFixture starts a PricedFixture with a number of customers.
func NewPricedFixture(t testing.TB, customers int) *PricedFixture {
	f := &PricedFixture{Fixture: NewFixture(t, customers)}
	f.Admin = f.Node.Admin()
	f.ChannelPath = f.Admin.ShareChannel(f.Shop, "http", Object{"url": f.Gateway.URL + "/send"})
	f.Admin.Call("PATCH /admin"+f.ChannelPath, Object{"price": "0.045"})
	f.TemplateID = f.Template("notice", "${name|会员}您好")
	f.Call("PUT /templates/"+f.TemplateID+f.ChannelPath, nil)
	review := f.Admin.Items("/admin/reviews")[0]["id"].(string)
	f.Admin.Call("POST /admin/reviews/"+review+"/approve", Object{})
	return f
}

// TopUpRequest returns the request with which Admin credits the merchant's wallet.
func (f *PricedFixture) TopUpRequest() string {
	return "POST /admin/merchants/" + f.ID.String() + "/top-ups"
}
