package registry

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/registry/store"
)

// Schema is the registry's table. Nodes fill it anew within a second, so no backup holds it.
var Schema = store.Schema

// InDatabase keeps the reports in a database opened with Schema. Only the database's clock decides which nodes are
// silent.
func InDatabase(database *db.DB) Registry { return inDatabase{database} }

type inDatabase struct{ db *db.DB }

func (r inDatabase) Beat(ctx context.Context, node Node) error {
	report, err := json.Marshal(node)
	if err != nil {
		return err
	}
	return store.Put(ctx, r.db, node.Address, report)
}

func (r inDatabase) Leave(ctx context.Context, node Node) error {
	return store.Delete(ctx, r.db, node.Address)
}

func (r inDatabase) List(ctx context.Context) ([]Node, error) {
	now, err := r.db.Now(ctx) // The time is read first, so that a slow read makes no node look silent.
	if err != nil {
		return nil, err
	}
	beats, err := store.Beats(ctx, r.db)
	if err != nil {
		return nil, err
	}
	var nodes []Node
	for _, beat := range beats {
		quiet := now.Sub(beat.At)
		if quiet > ForgetAfter {
			if err := store.Forget(ctx, r.db, beat); err != nil {
				return nil, err
			}
			continue
		}
		node := Node{Silent: quiet > SilentAfter}
		if err := json.Unmarshal(beat.Report, &node); err != nil {
			return nil, fmt.Errorf("read the report of %s: %w", beat.Address, err)
		}
		nodes = append(nodes, node)
	}
	return nodes, nil
}

// CountLive returns how many nodes are not silent. Unlike List it changes nothing.
func CountLive(ctx context.Context, database *db.DB) (nodes int, err error) {
	now, err := database.Now(ctx)
	if err != nil {
		return 0, err
	}
	beats, err := store.Beats(ctx, database)
	for _, beat := range beats {
		if now.Sub(beat.At) <= SilentAfter {
			nodes++
		}
	}
	return nodes, err
}
