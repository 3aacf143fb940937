package deliveryapi

import (
	"context"
	"io"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
)

type exportLog struct {
	rest.ExportOptions
	rest.Selection
	InLog
}

func (h *handlers) logExportRoutes() {
	export := h.router.ExportOperation("GET /messages/export", "export-messages", "Export messages", access.ReadCampaigns, access.Export, access.ReadPhones)
	rest.RawRoute(h.router, export, func(ctx context.Context, c rest.Caller, in *exportLog) (*huma.StreamResponse, error) {
		prepare := h.matchingMessages
		if len(in.IDs) > 0 {
			prepare = h.tickedMessages
		}
		table, err := prepare(ctx, c, in)
		if err != nil {
			return nil, err
		}
		return h.router.Export(ctx, c, in.ExportOptions, "messages", table)
	})
}

func (h *handlers) matchingMessages(ctx context.Context, c rest.Caller, in *exportLog) (func(io.Writer) error, error) {
	filter, err := h.logFilter(ctx, c, in.InLog)
	if err == nil { // Once the file has begun it is too late to refuse the filter.
		_, err = h.Delivery.Messages.List(ctx, c.Merchant.ID, filter, page.Request{Limit: 1})
	}
	return func(out io.Writer) error {
		return h.Delivery.Messages.Export(ctx, c.Merchant.ID, c.Merchant.Timezone, filter, in.SheetFormat(messageWords), out)
	}, err
}

func (h *handlers) tickedMessages(ctx context.Context, c rest.Caller, in *exportLog) (_ func(io.Writer) error, err error) {
	if in.InLog != (InLog{}) {
		return nil, rest.ErrIDsAndFilter.New().At("ids")
	}
	ticked := make([]message.Message, len(in.IDs))
	for i, id := range in.IDs {
		if ticked[i], err = h.Delivery.Messages.Get(ctx, c.Merchant.ID, messaging.ParseMessageID(id)); err != nil {
			return nil, problem.In("ids", err)
		}
	}
	return func(out io.Writer) error {
		return h.Delivery.Messages.ExportThese(ctx, c.Merchant.ID, c.Merchant.Timezone, ticked, in.SheetFormat(messageWords), out)
	}, nil
}

type outcomesQuery struct {
	ID rest.TextID `path:"id"`
	rest.ExportOptions
	InState
}

func (h *handlers) outcomeRoutes() {
	export := h.router.ExportOperation("GET /campaigns/{id}/export", "export-campaign-outcomes", "Export a campaign's outcomes",
		access.ReadCampaigns, access.Export, access.ReadPhones)
	rest.RawRoute(h.router, export, func(ctx context.Context, c rest.Caller, in *outcomesQuery) (*huma.StreamResponse, error) {
		found, err := h.CampaignCalls.Get(ctx, c.Merchant.ID, in.ID.Parse())
		if err != nil {
			return nil, err
		}
		return h.router.Export(ctx, c, in.ExportOptions, "campaign-"+found.ID.String(), func(out io.Writer) error {
			filter := message.Filter{Campaign: found.ID, State: messaging.ParseState(in.State)}
			return h.Delivery.Messages.Export(ctx, c.Merchant.ID, c.Merchant.Timezone, filter, in.SheetFormat(messageWords), out)
		})
	})
}
