// Package cachetest is the suite that the cache passes with and without a shared level.
package cachetest

import (
	"context"
	"log/slog"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/cache"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/keyring"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

var (
	schema = db.Schema{Service: "test", Migrations: fstest.MapFS{"migrations/001_things.sql": {Data: []byte(`-- Readable from version 1.
CREATE TABLE things (name VARCHAR(64) PRIMARY KEY, content TEXT, version BIGINT);
CREATE TABLE test_counters (name VARCHAR(64) PRIMARY KEY, changes BIGINT);
CREATE TABLE test_keys (name VARCHAR(64) PRIMARY KEY, wrapped VARBINARY(128));
`)}}}
	changes = db.Counter{Service: "test", Name: "things"}
)

// Cluster is a database of test rows, and the nodes that read it.
type Cluster struct {
	// Lifetimes applies to the nodes that are added next. At first nothing expires.
	Lifetimes cache.Lifetimes
	// Loads counts the reads of one thing, and Scans those of all their names.
	Loads, Scans atomic.Int64

	t      *testing.T
	source db.Source
}

// NewCluster returns a cluster with no rows.
func NewCluster(t *testing.T) *Cluster {
	return &Cluster{t: t, source: dbtest.Migrated(t, schema), Lifetimes: cache.Lifetimes{Found: time.Hour, Missing: time.Hour, Counter: time.Hour}}
}

// Node has a cache and a connection of its own.
type Node struct {
	// Loaded, if set, is called between a load's query and its return.
	Loaded func()

	cluster *Cluster
	db      *db.DB
	cache   *cache.Cache
	names   *cache.Set
}

// Node adds a node, whose shared level may be nil.
func (w *Cluster) Node(shared cache.Shared) *Node {
	database, err := db.Open(w.t.Context(), w.source, schema)
	require.NoError(w.t, err)
	keys, err := keyring.Open(w.t.Context(), database, "test", make([]byte, keyring.KeySize))
	require.NoError(w.t, err)
	lifetimes := w.Lifetimes
	n := &Node{cluster: w, db: database, cache: cache.New(cache.Deps{
		Shared: shared, Keys: keys, Log: slog.New(slog.DiscardHandler), Lifetimes: func() cache.Lifetimes { return lifetimes },
	})}
	database.OnChange(n.cache.Changed)
	since := func(ctx context.Context, from, _ int64, visit func(string)) (bool, error) {
		names, err := db.All(ctx, database, db.Column[string], "SELECT name FROM things WHERE version > ?", from)
		for _, name := range names {
			visit(name)
		}
		return true, err
	}
	n.names = &cache.Set{Scope: cache.ScopeOf(database, changes), Added: since, All: func(ctx context.Context, visit func(string)) error {
		w.Scans.Add(1)
		_, err := since(ctx, 0, 0, visit)
		return err
	}}
	w.t.Cleanup(func() {
		n.cache.Close()
		require.NoError(w.t, database.Close())
	})
	return n
}

// Put gives some things a content, in one commit.
func (n *Node) Put(content string, names ...string) {
	ctx := n.cluster.t.Context()
	require.NoError(n.cluster.t, n.db.Write(ctx, func(tx *db.Tx) error {
		require.NoError(n.cluster.t, changes.Raise(ctx, tx))
		version, err := changes.Read(ctx, tx)
		require.NoError(n.cluster.t, err)
		var rows []any
		for _, name := range names {
			rows = append(rows, name, content, version)
		}
		columns := []string{"name", "content", "version"}
		return tx.Insert(ctx, db.Insert{Table: "things", Columns: columns, Replace: columns[1:]}, rows...)
	}))
}

// Erase takes a thing out of the shared level.
func (n *Node) Erase(name string) error {
	return n.cache.Erase(n.cluster.t.Context(), n.names.Scope, name, n.names)
}

// Get returns a thing's content, or "" if there is no such thing. Any goroutine may call it.
func (n *Node) Get(name string) string {
	content, err := cache.Get(n.cluster.t.Context(), n.cache, cache.Query[string]{
		Scope: n.names.Scope, Key: name, Among: n.names,
		Load: func(ctx context.Context) (string, error) {
			n.cluster.Loads.Add(1)
			if n.Loaded != nil {
				defer n.Loaded()
			}
			return db.Get[string](ctx, n.db, "SELECT content FROM things WHERE name = ?", name)
		},
	})
	assert.NoError(n.cluster.t, db.OrElse(err, nil))
	return content
}

// Names returns count names with a prefix.
func Names(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i)
	}
	return names
}
