package deliveryapi

import (
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
)

type exportArchiveInput struct {
	rest.ExportOptions
	MessageFilter
}

func (h *handlers) archiveRoutes() {
	rest.Route(h.router, rest.Operation("GET /archive/messages", "list-archived-messages", "List archived messages", http.StatusOK, access.ReadCampaigns),
		h.listArchivedMessages)
	rest.RawRoute(h.router, h.router.ExportOperation("GET /archive/messages/export", "export-archived-messages", "Export archived messages",
		access.ReadCampaigns, access.Export, access.ReadPhones),
		h.exportArchivedMessages)
}

func (h *handlers) listArchivedMessages(ctx context.Context, c rest.Caller, in *listMessagesInput) (page.Of[message.Message], error) {
	return h.searchLog(ctx, c, in, h.Delivery.Messages.ListArchived)
}

func (h *handlers) exportArchivedMessages(ctx context.Context, c rest.Caller, in *exportArchiveInput) (*huma.StreamResponse, error) {
	filter, err := h.parseExportFilter(ctx, c, in.MessageFilter, h.Delivery.Messages.ListArchived)
	if err != nil {
		return nil, err
	}
	return h.router.Export(ctx, c, in.ExportOptions, "archived-messages", func(out io.Writer) error {
		return h.Delivery.Messages.ExportArchived(ctx, c.Merchant.ID, c.Merchant.Timezone, filter, in.SheetFormat(messageLabels), out)
	})
}
