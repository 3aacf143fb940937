package api

import (
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
)

var errTickedAndFilter = problem.Define(problem.Invalid, "ids_and_filter",
	"export either the chosen rows or those that a filter picks, not both", "只能导出选中的行或筛选结果之一")

type exportQuery struct {
	InFormat
	Ticked
	CustomerFilter
}

func (s *server) exportRoutes() {
	export := s.withExport(operation("GET /customers/export", "export-customers", "Export customers", http.StatusOK, access.ReadCustomers, access.Export, access.ReadPhones))
	export.RejectUnknownQueryParameters = true // A filter that is not understood must not export everyone.
	rawRoute(s, export, func(ctx context.Context, c caller, in *exportQuery) (*huma.StreamResponse, error) {
		only, err := s.toExport(ctx, c, in)
		if err != nil {
			return nil, err
		}
		customers, err := s.Customer.Imports.Export(ctx, c.Merchant, in.Tag, only, in.writer(customerWords))
		if err != nil {
			return nil, err
		}
		return s.export(ctx, c, in.InFormat, "customers", customers)
	})
	s.matchRoutes()
}

// toExport returns nil where the database's own indexes can pick the customers.
func (s *server) toExport(ctx context.Context, c caller, in *exportQuery) (directory.Pages, error) {
	switch {
	case len(in.IDs) > 0 && in.CustomerFilter != CustomerFilter{}:
		return nil, errTickedAndFilter.New().At("ids")
	case len(in.IDs) > 0:
		numbers, err := s.Customer.Directory.NumbersOf(ctx, c.Merchant.ID, in.ids())
		return directory.OnePage(numbers), err
	case in.CustomerFilter == CustomerFilter{Tag: in.Tag}:
		return nil, nil
	}
	return s.matchingCustomers(ctx, c, in.CustomerFilter)
}

type exportLog struct {
	InFormat
	Ticked
	InLog
}

func (s *server) logExportRoutes() {
	export := s.withExport(operation("GET /messages/export", "export-messages", "Export messages", http.StatusOK, access.ReadCampaigns, access.Export, access.ReadPhones))
	export.RejectUnknownQueryParameters = true // A filter that is not understood must not export everything.
	rawRoute(s, export, func(ctx context.Context, c caller, in *exportLog) (*huma.StreamResponse, error) {
		prepare := s.matchingMessages
		if len(in.IDs) > 0 {
			prepare = s.tickedMessages
		}
		table, err := prepare(ctx, c, in)
		if err != nil {
			return nil, err
		}
		return s.export(ctx, c, in.InFormat, "messages", table)
	})
}

func (s *server) matchingMessages(ctx context.Context, c caller, in *exportLog) (func(io.Writer) error, error) {
	filter, err := s.logFilter(ctx, c, in.InLog)
	if err == nil { // Once the file has begun it is too late to refuse the filter.
		_, err = s.Delivery.Messages.List(ctx, c.Merchant.ID, filter, page.Request{Limit: 1})
	}
	return func(out io.Writer) error {
		return s.Delivery.Messages.Export(ctx, c.Merchant.ID, c.Merchant.Timezone, filter, in.writer(messageWords), out)
	}, err
}

func (s *server) tickedMessages(ctx context.Context, c caller, in *exportLog) (_ func(io.Writer) error, err error) {
	if in.InLog != (InLog{}) {
		return nil, errTickedAndFilter.New().At("ids")
	}
	ticked := make([]message.Message, len(in.IDs))
	for i, id := range in.IDs {
		if ticked[i], err = s.Delivery.Messages.Get(ctx, c.Merchant.ID, messaging.ParseMessageID(id)); err != nil {
			return nil, problem.In("ids", err)
		}
	}
	return func(out io.Writer) error {
		return s.Delivery.Messages.ExportThese(ctx, c.Merchant.ID, c.Merchant.Timezone, ticked, in.writer(messageWords), out)
	}, nil
}
