package app

import (
	"context"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/infra/logindex"
)

// ErrSearchWithoutQueue refuses a node that has only some roles and a search server, but no shared queue.
var ErrSearchWithoutQueue = errors.New("--search with --roles needs --amqp, through which the events that fail reach the ops service")

// LacksSearchQueue reports whether a start would fail with ErrSearchWithoutQueue.
func (c Config) LacksSearchQueue() bool { return c.Search != "" && c.AMQP == "" && !c.HostsAll() }

// searchLogs returns the logs of the hosted services that go to the search server.
func (n *Node) searchLogs() []indexer.Source {
	var sources []indexer.Source
	for _, d := range n.hostedDefinitions() {
		if d.SearchLog != nil {
			sources = append(sources, *d.SearchLog)
		}
	}
	return sources
}

// openSearch gives an indexer to each service that has a log. Without --search there are none.
func (n *Node) openSearch(ctx context.Context) error {
	if n.config.Search == "" {
		return nil
	}
	if n.config.LacksSearchQueue() {
		return ErrSearchWithoutQueue
	}
	index, err := openBackend(ctx, n, "search", func() (*logindex.Client, error) { return logindex.Open(n.config.Search, n.Log) })
	if err != nil {
		return err
	}
	n.indexers = map[string]*indexer.Indexer{}
	for _, source := range n.searchLogs() {
		n.indexers[source.Service] = indexer.New(source, n.databases[source.Service], index, n.Queue, n.Log)
	}
	return nil
}

// MarkSearchStale records that the search indices can no longer be trusted. Call it when the databases are about to
// change in a way that the indexers will not see.
func (n *Node) MarkSearchStale(ctx context.Context) error {
	var failures error
	for _, source := range n.searchLogs() {
		failures = errors.Join(failures, indexer.Invalidate(ctx, n.databases[source.Service], source.Service))
	}
	return failures
}

// Reindex rebuilds the search indices, and returns once they are complete.
func (n *Node) Reindex(ctx context.Context) error {
	if n.indexers == nil {
		return errors.New("there is no index to rebuild without --search")
	}
	for _, indexer := range n.indexers {
		if err := indexer.Rebuild(ctx); err != nil {
			return err
		}
	}
	return nil
}
