package app

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/infra/logindex"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
	"github.com/hongyan-sms/hongyan/internal/service/schedule"
)

const saveLogsKind, longestSave = "logs.save", 6 * time.Hour

var ErrSearchWithoutQueue = errors.New("--search with --roles needs --amqp, through which the events that fail reach the ops service")

func (n *Node) searchedLogs() []indexer.Source {
	return slices.DeleteFunc([]indexer.Source{message.Log(), schedule.History()}, func(log indexer.Source) bool { return !n.config.Hosts(log.Service) })
}

// openSearch gives each service that has a log its mirror. Without --search there are none.
func (n *Node) openSearch(ctx context.Context) error {
	if n.config.Search == "" {
		return nil
	}
	if n.config.AMQP == "" && !n.config.HostsAll() {
		return ErrSearchWithoutQueue
	}
	index, err := openBackend(ctx, n, "search", func() (*logindex.Client, error) { return logindex.Open(n.config.Search, n.Log) })
	n.indexers = map[string]*indexer.Indexer{}
	for _, log := range n.searchedLogs() {
		n.indexers[log.Service] = indexer.New(log, n.databases[log.Service], index, n.Queue, n.Log)
	}
	return err
}

// runSearch keeps the indices up to date until ctx ends.
func (n *Node) runSearch(ctx context.Context) {
	var background sync.WaitGroup
	for _, m := range n.indexers {
		background.Go(func() { m.Run(ctx) })
	}
	background.Wait()
}

// MarkSearchStale is for when the databases are about to differ from the indices with no mark to show it.
func (n *Node) MarkSearchStale(ctx context.Context) (err error) {
	for _, log := range n.searchedLogs() {
		err = errors.Join(err, indexer.Distrust(ctx, n.databases[log.Service], log.Service))
	}
	return err
}

// Reindex builds the search indices anew, and returns once they are whole.
func (n *Node) Reindex(ctx context.Context) error {
	if n.indexers == nil {
		return errors.New("there is no index to rebuild without --search")
	}
	for _, m := range n.indexers {
		if err := m.Rebuild(ctx); err != nil {
			return err
		}
	}
	return nil
}

// The kind is there without --search too, since what was saved must still follow erasures.
func (n *Node) searchJobs() []job.Kind {
	return []job.Kind{{
		Name: saveLogsKind, TitleEnglish: "Save old logs and drop their indices", TitleChinese: "保存旧日志并删除其索引",
		Platform: true, PageLimit: longestSave, Run: n.saveLogs,
	}}
}

func (n *Node) standingSearchJobs() []job.Spec {
	if n.indexers == nil {
		return nil
	}
	return []job.Spec{{Ref: job.Ref{Kind: saveLogsKind}, Timing: job.Timing{Cron: "45 * * * *"}}}
}

func (n *Node) saveLogs(ctx context.Context, _ job.Firing) (job.Step, error) {
	more, err := n.Delivery.Messages.EraseSaved(ctx, n.files)
	if err == nil && !more {
		more, err = n.Delivery.Messages.SaveNext(ctx, n.files)
	}
	if err != nil || more {
		return job.Step{Cursor: goOn}, err
	}
	return job.Step{}, n.calls.schedule.DropOldMonths(ctx)
}
