package importapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/customer/imports"
)

// ImportPreview is how the start of a file would be read.
type ImportPreview struct {
	Encoding   string                `json:"encoding,omitempty" doc:"What a text file is read as."`
	Sheet      string                `json:"sheet,omitempty" doc:"Which sheet of a workbook is read."`
	Sheets     []string              `json:"sheets" nullable:"false" doc:"All of a workbook's visible sheets."`
	Columns    []ImportPreviewColumn `json:"columns" nullable:"false" doc:"Empty while the sheet or the encoding is in doubt."`
	Rows       []cells               `json:"rows" nullable:"false" doc:"The first 10, each with a cell for every column."`
	HiddenRows int                   `json:"hidden_rows" doc:"The hidden rows that hidden_rows=skip leaves out, as far as the preview reads."`
	Remembered *imports.Remembered   `json:"remembered,omitempty" doc:"What would be taken from an earlier import."`
	Error      *rest.Failure         `json:"error,omitempty" doc:"What an import would be refused for. Its field is the option that settles it."`
}

// ImportPreviewColumn is how one column would be imported.
type ImportPreviewColumn struct {
	ImportColumn
	Existing  bool `json:"existing" doc:"The attribute exists, so its type is fixed."`
	Ambiguous bool `json:"doubted,omitempty" doc:"The error asks what this column is."`
}

// cells is a row. It has its own schema, because no struct tag can mark a nested list as never null.
type cells []string

// Schema implements huma.SchemaProvider.
func (cells) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeString}}
}

type previewInput struct {
	Kind      string `query:"kind" enum:"customers" default:"customers" doc:"Other kinds are tried with dry_run."`
	WholeFile bool   `query:"whole_file" doc:"Judge by every row, not the first 5,000. It takes longer, and finds a question that arises far down."`
	imports.Request
	rest.Upload
}

func (h *handlers) importPreviewRoutes() {
	preview := rest.Operation("POST /imports/preview", "preview-import", "Preview an import", http.StatusOK, access.WriteCustomers)
	preview.RejectUnknownQueryParameters = true
	rest.Route(h.router, preview, h.previewImport)
	h.router.DescribeUpload(preview)
}

func (h *handlers) previewImport(ctx context.Context, c rest.Caller, in *previewInput) (ImportPreview, error) {
	content, _, err := in.Open()
	if err != nil {
		return ImportPreview{}, err
	}
	p, err := h.Customer.Imports.Preview(ctx, c.Merchant, in.Request, in.WholeFile, content)
	return ImportPreview{
		Encoding: p.Encoding, Sheet: p.Sheet, Sheets: append([]string{}, p.Sheets...), Error: rest.FailureOf(ctx, p.Problem),
		HiddenRows: p.HiddenRows, Remembered: p.Remembered,
		Rows: xslices.Map(p.Rows, func(row []string) cells { return row }),
		Columns: xslices.Map(p.Columns, func(column imports.PreviewColumn) ImportPreviewColumn {
			return ImportPreviewColumn{presentCustomerColumn(ctx, column.Column), column.Existing, column.Ambiguous}
		}),
	}, err
}
