package importapi

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/customer/imports"
	bookimports "github.com/hongyan-sms/hongyan/internal/service/receivable/imports"
)

type importInput struct {
	OfKind
	imports.Request
	bookimports.BookOptions
	Wait bool `query:"wait" doc:"Answer when the import has ended, and with its error if it failed."`
	rest.Upload
}

type importOutput struct {
	Status int
	Body   Import
}

type listInput struct {
	OfKind
	page.Request
}

type rejectsInput struct {
	ID rest.TextID `path:"id"`
	rest.ExportLanguage
}

// importRoutes registers the routes that serve every kind.
func (h *handlers) importRoutes() {
	start := operation("POST /imports", "import-file", "Import a file", http.StatusAccepted, write)
	start.Description = "Answers 202 while the work goes on, and 201 with wait=true once it is done."
	start.RejectUnknownQueryParameters = true // A misspelt dry_run must not import for real.
	rest.RawRoute(h.router, start, h.startImport)
	responses := h.router.DescribeUpload(start).Responses
	responses["201"] = &huma.Response{Description: "Done", Content: responses["202"].Content}

	rest.Route(h.router, operation("GET /imports", "list-imports", "List imports", http.StatusOK, read), h.listImports)
	rest.Route(h.router, operation("GET /imports/{id}", "get-import", "Get an import", http.StatusOK, read), h.getImport)
	download := operation("GET /imports/{id}/rejects", "download-import-rejected-rows", "Download an import's rejected rows",
		http.StatusOK, readRejects, access.Export)
	rest.RawRoute(h.router, download.WithDownload(rest.CSVType), h.downloadRejects)
	rest.Route(h.router, operation("GET /imports/{id}/rejected-rows", "list-import-rejected-rows", "List an import's rejected rows",
		http.StatusOK, readRejects), h.listRejectedRows)
	rest.Route(h.router, operation("POST /imports/{id}/cancel", "cancel-import", "Cancel an import", http.StatusOK, write), h.cancelImport)
}

func (h *handlers) startImport(ctx context.Context, c rest.Caller, in *importInput) (*importOutput, error) {
	importer, err := h.authorize(c, in.Kind, write)
	if err != nil {
		return nil, err
	}
	if err := validateOptions(in.Kind, in.Query()); err != nil {
		return nil, err
	}
	content, filename, err := in.Open()
	if err != nil {
		return nil, err
	}
	in.Filename = cmp.Or(in.Filename, filename)
	job, err := importer.start(ctx, c, in, content)
	if job.State == "running" {
		return &importOutput{http.StatusAccepted, job}, err
	}
	return &importOutput{http.StatusCreated, job}, err
}

func (h *handlers) listImports(ctx context.Context, c rest.Caller, in *listInput) (page.Of[Import], error) {
	importer, err := h.authorize(c, in.Kind, read)
	if err != nil {
		return page.Of[Import]{}, err
	}
	return importer.list(ctx, c.Merchant.ID, in.Request)
}

func (h *handlers) getImport(ctx context.Context, c rest.Caller, in *rest.ByID) (Import, error) {
	importer, err := h.findImporter(ctx, c, in.ID, read)
	if err != nil {
		return Import{}, err
	}
	return importer.get(ctx, c.Merchant.ID, in.ID.Parse())
}

func (h *handlers) cancelImport(ctx context.Context, c rest.Caller, in *rest.ByID) (Import, error) {
	importer, err := h.findImporter(ctx, c, in.ID, write)
	if err != nil {
		return Import{}, err
	}
	return importer.cancel(ctx, c.Merchant.ID, in.ID.Parse())
}

func (h *handlers) downloadRejects(ctx context.Context, c rest.Caller, in *rejectsInput) (*huma.StreamResponse, error) {
	importer, err := h.findImporter(ctx, c, in.ID, readRejects)
	if err != nil {
		return nil, err
	}
	id := in.ID.Parse()
	writeCSV, err := importer.Rejects(ctx, c.Merchant.ID, id, rest.LanguageOf(ctx))
	if err != nil {
		return nil, err
	}
	return h.router.Download("rejects-"+id.String()+".csv", sheet.RejectsIn(in.Language, writeCSV)), nil
}

func (h *handlers) listRejectedRows(ctx context.Context, c rest.Caller, in *rest.ByIDWithPage) (page.Of[RejectedRow], error) {
	importer, err := h.findImporter(ctx, c, in.ID, readRejects)
	if err != nil {
		return page.Of[RejectedRow]{}, err
	}
	rows, err := importer.RejectedRows(ctx, c.Merchant.ID, in.ID.Parse(), in.Request)
	return page.Map(rows, func(row sheet.RejectedRow) RejectedRow {
		return RejectedRow{Line: row.Line, Code: row.Reason.Code, Reason: row.Reason.Detail(rest.LanguageOf(ctx)), Cells: row.Cells}
	}), err
}
