package customerapi

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

// An export can be imported again, so the importer must know each of these labels.
var customerLabels = sheet.Glossary{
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

type exportCustomersInput struct {
	rest.ExportOptions
	rest.Selection
	CustomerFilter
}

func (h *handlers) customerExportRoutes() {
	export := h.router.ExportOperation("GET /customers/export", "export-customers", "Export customers", access.ReadCustomers, access.Export, access.ReadPhones)
	rest.RawRoute(h.router, export, h.exportCustomers)
}

func (h *handlers) exportCustomers(ctx context.Context, c rest.Caller, in *exportCustomersInput) (*huma.StreamResponse, error) {
	numbers, err := h.customersToExport(ctx, c, in)
	if err != nil {
		return nil, err
	}
	table, err := h.Customer.Imports.Export(ctx, c.Merchant, in.Tag, numbers, in.SheetFormat(customerLabels))
	if err != nil {
		return nil, err
	}
	return h.router.Export(ctx, c, in.ExportOptions, "customers", table)
}

// customersToExport returns the numbers of the customers to export. It returns nil if the only filter is a tag, or if
// there is no filter, since the export then selects the customers by the database's own indexes.
func (h *handlers) customersToExport(ctx context.Context, c rest.Caller, in *exportCustomersInput) (directory.Pages, error) {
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
