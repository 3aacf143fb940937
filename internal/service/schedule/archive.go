package schedule

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
)

const runsPerCommit = 1000

// archivedRun is one line of a month's archive file.
type archivedRun struct {
	ID        ident.ID         `json:"id"`
	Job       ident.ID         `json:"job_id"`
	State     store.RunState   `json:"state"`
	Node      string           `json:"node"`
	FireAt    time.Time        `json:"fire_at"`
	StartedAt time.Time        `json:"started_at"`
	EndedAt   time.Time        `json:"ended_at"`
	Error     *problem.Problem `json:"error,omitempty"`
}

// archiveRuns writes runs that are about to be pruned to the file store, if they are indexed.
func (s *Service) archiveRuns(ctx context.Context, runs []Run) error {
	if s.deps.Index == nil {
		return nil
	}
	byMonth := map[string][]archivedRun{}
	for _, r := range runs {
		month := indexer.Month(r.FireAt)
		byMonth[month] = append(byMonth[month], archivedRun{r.ID, r.Job, r.State, r.Node, r.FireAt, r.StartedAt, r.EndedAt, r.Problem})
	}
	for month, saved := range byMonth {
		if err := indexer.Save(ctx, s.deps.Files, "logs/runs/"+month+"/"+saved[0].ID.String()+indexer.Extension, saved); err != nil {
			return err
		}
	}
	return nil
}

// DropOldMonths drops the indices that no search reads any more.
func (s *Service) DropOldMonths(ctx context.Context) error {
	if s.deps.Index == nil {
		return nil
	}
	before := time.Now().Add(-indexRetention).AddDate(0, 0, -1)
	if err := s.deps.Index.ForgetBlocks(ctx, before.UnixMilli()/store.DayMillis); err != nil {
		return err
	}
	return s.deps.Index.DropMonths(ctx, before)
}

// Prune deletes some of the runs that are older than age, and reports whether there are more. A job keeps its latest run.
func (s *Service) Prune(ctx context.Context, age time.Duration) (more bool, err error) {
	now, err := s.deps.DB.Now(ctx)
	if err != nil {
		return false, err
	}
	old, err := store.OldRuns(ctx, s.deps.DB, now.Add(-age), runsPerCommit)
	if err != nil {
		return false, fmt.Errorf("list old runs: %w", err)
	}
	if err := s.archiveRuns(ctx, old); err != nil {
		return false, fmt.Errorf("archive old runs: %w", err)
	}
	return len(old) == runsPerCommit, errors.Join(store.DeleteRuns(ctx, s.deps.DB, old),
		store.DeleteOldHeartbeats(ctx, s.deps.DB, now.Add(-age-s.deps.Config.HeartbeatTimeout)))
}
