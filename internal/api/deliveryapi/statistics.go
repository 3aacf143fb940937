package deliveryapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/statistics"
)

// PlatformStatistics is the statistics of all merchants, or of one, as the administrator sees them.
type PlatformStatistics struct {
	statistics.Statistics
	Merchants []statistics.NamedFigures `json:"merchants" nullable:"false" doc:"Those with messages in the range, the busiest first."`
}

type platformStatisticsInput struct {
	statistics.Period
	MerchantID rest.TextID `query:"merchant_id" doc:"All merchants by default."`
	Timezone   string      `query:"timezone" default:"Asia/Shanghai" maxLength:"64"`
}

func (h *handlers) statisticsRoutes() {
	rest.Route(h.router, rest.Operation("GET /statistics", "get-statistics", "Get the statistics", http.StatusOK, access.ReadCampaigns),
		h.getStatistics)
	rest.Route(h.router, rest.Operation("GET /admin/statistics", "get-platform-statistics", "Get the platform's statistics", http.StatusOK, access.Administer),
		h.getPlatformStatistics)
}

func (h *handlers) getStatistics(ctx context.Context, c rest.Caller, in *statistics.Period) (statistics.Statistics, error) {
	found, err := h.Delivery.Statistics.Of(ctx, c.Merchant.ID, c.Merchant.Timezone, *in)
	if err != nil {
		return found, err
	}
	err = h.addCampaignNamesToFigures(ctx, found.Campaigns)
	return found, err
}

func (h *handlers) getPlatformStatistics(ctx context.Context, _ rest.Caller, in *platformStatisticsInput) (PlatformStatistics, error) {
	found, err := h.readPlatformStatistics(ctx, in)
	if err != nil {
		return PlatformStatistics{}, err
	}
	names, err := h.CustomerCalls.MerchantNames(ctx, xslices.Map(found.Merchants, func(f statistics.NamedFigures) ident.Merchant { return f.Merchant }))
	if err != nil {
		return PlatformStatistics{}, err
	}
	for i, figures := range found.Merchants {
		found.Merchants[i].Name = names[figures.Merchant]
	}
	err = h.addCampaignNamesToFigures(ctx, found.Campaigns)
	return PlatformStatistics{Statistics: found, Merchants: found.Merchants}, err
}

func (h *handlers) readPlatformStatistics(ctx context.Context, in *platformStatisticsInput) (statistics.Statistics, error) {
	if in.MerchantID == "" {
		return h.Delivery.Statistics.OfAll(ctx, in.Timezone, in.Period)
	}
	only, err := h.CustomerCalls.Merchant(ctx, ident.Merchant(in.MerchantID.Parse()))
	if err != nil {
		return statistics.Statistics{}, err
	}
	return h.Delivery.Statistics.Of(ctx, only.ID, in.Timezone, in.Period)
}

func (h *handlers) addCampaignNamesToFigures(ctx context.Context, campaigns []statistics.NamedFigures) error {
	byMerchant := map[ident.Merchant][]ident.ID{}
	for _, c := range campaigns {
		byMerchant[c.Merchant] = append(byMerchant[c.Merchant], c.ID)
	}
	for owner, ids := range byMerchant {
		names, err := h.CampaignCalls.Names(ctx, owner, ids)
		if err != nil {
			return err
		}
		for i, c := range campaigns {
			if c.Merchant == owner {
				campaigns[i].Name = names[c.ID]
			}
		}
	}
	return nil
}
