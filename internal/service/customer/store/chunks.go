package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// A few thousand ordinary customers take less than this, and as many of the widest a hundred times as much.
const chunkBytes = 1 << 20

// ChunkFunc takes the customers of some consecutive numbers, from the one at an index. A stranger's is zero.
type ChunkFunc func(first int, chunk []Customer) error

// CustomersInChunks reads the whole customers of ascending numbers, as many at a time as fit in a little memory. No query
// is open while use runs.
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
			if bytes += len(c.Name) + len(c.Attributes) + len(c.Tags); bytes > chunkBytes {
				chunk = chunk[:i+1]
			}
		})
		if err == nil {
			err = use(first, chunk)
		}
		if err != nil {
			return err
		}
		first += len(chunk)
		if size = len(chunk); bytes < chunkBytes/2 { // What is read past the end of a chunk is read twice, so the next asks for no more than fits.
			size *= 2
		}
	}
	return nil
}
