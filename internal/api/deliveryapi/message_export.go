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

type exportMessagesInput struct {
	rest.ExportOptions
	rest.Selection
	MessageFilter
}

type exportCampaignInput struct {
	ID rest.TextID `path:"id"`
	rest.ExportOptions
	StateFilter
}

func (h *handlers) messageExportRoutes() {
	export := h.router.ExportOperation("GET /messages/export", "export-messages", "Export messages", access.ReadCampaigns, access.Export, access.ReadPhones)
	rest.RawRoute(h.router, export, h.exportMessages)

	campaignExport := h.router.ExportOperation("GET /campaigns/{id}/export", "export-campaign-outcomes", "Export a campaign's outcomes",
		access.ReadCampaigns, access.Export, access.ReadPhones)
	rest.RawRoute(h.router, campaignExport, h.exportCampaignOutcomes)
}

func (h *handlers) exportMessages(ctx context.Context, c rest.Caller, in *exportMessagesInput) (*huma.StreamResponse, error) {
	prepare := h.matchingMessagesTable
	if len(in.IDs) > 0 {
		prepare = h.selectedMessagesTable
	}
	table, err := prepare(ctx, c, in)
	if err != nil {
		return nil, err
	}
	return h.router.Export(ctx, c, in.ExportOptions, "messages", table)
}

func (h *handlers) exportCampaignOutcomes(ctx context.Context, c rest.Caller, in *exportCampaignInput) (*huma.StreamResponse, error) {
	found, err := h.CampaignCalls.Get(ctx, c.Merchant.ID, in.ID.Parse())
	if err != nil {
		return nil, err
	}
	return h.router.Export(ctx, c, in.ExportOptions, "campaign-"+found.ID.String(), func(out io.Writer) error {
		filter := message.Filter{Campaign: found.ID, State: messaging.ParseState(in.State)}
		return h.Delivery.Messages.Export(ctx, c.Merchant.ID, c.Merchant.Timezone, filter, in.SheetFormat(messageLabels), out)
	})
}

// parseExportFilter also tries the filter on one row, since an error cannot be sent once the file has begun.
func (h *handlers) parseExportFilter(ctx context.Context, c rest.Caller, in MessageFilter, list listFunc) (message.Filter, error) {
	filter, err := h.parseMessageFilter(ctx, c, in)
	if err != nil {
		return message.Filter{}, err
	}
	_, err = list(ctx, c.Merchant.ID, filter, page.Request{Limit: 1})
	return filter, err
}

func (h *handlers) matchingMessagesTable(ctx context.Context, c rest.Caller, in *exportMessagesInput) (func(io.Writer) error, error) {
	filter, err := h.parseExportFilter(ctx, c, in.MessageFilter, h.Delivery.Messages.List)
	if err != nil {
		return nil, err
	}
	return func(out io.Writer) error {
		return h.Delivery.Messages.Export(ctx, c.Merchant.ID, c.Merchant.Timezone, filter, in.SheetFormat(messageLabels), out)
	}, nil
}

func (h *handlers) selectedMessagesTable(ctx context.Context, c rest.Caller, in *exportMessagesInput) (func(io.Writer) error, error) {
	if in.MessageFilter != (MessageFilter{}) {
		return nil, rest.ErrIDsAndFilter.New().At("ids")
	}
	selected := make([]message.Message, len(in.IDs))
	for i, id := range in.IDs {
		found, err := h.Delivery.Messages.Get(ctx, c.Merchant.ID, messaging.ParseMessageID(id))
		if err != nil {
			return nil, problem.In("ids", err)
		}
		selected[i] = found
	}
	return func(out io.Writer) error {
		return h.Delivery.Messages.ExportMessages(ctx, c.Merchant.ID, c.Merchant.Timezone, selected, in.SheetFormat(messageLabels), out)
	}, nil
}
