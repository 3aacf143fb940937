package importapi

import (
	"cmp"
	"context"
	"io"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/customer/imports"
)

func customerImporter(deps Deps) importer {
	service := deps.Customer.Imports
	enqueue := func(ctx context.Context, c rest.Caller, in *importInput, content io.Reader) (imports.Job, error) {
		return service.Start(ctx, c.Merchant, in.Request, content)
	}
	return typedImporter[imports.Job]{jobs: service, enqueue: enqueue, present: presentCustomerImport}
}

func presentCustomerImport(ctx context.Context, job imports.Job) Import {
	counts := job.Progress
	shown := Import{
		ID: job.ID, Kind: job.Kind, State: job.State, Filename: job.Filename, DryRun: job.Options.DryRun, Tag: job.Options.Tag,
		RowsRead: job.RowsRead, Rows: counts.Created + counts.Updated + counts.Duplicates + counts.Rejected,
		Created: counts.Created, Updated: counts.Updated, Duplicates: counts.Duplicates, Rejected: counts.Rejected,
		Skipped: counts.Skipped, Untagged: counts.Untagged, Columns: []ImportColumn{},
		Error: rest.FailureOf(ctx, job.Failure), failure: job.Failure, CreatedAt: job.CreatedAt, EndedAt: job.FinishedAt,
	}
	layout := job.Layout
	if layout == nil {
		return shown
	}
	shown.Encoding = layout.Encoding
	shown.Sheet = layout.Sheet
	shown.HiddenRows = layout.HiddenRows
	shown.Remembered = layout.Remembered
	if layout.Remembered != nil {
		shown.Tag = cmp.Or(shown.Tag, layout.Remembered.Options["tag"])
	}
	shown.Columns = xslices.Map(layout.Columns, func(c imports.Column) ImportColumn { return presentCustomerColumn(ctx, c) })
	return shown
}

func presentCustomerColumn(ctx context.Context, c imports.Column) ImportColumn {
	return ImportColumn{Header: c.Header, Field: c.Field, Type: string(c.Type), Note: presentNote(ctx, c.Note)}
}
