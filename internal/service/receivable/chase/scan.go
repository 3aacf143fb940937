package chase

import (
	"context"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

var errNoScan = problem.Define(problem.NotFound, "scan_not_found", "there is no such scan", "扫描记录不存在")

// Scan is one pass over the books for overdue receivables.
type Scan struct {
	ID           ident.ID  `json:"id"`
	BusinessDate string    `json:"business_date" format:"date"`
	Cause        string    `json:"cause" enum:"hand,schedule,change"`
	State        string    `json:"state" enum:"running,done"`
	DigestCount  int64     `json:"digest_count" doc:"The digests that it made. What an earlier scan of that date listed is not listed again."`
	ItemCount    int64     `json:"item_count"`
	CreatedAt    time.Time `json:"created_at"`
}

func presentScan(s store.Scan) Scan {
	shown := Scan{ID: s.ID, BusinessDate: s.Date.String(), Cause: s.Cause, State: "running", DigestCount: s.Digests, ItemCount: s.Items, CreatedAt: s.CreatedAt}
	if s.DueAt.IsZero() {
		shown.State = "done"
	}
	return shown
}

// Scans lists a merchant's scans, newest first.
func (s *Service) Scans(ctx context.Context, merchant ident.Merchant, request page.Request) (page.Of[Scan], error) {
	scans, err := page.Read(request, ident.ID(math.MaxInt64), func(s store.Scan) ident.ID { return s.ID },
		func(before ident.ID, limit int) ([]store.Scan, error) {
			return store.ScansBefore(ctx, s.deps.DB, merchant, before, limit)
		})
	return page.Map(scans, presentScan), err
}

// GetScan returns one scan.
func (s *Service) GetScan(ctx context.Context, merchant ident.Merchant, id ident.ID) (Scan, error) {
	scan, err := store.GetScan(ctx, s.deps.DB, merchant, id)
	return presentScan(scan), db.OrElse(err, errNoScan.New())
}

// StartScan scans by hand, for a past date or for today. With wait it returns once the digests are in the ledger.
func (s *Service) StartScan(ctx context.Context, merchant store.Merchant, businessDate string, wait bool) (Scan, error) {
	now := s.deps.Clock()
	date, err := date.ParseUpTo(businessDate, merchant.Today(now))
	if err != nil {
		return Scan{}, problem.In("business_date", err)
	}
	scan := store.Scan{Merchant: merchant.ID, ID: ident.New(), Date: date, Cause: "hand", CreatedAt: now, DueAt: now}
	if !wait {
		defer s.scans.Notify()
		return presentScan(scan), s.deps.DB.Write(ctx, func(tx *db.Tx) error { return store.AddScan(ctx, tx, scan) })
	}
	if err := s.scanNow(ctx, scan); err != nil {
		return Scan{}, err
	}
	if err := s.push(ctx, merchant.ID); err != nil {
		return Scan{}, err
	}
	return s.GetScan(ctx, merchant.ID, scan.ID)
}

// ScanOnSchedule runs a ScanJob. It always scans for today, however late it fires, so missed firings send no extra
// digests. It waits for a running import.
func (s *Service) ScanOnSchedule(ctx context.Context, firing job.Firing) (job.Step, error) {
	if importing, err := store.Importing(ctx, s.deps.DB, firing.Merchant); importing || err != nil {
		time.Sleep(pollInterval)
		return job.Step{Cursor: "waiting for an import"}, err
	}
	merchant, err := s.deps.Merchant(ctx, firing.Merchant)
	if err != nil {
		return job.Step{}, err
	}
	now := s.deps.Clock()
	return job.Step{}, s.scanNow(ctx, store.Scan{Merchant: merchant.ID, ID: firing.Run, Date: merchant.Today(now), Cause: "schedule", CreatedAt: now, DueAt: now})
}
