package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// chunkBytes bounds a chunk. A few thousand ordinary customers fit, but as many of the widest take a hundred times as
// much.
const chunkBytes = 1 << 20

// ChunkFunc receives the customers of consecutive numbers, starting at the index first. A number that belongs to no
// customer has the zero Customer.
type ChunkFunc func(first int, chunk []Customer) error

// CustomersInChunks reads the complete customers of sorted numbers, in chunks of about chunkBytes. No query is open
// while use runs.
func CustomersInChunks(ctx context.Context, q db.Querier, merchant ident.Merchant, numbers []phone.Number, use ChunkFunc) error {
	return inChunks(ctx, q, "customers", merchant, numbers, use)
}

// ArchivedInChunks is CustomersInChunks for the archive.
func ArchivedInChunks(ctx context.Context, q db.Querier, merchant ident.Merchant, numbers []phone.Number, use ChunkFunc) error {
	return inChunks(ctx, q, "archived_customers", merchant, numbers, use)
}

func inChunks(ctx context.Context, q db.Querier, table string, merchant ident.Merchant, numbers []phone.Number, use ChunkFunc) error {
	for first, size := 0, len(numbers); first < len(numbers); {
		chunk, bytes := make([]Customer, min(size, len(numbers)-first)), 0
		err := byPhone(ctx, q, table, merchant, numbers[first:][:len(chunk)], AllParts, func(i int, c *Customer) {
			if i >= len(chunk) {
				return
			}
			chunk[i] = *c
			bytes += len(c.Name) + len(c.Attributes) + len(c.Tags)
			if bytes > chunkBytes {
				chunk = chunk[:i+1]
			}
		})
		if err != nil {
			return err
		}
		if err := use(first, chunk); err != nil {
			return err
		}
		first += len(chunk)
		// Rows past the end of a full chunk have to be read again, so the next query asks for no more than will fit.
		size = len(chunk)
		if bytes < chunkBytes/2 {
			size *= 2
		}
	}
	return nil
}
