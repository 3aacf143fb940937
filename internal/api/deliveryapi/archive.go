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

func (h *handlers) messageArchiveRoutes() {
	rest.Route(h.router, rest.Operation("GET /archive/messages", "list-archived-messages", "List archived messages", http.StatusOK, access.ReadCampaigns), h.listArchivedMessages)
	rest.RawRoute(h.router, h.router.ExportOperation("GET /archive/messages/export", "export-archived-messages", "Export archived messages", access.ReadCampaigns, access.Export, access.ReadPhones),
		h.exportArchivedMessages)
}

func (h *handlers) listArchivedMessages(ctx context.Context, c rest.Caller, in *logQuery) (page.Of[message.Message], error) {
	return h.searchLog(ctx, c, in, h.Delivery.Messages.ListArchived)
}

type exportArchive struct {
	rest.ExportOptions
	InLog
}

func (h *handlers) exportArchivedMessages(ctx context.Context, c rest.Caller, in *exportArchive) (*huma.StreamResponse, error) {
	filter, err := h.logFilter(ctx, c, in.InLog)
	if err == nil { // Once the file has begun it is too late to refuse the filter.
		_, err = h.Delivery.Messages.ListArchived(ctx, c.Merchant.ID, filter, page.Request{Limit: 1})
	}
	if err != nil {
		return nil, err
	}
	return h.router.Export(ctx, c, in.ExportOptions, "archived-messages", func(out io.Writer) error {
		return h.Delivery.Messages.ExportArchived(ctx, c.Merchant.ID, c.Merchant.Timezone, filter, in.SheetFormat(messageWords), out)
	})
}
