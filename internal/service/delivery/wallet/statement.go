package wallet

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const linesPerRead = 1000

// WalletLine is one day's money from one campaign, template or top-up, on one channel.
type WalletLine struct { //nolint:revive // It is also the name of a schema, which has no package.
	Date        string   `json:"date" format:"date" doc:"When it was charged or refunded, in the merchant's zone."`
	Kind        string   `json:"kind" enum:"top_up,campaign,messages"`
	SourceID    ident.ID `json:"source_id" doc:"The top-up, the campaign, or the template of the single messages."`
	Name        string   `json:"name" doc:"Its name, or a top-up's reference."`
	Note        string   `json:"note,omitempty"`
	ChannelID   ident.ID `json:"channel_id,omitempty"`
	ChannelName string   `json:"channel_name,omitempty"`
	Parts       int64    `json:"parts" doc:"Charged, less refunded."`
	ToppedUp    string   `json:"topped_up"`
	Charged     string   `json:"charged"`
	Refunded    string   `json:"refunded"`
	OwnCost     string   `json:"own_cost" doc:"The cost on the merchant's own channel, which the wallet does not pay."`
}

// Days bounds a statement. Both days are in it.
type Days struct {
	From string `query:"from" format:"date"`
	To   string `query:"to" format:"date"`
}

// CampaignNames returns the names of some of a merchant's campaigns.
type CampaignNames func(context.Context, ident.Merchant, []ident.ID) (map[ident.ID]string, error)

// Statement returns a wallet's lines, newest first.
func (s *Service) Statement(ctx context.Context, h Holder, days Days, campaigns CampaignNames, request page.Request) (page.Of[WalletLine], error) {
	top := store.StatementKey{Day: cmp.Or(days.To, "9999"), Source: math.MaxInt64}
	found, err := page.Read(request, top, func(l store.StatementLine) store.StatementKey { return l.StatementKey }, func(before store.StatementKey, limit int) ([]store.StatementLine, error) {
		return store.Statement(ctx, s.ledger.DB, h.Merchant, days.From, before, limit)
	})
	if err != nil {
		return page.Of[WalletLine]{}, err
	}
	names, err := s.namesIn(ctx, h.Merchant, found.Items, campaigns)
	return page.Map(found, func(l store.StatementLine) WalletLine {
		return WalletLine{
			Date: l.Day, Kind: l.Kind, SourceID: l.Source, Name: cmp.Or(l.Reference, names[l.Source]), Note: l.Note,
			ChannelID: l.Channel, ChannelName: names[l.Channel], Parts: l.Parts, ToppedUp: l.ToppedUp.In(h.Currency),
			Charged: l.Charged.In(h.Currency), Refunded: l.Refunded.In(h.Currency), OwnCost: l.OwnCost.In(h.Currency),
		}
	}), err
}

// namesIn returns the names of the campaigns, templates and channels in some lines. Their IDs never clash.
func (s *Service) namesIn(ctx context.Context, merchant ident.Merchant, lines []store.StatementLine, campaigns CampaignNames) (map[ident.ID]string, error) {
	sources := xslices.Map(lines, func(l store.StatementLine) ident.ID { return l.Source })
	ofCampaigns, err := campaigns(ctx, merchant, sources)
	if err != nil {
		return nil, err
	}
	names := map[ident.ID]string{0: ""}
	maps.Copy(names, ofCampaigns)
	templates, err := store.GetTemplates(ctx, s.ledger.DB, merchant, sources)
	if err != nil {
		return nil, fmt.Errorf("read the templates' names: %w", err)
	}
	for _, t := range templates {
		names[t.Current.Template] = t.Name
	}
	ofChannels, err := store.ChannelNames(ctx, s.ledger.DB, xslices.Map(lines, func(l store.StatementLine) ident.ID { return l.Channel }))
	if err != nil {
		return nil, fmt.Errorf("read the channels' names: %w", err)
	}
	maps.Copy(names, ofChannels)
	return names, nil
}

var exportHeaders = []string{"date", "kind", "name", "channel", "parts", "topped_up", "charged", "refunded", "own_cost", "currency", "note"}

// Export writes a statement as a table.
func (s *Service) Export(ctx context.Context, h Holder, days Days, campaigns CampaignNames, format func(io.Writer, []string) (sheet.Writer, error), out io.Writer) error {
	table, err := format(out, exportHeaders)
	if err != nil {
		return err
	}
	request := page.Request{Limit: linesPerRead}
	for {
		listed, err := s.Statement(ctx, h, days, campaigns, request)
		if err != nil {
			return err
		}
		for _, l := range listed.Items {
			date, _ := time.Parse(time.DateOnly, l.Date)
			err := table.Write(sheet.Date(date), l.Kind, l.Name, l.ChannelName, int(l.Parts),
				sheet.Decimal(l.ToppedUp), sheet.Decimal(l.Charged), sheet.Decimal(l.Refunded), sheet.Decimal(l.OwnCost), h.Currency, l.Note)
			if err != nil {
				return err
			}
		}
		request.Cursor = listed.NextCursor
		if request.Cursor == "" {
			return table.Close()
		}
	}
}
