package route

import (
	"context"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Options is what a batch's routes are picked from: its merchant's channels, and its template version's bindings.
type Options struct {
	Channels []store.Channel
	Bindings []store.Binding
}

// ReadOptions returns one batch's options.
func ReadOptions(ctx context.Context, q db.Querier, batch *store.Batch) (Options, error) {
	reader := NewReader()
	for _, read := range reader.Reads(ctx, q, batch.Merchant, batch.Version.ID) {
		if err := read(); err != nil {
			return Options{}, err
		}
	}
	return reader.Options(batch), nil
}

// Reader reads the options of a transaction's batches in one round trip, and nothing twice.
type Reader struct {
	channels map[ident.Merchant][]store.Channel
	bindings map[ident.ID][]store.Binding
}

// NewReader returns a Reader that has read nothing.
func NewReader() *Reader {
	return &Reader{channels: map[ident.Merchant][]store.Channel{}, bindings: map[ident.ID][]store.Binding{}}
}

// Reads returns the functions for db.Tx.Together that one more batch needs. A batch of notifications has the version 0.
func (r *Reader) Reads(ctx context.Context, q db.Querier, merchant ident.Merchant, version ident.ID) (reads []func() error) {
	if _, asked := r.channels[merchant]; !asked {
		r.channels[merchant] = nil
		reads = append(reads, func() error {
			channels, err := store.Channels(ctx, q, merchant)
			if err != nil {
				return fmt.Errorf("read channels: %w", err)
			}
			r.channels[merchant] = channels
			return nil
		})
	}
	if _, asked := r.bindings[version]; !asked && version != 0 {
		r.bindings[version] = nil
		reads = append(reads, func() error {
			bindings, err := store.Bindings(ctx, q, merchant, version)
			if err != nil {
				return fmt.Errorf("read bindings: %w", err)
			}
			r.bindings[version] = bindings
			return nil
		})
	}
	return reads
}

// Options returns the options of a batch whose Reads have run.
func (r *Reader) Options(batch *store.Batch) Options {
	return Options{Channels: r.channels[batch.Merchant], Bindings: r.bindings[batch.Version.ID]}
}
