package importapi

import (
	"context"
	"io"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// importer gives the routes the jobs of one kind, in the API's own types.
type importer interface {
	rejectsReader
	start(ctx context.Context, c rest.Caller, in *importInput, content io.Reader) (Import, error)
	get(ctx context.Context, merchant ident.Merchant, id ident.ID) (Import, error)
	list(ctx context.Context, merchant ident.Merchant, request page.Request) (page.Of[Import], error)
	cancel(ctx context.Context, merchant ident.Merchant, id ident.ID) (Import, error)
}

type rejectsReader interface {
	Rejects(ctx context.Context, merchant ident.Merchant, id ident.ID, language problem.Language) (func(io.Writer) error, error)
	RejectedRows(ctx context.Context, merchant ident.Merchant, id ident.ID, request page.Request) (page.Of[sheet.RejectedRow], error)
}

// jobs is what a service's pipeline offers for each of its kinds. J is the kind's job type.
type jobs[J any] interface {
	rejectsReader
	Get(ctx context.Context, merchant ident.Merchant, id ident.ID) (J, error)
	List(ctx context.Context, merchant ident.Merchant, request page.Request) (page.Of[J], error)
	Await(ctx context.Context, merchant ident.Merchant, id ident.ID) (J, error)
	Cancel(ctx context.Context, merchant ident.Merchant, id ident.ID) (J, error)
}

// typedImporter is the importer for any job type. A kind supplies the conversions of a request and of a job.
type typedImporter[J any] struct {
	jobs[J]
	enqueue func(ctx context.Context, c rest.Caller, in *importInput, content io.Reader) (J, error)
	present func(ctx context.Context, job J) Import
}

// start enqueues an import. With wait=true it waits for the end, and returns the import's failure as its error.
func (i typedImporter[J]) start(ctx context.Context, c rest.Caller, in *importInput, content io.Reader) (Import, error) {
	job, err := i.enqueue(ctx, c, in, content)
	if err != nil {
		return Import{}, err
	}
	shown := i.present(ctx, job)
	if !in.Wait {
		return shown, nil
	}
	job, err = i.Await(ctx, c.Merchant.ID, shown.ID)
	shown = i.present(ctx, job)
	if shown.failure != nil {
		return shown, shown.failure
	}
	return shown, err
}

func (i typedImporter[J]) get(ctx context.Context, merchant ident.Merchant, id ident.ID) (Import, error) {
	job, err := i.Get(ctx, merchant, id)
	return i.present(ctx, job), err
}

func (i typedImporter[J]) list(ctx context.Context, merchant ident.Merchant, request page.Request) (page.Of[Import], error) {
	found, err := i.List(ctx, merchant, request)
	return page.Map(found, func(job J) Import { return i.present(ctx, job) }), err
}

func (i typedImporter[J]) cancel(ctx context.Context, merchant ident.Merchant, id ident.ID) (Import, error) {
	job, err := i.Cancel(ctx, merchant, id)
	return i.present(ctx, job), err
}
