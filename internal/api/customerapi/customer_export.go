package customerapi

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

var customerWords = sheet.Glossary{
	"phone":          {"Phone", "手机号"},
	"name":           {"Name", "姓名"},
	"tags":           {"Tags", "标签"},
	"consent_source": {"Consent source", "同意来源"},
	"agrees":         {"Accepts marketing", "是否同意营销"},
	"opt_out":        {"Opt out", "是否退订"},
	"consent_at":     {"Consent time", "同意时间"},
	"agrees=yes":     {"Yes", "是"},
	"agrees=no":      {"No", "否"},
	"opt_out=yes":    {"Yes", "是"},
	"opt_out=no":     {"No", "否"},
}

type exportQuery struct {
	rest.ExportOptions
	rest.Selection
	CustomerFilter
}

func (h *handlers) exportRoutes() {
	export := h.router.ExportOperation("GET /customers/export", "export-customers", "Export customers", access.ReadCustomers, access.Export, access.ReadPhones)
	rest.RawRoute(h.router, export, func(ctx context.Context, c rest.Caller, in *exportQuery) (*huma.StreamResponse, error) {
		only, err := h.toExport(ctx, c, in)
		if err != nil {
			return nil, err
		}
		customers, err := h.Customer.Imports.Export(ctx, c.Merchant, in.Tag, only, in.SheetFormat(customerWords))
		if err != nil {
			return nil, err
		}
		return h.router.Export(ctx, c, in.ExportOptions, "customers", customers)
	})
}

// toExport returns nil where the database's own indexes can pick the customers.
func (h *handlers) toExport(ctx context.Context, c rest.Caller, in *exportQuery) (directory.Pages, error) {
	switch {
	case len(in.IDs) > 0 && in.CustomerFilter != CustomerFilter{}:
		return nil, rest.ErrIDsAndFilter.New().At("ids")
	case len(in.IDs) > 0:
		numbers, err := h.Customer.Directory.NumbersOf(ctx, c.Merchant.ID, in.ParseIDs())
		return directory.OnePage(numbers), err
	case in.CustomerFilter == CustomerFilter{Tag: in.Tag}:
		return nil, nil
	}
	return h.matchingCustomers(ctx, c, in.CustomerFilter)
}
