package rest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/ops/export"
)

const exportPageSize = 1000

// ErrIDsAndFilter refuses an export that has both a Selection and a filter.
var ErrIDsAndFilter = problem.Define(problem.Invalid, "ids_and_filter",
	"export either the chosen rows or those that a filter picks, not both", "只能导出选中的行或筛选结果之一")

// ExportOptions is the part of an export's input that says how the table is to be written and delivered.
type ExportOptions struct {
	Format string `query:"format" enum:"csv,xlsx" default:"csv"`
	Link   bool   `query:"link" doc:"Store the file, and answer with a link to it that works for an hour."`
	ExportLanguage
}

// ExportLanguage is the part of an export's input that asks for labels in place of the headers and values for programs.
// Accept-Language does not decide this, since programs send that header for their errors and rely on the plain headers.
type ExportLanguage struct {
	Language problem.Language `query:"language" enum:"en,zh" doc:"Write the headers, and values such as states, in words for people."`
}

// SheetFormat returns the requested format, which uses the labels if a language was requested.
func (in ExportOptions) SheetFormat(labels sheet.Glossary) sheet.Format {
	if in.Format == "xlsx" {
		return labels.In(in.Language, sheet.NewXLSX)
	}
	return labels.In(in.Language, sheet.NewCSV)
}

// Selection is the part of an export's input that names the rows to export.
type Selection struct {
	IDs []string `query:"ids" maxItems:"250" doc:"Only these, separated by commas."`
}

// ParseIDs returns the selected IDs.
func (in Selection) ParseIDs() []ident.ID { return xslices.Map(in.IDs, ident.Parse) }

// ExportOperation describes a route that answers with a table, or with a link to it. The route refuses a query parameter
// that it does not know, since a misspelt filter must not export everything.
func (rt *Router) ExportOperation(pattern, id, summary string, scopes ...access.Scope) Op {
	op := Operation(pattern, id, summary, http.StatusOK, scopes...).WithDownload(CSVType, XLSXType)
	link := rt.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[export.StoredExport](), true, "")
	op.Responses["200"].Content[jsonType] = &huma.MediaType{Schema: link}
	op.RejectUnknownQueryParameters = true
	return op
}

// Export streams a table, or stores it and answers with a link. The name is the file's, without an extension.
func (rt *Router) Export(ctx context.Context, c Caller, options ExportOptions, name string, write func(io.Writer) error) (*huma.StreamResponse, error) {
	filename := name + "." + options.Format
	if !options.Link {
		return rt.Download(filename, write), nil
	}
	stored, err := rt.deps.Exports.Store(ctx, c.Grant(c.admittedBy...), filename, write)
	if err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: func(response huma.Context) {
		response.SetHeader("Content-Type", jsonType)
		_ = json.NewEncoder(response.BodyWriter()).Encode(stored) // It fails only if the client has disconnected.
	}}, nil
}

// PagedTable returns a function that writes every page of a list as a table. It reads the first page at once, while an
// invalid filter can still be answered with an error.
func PagedTable[T any](format sheet.Format, headers []string, readPage func(page.Request) (page.Of[T], error),
	writeItem func(sheet.Writer, T) error,
) (func(io.Writer) error, error) {
	listed, err := readPage(page.Request{Limit: exportPageSize})
	if err != nil {
		return nil, err
	}
	return func(out io.Writer) error {
		table, err := format(out, headers)
		if err != nil {
			return fmt.Errorf("write headers: %w", err)
		}
		for {
			for _, item := range listed.Items {
				if err := writeItem(table, item); err != nil {
					return fmt.Errorf("write row: %w", err)
				}
			}
			if listed.NextCursor == "" {
				return table.Close()
			}
			listed, err = readPage(page.Request{Limit: exportPageSize, Cursor: listed.NextCursor})
			if err != nil {
				return fmt.Errorf("read next page: %w", err)
			}
		}
	}, nil
}
