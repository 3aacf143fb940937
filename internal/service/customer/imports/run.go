package imports

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// run is one worker's go at one job.
type run struct {
	*Imports
	claim store.ImportClaim
	// job is as it stood when it was claimed, and progress as it was last committed.
	job      Job
	progress store.ImportProgress
	rowsRead atomic.Int64

	region     roster.Region
	zone       *time.Location
	columns    columns
	attributes []directory.Attribute
	inherited  inherited
	// keptRows reads the rows by the types that the file alone shows, if they are to be kept.
	keptRows *run
	// rows holds the rows that have a phone, by phone, and rejects the rejected rows, by line.
	rows    *importing.Sorter
	rejects importing.Rejects
	// rejectedWithoutPhone counts the rows that were rejected before their phone was known.
	rejectedWithoutPhone int
	// deliveryUnreachable is set once the delivery service could not be told of a batch.
	deliveryUnreachable bool
}

func (r *run) Perform(ctx context.Context) error {
	r.progress, r.rows, r.rejects = r.job.Progress, importing.NewSorter(), importing.NewRejects()
	defer r.rows.Close()
	defer r.rejects.Close()
	for _, step := range []func(context.Context) error{r.loadMerchant, r.read, r.storeRows, r.untagAbsent, r.keepRows, r.saveRejects} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) loadMerchant(ctx context.Context) error {
	merchant, err := store.GetMerchant(ctx, r.db, r.job.Merchant)
	if err != nil {
		return err
	}
	r.region = roster.Region(merchant.Region)
	r.job.Options.FileEncoding = cmp.Or(r.job.Options.FileEncoding, merchant.Encoding())
	if r.job.Layout != nil { // The release of an earlier worker may have chosen another.
		r.job.Options.Encoding = r.job.Layout.Encoding
		r.job.Options.HiddenRows = cmp.Or(r.job.Options.HiddenRows, string(sheet.IncludeHidden))
	}
	r.zone, err = time.LoadLocation(merchant.Timezone)
	return err
}

// read goes through the whole file, which sorts its rows and settles how each column is read.
func (r *run) read(ctx context.Context) error {
	file, err := r.files.Open(ctx, r.files.UploadKey(r.job.Merchant, r.job.Upload))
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

func (r *run) sortRows(a *analysis) error {
	for packed := []byte(nil); ; r.rowsRead.Add(1) {
		row, err := a.table.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch number, fault, ambiguity := a.readPhone(row); {
		case ambiguity != nil:
			err = ambiguity
		case fault != nil:
			r.rejectedWithoutPhone++
			err = r.rejects.Add(row, fault)
		default:
			a.add(row)
			packed = record{Row: row, phone: number}.appendTo(packed[:0])
			err = r.rows.Add(string(number), packed)
		}
		if err != nil {
			return err
		}
	}
}
