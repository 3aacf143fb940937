package api

import (
	"context"
	"iter"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/access"
	"github.com/hongyan-sms/hongyan/internal/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/customer/segment"
	"github.com/hongyan-sms/hongyan/internal/phone"
)

type exportQuery struct {
	InFormat
	Tag     string `query:"tag" maxLength:"200" doc:"Only the customers with this tag."`
	Segment textID `query:"segment_id" doc:"Only those who are in this segment when the export begins."`
}

func (s *server) exportRoutes() {
	export := s.withExport(operation("GET /customers/export", "Export customers", http.StatusOK, access.ReadCustomers, access.Export, access.ReadPhones))
	export.RejectUnknownQueryParameters = true // A filter that is not understood must not export everyone.
	rawRoute(s, export, func(ctx context.Context, c caller, in *exportQuery) (*huma.StreamResponse, error) {
		var only iter.Seq[[]phone.Number]
		if in.Segment != "" {
			var err error
			search := segment.Search{Filter: directory.Filter{Tag: in.Tag}, Segment: in.Segment.id()}
			if only, err = s.Customer.Segments.Numbers(ctx, c.Merchant.ID, search); err != nil {
				return nil, err
			}
		}
		customers, err := s.Customer.Imports.Export(ctx, c.Merchant, in.Tag, only, in.writer(customerWords))
		if err != nil {
			return nil, err
		}
		return s.export(ctx, c, in.InFormat, "customers", customers)
	})
}
