package deliveryapi

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/consent"
)

var blacklistLabels = sheet.Glossary{
	"phone":           {"Phone", "手机号"},
	"reason":          {"Reason", "原因"},
	"scope":           {"Blocks", "拦截范围"},
	"scope=marketing": {"Marketing only", "仅营销短信"},
	"scope=all":       {"Every message", "全部短信"},
	"source":          {"Source", "来源"},
	"source=merchant": {"Added by the merchant", "商户添加"},
	"source=import":   {"Imported data", "导入的数据"},
	"source=reply":    {"Opted out by SMS", "短信退订"},
	"source=provider": {"Opted out at the provider", "服务商报告退订"},
	"source=erased":   {"Kept from an erased customer", "删除客户时保留"},
	"source=dead":     {"Repeatedly a dead number", "多次确认为空号"},
	"at":              {"Time", "时间"},
	"rests_until":     {"Rests until", "暂停至"},
}

type exportBlacklistInput struct {
	rest.ExportOptions
	NumberFilter
}

func (h *handlers) exportBlacklist(ctx context.Context, c rest.Caller, in *exportBlacklistInput) (*huma.StreamResponse, error) {
	zone, err := time.LoadLocation(c.Merchant.Timezone)
	if err != nil {
		return nil, err
	}
	table, err := rest.PagedTable(in.SheetFormat(blacklistLabels), []string{"phone", "reason", "scope", "source", "at", "rests_until"}, func(request page.Request) (page.Of[consent.Entry], error) {
		return h.listBlacklist(ctx, c, &listBlacklistInput{request, in.NumberFilter})
	}, func(table sheet.Writer, e consent.Entry) error {
		var at, restsUntil any
		if e.Source != "erased" { // The time was erased with the customer.
			at = e.CreatedAt.In(zone)
		}
		if !e.ExpiresAt.IsZero() {
			restsUntil = e.ExpiresAt.In(zone)
		}
		return table.Write(string(e.Phone), e.Reason, string(e.Scope), e.Source, at, restsUntil)
	})
	if err != nil {
		return nil, err
	}
	return h.router.Export(ctx, c, in.ExportOptions, "blacklist", table)
}
