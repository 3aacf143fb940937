package deliveryapi

import (
	"context"
	"fmt"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
)

// CampaignTest says who gets a test of a campaign.
type CampaignTest struct {
	Phones     []string    `json:"phones" minItems:"1" maxItems:"5" nullable:"false" doc:"The staff's own, in any spelling."`
	CustomerID rest.TextID `json:"customer_id,omitempty" doc:"Whose values to use. By default the first member of the audience who has them all."`
}

func (h *handlers) testSendRoutes() {
	rest.Route(h.router, rest.Operation("POST /campaigns/{id}/test", "send-test-of-campaign", "Send a test of a campaign",
		http.StatusAccepted, access.SendCampaigns),
		h.sendCampaignTest)
}

func (h *handlers) sendCampaignTest(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[CampaignTest]) (page.Of[message.Message], error) {
	test, err := h.prepareTestSend(ctx, c, in)
	if err != nil {
		return page.Of[message.Message]{}, err
	}
	sent, err := h.Delivery.Messages.SendTests(ctx, c.Merchant.ID, c.Merchant.Timezone, test)
	return page.Of[message.Message]{Items: sent}, err
}

func (h *handlers) prepareTestSend(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[CampaignTest]) (message.TestRequest, error) {
	found, err := h.CampaignCalls.Get(ctx, c.Merchant.ID, in.ID.Parse())
	if err != nil {
		return message.TestRequest{}, err
	}
	test := message.TestRequest{Version: found.Version, Channels: found.ChannelIDs}
	for i, text := range in.Body.Phones {
		number, err := phone.Parse(text, c.Merchant.Region)
		if err != nil {
			return test, problem.In(fmt.Sprintf("phones[%d]", i), err)
		}
		test.Phones = append(test.Phones, number)
	}
	if in.Body.CustomerID == "" {
		test.SampleRecipient, err = h.CampaignCalls.SampleRecipient(ctx, c.Merchant.ID, found.ID)
	} else {
		test.SampleRecipient.Phone, err = h.resolveNumberInBody(ctx, c, PersonFilter{CustomerID: in.Body.CustomerID})
	}
	return test, err
}
