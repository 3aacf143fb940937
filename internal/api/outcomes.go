package api

import (
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
)

type outcomesQuery struct {
	ID textID `path:"id"`
	InFormat
	InState
}

func (s *server) outcomeRoutes() {
	export := s.withExport(operation("GET /campaigns/{id}/export", "export-campaign-outcomes", "Export a campaign's outcomes", http.StatusOK,
		access.ReadCampaigns, access.Export, access.ReadPhones))
	export.RejectUnknownQueryParameters = true // A filter that is not understood must not export everyone.
	rawRoute(s, export, func(ctx context.Context, c caller, in *outcomesQuery) (*huma.StreamResponse, error) {
		found, err := s.CampaignCalls.Get(ctx, c.Merchant.ID, in.ID.id())
		if err != nil {
			return nil, err
		}
		return s.export(ctx, c, in.InFormat, "campaign-"+found.ID.String(), func(out io.Writer) error {
			filter := message.Filter{Campaign: found.ID, State: messaging.ParseState(in.State)}
			return s.Delivery.Messages.Export(ctx, c.Merchant.ID, c.Merchant.Timezone, filter, in.writer(messageWords), out)
		})
	})
}
