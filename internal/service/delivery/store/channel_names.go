package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// ChannelNames returns the names of some channels, deleted or not. The IDs must come from the reader's own totals or
// entries, since it does not check whose channels they are.
func ChannelNames(ctx context.Context, q db.Querier, ids []ident.ID) (map[ident.ID]string, error) {
	found, err := allIn(ctx, q, func(c *Channel) []any { return []any{&c.ID, &c.Name} }, "SELECT id, name FROM channels WHERE id IN ", ids)
	names := make(map[ident.ID]string, len(found))
	for _, c := range found {
		names[c.ID] = c.Name
	}
	return names, err
}
