package imports

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// run is one attempt at one job. It is an importing.Task. A preview uses a run that has no claim.
type run struct {
	*Imports
	claim *importing.Claim
	// job is as it was at the claim, and progress is as it was last committed.
	job      Job
	progress store.ImportProgress

	region     roster.Region
	zone       *time.Location
	columns    columns
	attributes []directory.Attribute
	inherited  inherited
	// keptRows parses the rows for the option keep_rows, with the types that the file alone shows.
	keptRows *run
	// rows sorts the rows that have a phone by that phone.
	rows    *importing.Sorter
	rejects *importing.Rejects
	// rejectedWithoutPhone counts the rows that were rejected before their phone was known.
	rejectedWithoutPhone int
	// deliveryUnreachable is set once a batch's consents could not be sent to the delivery service.
	deliveryUnreachable bool
}

func (s *Imports) newRun(claim *importing.Claim, job Job) importing.Task {
	return &run{Imports: s, claim: claim, job: job, progress: job.Progress}
}

func (r *run) Run(ctx context.Context) error {
	r.rows = importing.NewSorter()
	defer r.rows.Close()
	r.rejects = importing.NewRejects()
	defer r.rejects.Close()
	for _, step := range []struct {
		name string
		run  func(context.Context) error
	}{
		{"load the merchant", r.loadMerchant},
		{"read the file", r.read},
		{"store the rows", r.storeRows},
		{"untag absent customers", r.untagAbsent},
		{"keep the rows", r.keepRows},
	} {
		if err := step.run(ctx); err != nil {
			return fmt.Errorf("%s: %w", step.name, err)
		}
	}
	return r.claim.SaveRejects(ctx, r.rejects, r.progress.Rejected)
}

func (r *run) Stored() int64 {
	p := r.job.Progress
	return int64(p.Created + p.Updated + p.Duplicates + p.Rejected + p.Untagged)
}

func (r *run) Complete(ctx context.Context, tx *db.Tx) error {
	if r.job.Options.DryRun {
		return nil
	}
	r.OnStored(r.job.Merchant)
	return r.saveHistory(ctx, tx)
}

func (r *run) loadMerchant(ctx context.Context) error {
	merchant, err := store.GetMerchant(ctx, r.db, r.job.Merchant)
	if err != nil {
		return err
	}
	r.region = roster.Region(merchant.Region)
	r.job.Options.FileEncoding = cmp.Or(r.job.Options.FileEncoding, merchant.Encoding())
	if r.job.Layout != nil { // The job is resumed, and may have been begun by a release with other defaults.
		r.job.Options.Encoding = r.job.Layout.Encoding
		r.job.Options.HiddenRows = cmp.Or(r.job.Options.HiddenRows, string(sheet.IncludeHidden))
	}
	r.zone, err = time.LoadLocation(merchant.Timezone)
	return err
}

// read reads the whole file, sorts its rows and decides how each column is parsed.
func (r *run) read(ctx context.Context) error {
	file, err := r.claim.OpenUpload(ctx)
	if err != nil {
		return err
	}
	defer file.Close()
	table, err := r.open(ctx, file)
	if err != nil {
		return err
	}
	defer table.Close()
	a, err := r.beginAnalysis(ctx, table)
	if err != nil {
		return err
	}
	if err := r.sortRows(a); err != nil {
		return err
	}
	return r.plan(ctx, a)
}

func (r *run) open(ctx context.Context, file io.ReaderAt) (*sheet.Table, error) {
	reading := r.job.Options.ImportReading
	named := slices.AppendSeq(slices.Clone(reading.Ignore), maps.Values(reading.Map))
	for _, pair := range r.job.Options.Pairs {
		named = append(named, possibleHeaders(pair)...)
	}
	return sheet.Open(importing.Interruptible(ctx, file), r.job.Size, sheet.Options{
		Encoding: reading.Encoding, Legacy: r.job.Options.FileEncoding, Sheet: reading.Sheet, Hidden: sheet.HiddenRows(r.job.Options.HiddenRows),
		DateOrder: sheet.DateOrder(reading.DateOrder), DecimalMark: sheet.DecimalMark(reading.DecimalMark),
	}, sheet.Landmarks{
		IsGroup:  roster.IsGroup,
		IsHeader: func(cell string) bool { return cell != "" && (isUsualHeader(cell) || indexOfName(named, cell) >= 0) },
		IsKey:    r.region.IsPhone,
	})
}

// sortRows adds each row to r.rows, or to the rejects if it has no readable phone.
func (r *run) sortRows(a *analysis) error {
	var packed []byte
	return importing.EachRow(a.table, func(row sheet.Row) error {
		number, fault, ambiguity := a.readPhone(row)
		if ambiguity != nil {
			return ambiguity
		}
		r.claim.RowsRead.Add(1)
		if fault != nil {
			r.rejectedWithoutPhone++
			return r.rejects.Add(row, fault)
		}
		a.add(row)
		packed = record{Row: row, phone: number}.appendTo(packed[:0])
		return r.rows.Add(string(number), packed)
	})
}
