package db

import (
	"context"
	"database/sql"
	"sync"
	"time"
)

// A read that runs hotUses times within hotWindow stays prepared, since parsing it takes longer than running it. Those
// are the polls, and the reads of the busiest routes. Each costs memory on every reading connection, so there are at most
// maxHotStatements.
const (
	hotUses          = 10
	hotWindow        = 6 * time.Second
	maxHotStatements = 64
)

// hotStatements keeps the most frequent reads prepared.
type hotStatements struct {
	mutex    sync.Mutex
	prepared map[string]*sql.Stmt
	uses     map[string]int
	since    time.Time
}

// find returns a query's prepared statement, or nil if it has none.
func (h *hotStatements) find(ctx context.Context, pool *sql.DB, query string) *sql.Stmt {
	statement, prepare := h.count(query) //nolint:sqlclosecheck // Kept for the next call.
	if !prepare {
		return statement
	}
	statement, _ = pool.PrepareContext(ctx, query) //nolint:sqlclosecheck // It ends with the pool. The query itself reports any error.
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.prepared[query] = statement
	return statement
}

// startOver makes room for the reads that are frequent now. It closes the others later, since callers may just have
// found them.
func (h *hotStatements) startOver() {
	old := h.prepared
	h.prepared = map[string]*sql.Stmt{}
	clear(h.uses)
	time.AfterFunc(hotWindow, func() {
		for _, statement := range old {
			if statement != nil {
				_ = statement.Close()
			}
		}
	})
}

// count notes a use of a query, and reports whether the caller is to prepare it.
func (h *hotStatements) count(query string) (statement *sql.Stmt, prepare bool) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	statement, known := h.prepared[query]
	if known {
		return statement, false
	}
	if time.Since(h.since) > hotWindow {
		h.uses = map[string]int{}
		h.since = time.Now()
	}
	h.uses[query]++
	if h.uses[query] < hotUses {
		return nil, false
	}
	if len(h.prepared) >= maxHotStatements {
		h.startOver()
	}
	h.prepared[query] = nil
	return nil, true
}
