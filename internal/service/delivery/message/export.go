package message

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const rowsPerRead = 2000

var exportHeaders = []string{"phone", "state", "reason", "code", "parts", "attempts", "channel", "at", "text", "id"}

// Export writes the log as a table, with its times in a zone. It reads a page at a time, so that a slow download holds
// nothing in the database. It follows a campaign into the archive, even between two pages.
func (s *Service) Export(ctx context.Context, merchant ident.Merchant, timezone string, filter Filter, format sheet.Format, out io.Writer) error {
	inArchive := func(q db.Querier) (bool, error) {
		if filter.Campaign == 0 {
			return false, nil
		}
		return store.CampaignArchived(ctx, q, merchant, filter.Campaign)
	}
	return s.export(ctx, merchant, timezone, format, out, func(request page.Request) (page.Of[Message], error) {
		return s.list(ctx, merchant, filter, request, inArchive)
	})
}

// ExportArchived is Export for the archive.
func (s *Service) ExportArchived(ctx context.Context, merchant ident.Merchant, timezone string, filter Filter, format sheet.Format, out io.Writer) error {
	return s.export(ctx, merchant, timezone, format, out, func(request page.Request) (page.Of[Message], error) {
		return s.ListArchived(ctx, merchant, filter, request)
	})
}

// ExportMessages is Export for messages that the caller has already read.
func (s *Service) ExportMessages(ctx context.Context, merchant ident.Merchant, timezone string, messages []Message, format sheet.Format, out io.Writer) error {
	return s.export(ctx, merchant, timezone, format, out, func(request page.Request) (page.Of[Message], error) {
		return page.Single(request, messages), nil
	})
}

// export writes the pages that read returns as one table.
func (s *Service) export(ctx context.Context, merchant ident.Merchant, timezone string, format sheet.Format, out io.Writer, read func(page.Request) (page.Of[Message], error)) error {
	zone, err := time.LoadLocation(timezone)
	if err != nil {
		return err
	}
	table, err := format(out, exportHeaders)
	if err != nil {
		return err
	}
	channelNames := map[ident.ID]string{0: ""}
	request := page.Request{Limit: rowsPerRead}
	for {
		listed, err := read(request)
		if err != nil {
			return err
		}
		for _, m := range listed.Items {
			if _, known := channelNames[m.ChannelID]; !known {
				c, err := store.GetChannel(ctx, s.ledger.DB, merchant, m.ChannelID)
				if err != nil {
					return fmt.Errorf("read channel: %w", err)
				}
				channelNames[m.ChannelID] = c.Name
			}
			err := table.Write(m.Phone, m.State, string(m.Reason), m.Code, int(m.Parts), int(m.Attempts),
				channelNames[m.ChannelID], m.At.In(zone), m.Text, m.ID)
			if err != nil {
				return err
			}
		}
		if listed.NextCursor == "" {
			return table.Close()
		}
		request.Cursor = listed.NextCursor
	}
}
