package schedule

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/infra/logindex"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
)

const runsPerRead = 1000

// RunFilter narrows a job's history. A zero field matches everything.
type RunFilter struct {
	State store.RunState `query:"state" enum:"running,waiting,succeeded,failed,skipped"`
	Text  string         `query:"text" maxLength:"200" doc:"A part of the node's name, or of the error in either language. Case is ignored."`
}

func (f RunFilter) excludes(run Run) bool {
	return f.State != "" && run.State != f.State || !strings.Contains(searchText(run), strings.ToLower(f.Text))
}

// Runs returns a job's history, the latest firing first.
func (s *Service) Runs(ctx context.Context, merchant ident.Merchant, id ident.ID, filter RunFilter, request page.Request) (listed page.Of[Run], err error) {
	err = s.deps.DB.Snapshot(ctx, func(q db.Querier) error {
		j, err := store.GetJob(ctx, q, merchant, id)
		if err != nil {
			return db.OrElse(err, errNotFound.New())
		}
		firedAt := func(run Run) int64 { return db.Millis(run.FireAt) }
		listed, err = page.Read(request, math.MaxInt64, firedAt, func(before int64, limit int) (kept []Run, _ error) {
			for size := limit; ; size = runsPerRead {
				found, err := s.candidates(ctx, q, j, filter, before, size)
				if err != nil || len(found) == 0 {
					return kept, err
				}
				before = firedAt(found[len(found)-1])
				kept = append(kept, slices.DeleteFunc(found, filter.excludes)...)
				if len(kept) >= limit || len(found) < size {
					return kept, nil
				}
			}
		})
		return err
	})
	return listed, err
}

// candidates returns the next runs that may match: those that the search index finds, or all of the job's runs if the
// index cannot answer.
func (s *Service) candidates(ctx context.Context, q db.Querier, j store.Job, filter RunFilter, before int64, limit int) ([]Run, error) {
	if filter != (RunFilter{}) {
		if found, answered, err := s.searchIndex(ctx, q, j, filter, before, limit); err != nil || answered {
			return found, err
		}
	}
	return store.ListRuns(ctx, q, j, before, limit)
}

func (s *Service) searchIndex(ctx context.Context, q db.Querier, j store.Job, filter RunFilter, before int64, limit int) (found []Run, answered bool, err error) {
	view, err := s.deps.Index.View(ctx, q, j.ID)
	if view == nil || len(view.Behind) > 0 {
		return nil, false, err
	}
	first, err := store.FirstFiring(ctx, q, j)
	if err != nil || time.Since(time.UnixMilli(first)) > indexRetention {
		return nil, false, err
	}
	var query logindex.Query
	query.Is("job", j.ID.String())
	query.Is("state", string(filter.State))
	query.MayHold("words", strings.ToLower(filter.Text))
	query.AtLeast("fire_at", first) // Earlier runs have been pruned.
	ids, answered := view.Search(ctx, query, []int64{before}, limit)
	if !answered {
		return nil, false, nil
	}
	found, err = store.RunsOf(ctx, q, j, xslices.Map(ids, ident.Parse))
	return found, len(found) == len(ids), err
}

func searchText(run Run) string {
	words := []string{run.Node}
	if p := run.Problem; p != nil {
		words = append(words, p.Code, p.Field, p.English, p.Chinese)
	}
	return strings.ToLower(logindex.TextOf(words...))
}

// indexRetention is a little longer than runs are kept. The history of a job that has an older run is read from the database.
const indexRetention = 35 * 24 * time.Hour

// History describes the runs to the search index.
func History() indexer.Source {
	return indexer.Source{
		Service: Schema.Service, Name: "runs",
		Layout: logindex.Layout{
			Fields: map[string]logindex.Kind{"job": logindex.Word, "state": logindex.Word, "fire_at": logindex.Number, "words": logindex.Text},
			SortBy: []string{"fire_at"}, Directions: []string{"desc"},
		},
		Month: func(key indexer.Key) time.Time { return time.UnixMilli(key.Block * store.DayMillis) },
		Read: func(ctx context.Context, q db.Querier, r indexer.Range) ([]logindex.Document, error) {
			runs, err := store.RunsBetween(ctx, q, r.Group, r.First, r.Last)
			return xslices.Map(runs, func(run Run) logindex.Document {
				return logindex.Document{
					ID: run.ID.String(), Fields: logindex.Object{"job": run.Job, "state": run.State, "fire_at": db.Millis(run.FireAt), "words": searchText(run)},
				}
			}), err
		},
		Walk: func(ctx context.Context, q db.Querier, after ident.ID) ([]indexer.Range, ident.ID, error) {
			jobs, err := store.JobIDs(ctx, q, after, jobsPerCommit)
			if err != nil || len(jobs) == 0 {
				return nil, 0, err
			}
			ranges, err := store.RunRanges(ctx, q, jobs, time.Now().Add(-indexRetention))
			return ranges, jobs[len(jobs)-1], err
		},
	}
}
