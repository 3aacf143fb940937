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

func (h *handlers) trialRoutes() {
	rest.Route(h.router, rest.Operation("POST /campaigns/{id}/test", "send-test-of-campaign", "Send a test of a campaign", http.StatusAccepted, access.SendCampaigns),
		func(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[CampaignTest]) (sent page.Of[message.Message], err error) {
			trial, err := h.trialOf(ctx, c, in)
			if err == nil {
				sent.Items, err = h.Delivery.Messages.SendTests(ctx, c.Merchant.ID, c.Merchant.Timezone, trial)
			}
			return sent, err
		})
}

func (h *handlers) trialOf(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[CampaignTest]) (message.Trial, error) {
	found, err := h.CampaignCalls.Get(ctx, c.Merchant.ID, in.ID.Parse())
	if err != nil {
		return message.Trial{}, err
	}
	trial := message.Trial{Version: found.Version, Channels: found.ChannelIDs}
	for i, spelling := range in.Body.Phones {
		number, err := phone.Parse(spelling, c.Merchant.Region)
		if err != nil {
			return trial, problem.In(fmt.Sprintf("phones[%d]", i), err)
		}
		trial.Phones = append(trial.Phones, number)
	}
	if in.Body.CustomerID == "" {
		trial.Model, err = h.CampaignCalls.Model(ctx, c.Merchant.ID, found.ID)
	} else {
		trial.Model.Phone, err = h.numberInBody(ctx, c, OfPerson{CustomerID: in.Body.CustomerID})
	}
	return trial, err
}
