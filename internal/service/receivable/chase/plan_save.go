package chase

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// Small digests share a commit, up to about this many items.
const itemsPerCommit = 2000

// save stores a plan's digests, and then its escalation steps. In that order, a crash makes somebody be notified twice
// rather than not at all.
func (p *plan) save(ctx context.Context, held lease.Lease, now time.Time) error {
	for drafts := p.drafts; len(drafts) > 0; {
		size := 0
		for items := 0; size < len(drafts) && items < itemsPerCommit; size++ {
			items += len(drafts[size].items) + 1
		}
		if err := p.db.Write(ctx, func(tx *db.Tx) error { return p.saveDrafts(ctx, tx, held, drafts[:size], now) }); err != nil {
			return err
		}
		drafts = drafts[size:]
	}
	for climbs := range slices.Chunk(p.steps, itemsPerCommit) {
		if err := p.db.Write(ctx, func(tx *db.Tx) error {
			for _, c := range climbs {
				if err := store.Escalate(ctx, tx, p.ID, c.receivable, c.from, c.to); err != nil {
					return fmt.Errorf("escalate receivable: %w", err)
				}
			}
			return held.Check(ctx, tx)
		}); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) saveDrafts(ctx context.Context, tx *db.Tx, held lease.Lease, drafts []draft, now time.Time) error {
	if err := store.LockChasing(ctx, tx, p.ID); err != nil {
		return fmt.Errorf("lock policy: %w", err)
	}
	var digests, items int
	var firsts []ident.ID
	for _, d := range drafts {
		digest := p.digestOf(d)
		fresh, isNew, err := newItems(ctx, tx, digest, d.items)
		if err != nil {
			return fmt.Errorf("find listed items: %w", err)
		}
		if !isNew {
			continue
		}
		digest.ID = ident.New()
		digest.CreatedAt = now
		digest.Items = int64(len(fresh))
		digest.TraceID = trace.ID(ctx)
		if err := store.AddDigest(ctx, tx, digest, p.grade(fresh)); err != nil {
			return fmt.Errorf("add digest: %w", err)
		}
		digests++
		items += len(fresh)
		for _, it := range fresh {
			if it.firstOverdue {
				firsts = append(firsts, it.id)
			}
		}
	}
	if err := store.StartChases(ctx, tx, p.ID, firsts, p.day, p.today); err != nil {
		return fmt.Errorf("start escalation: %w", err)
	}
	return store.CountInScan(ctx, tx, held, digests, items)
}

// newItems returns the items that no digest has listed for the same person on the same date, and whether a digest is
// needed.
func newItems(ctx context.Context, tx *db.Tx, digest store.Digest, items []item) (fresh []item, isNew bool, err error) {
	if digest.Type == staleData {
		listed, err := store.HasDigest(ctx, tx, digest)
		return nil, !listed, err
	}
	listed, err := store.ListedReceivables(ctx, tx, digest, items[0].id, items[len(items)-1].id)
	fresh = slices.DeleteFunc(slices.Clone(items), func(it item) bool {
		_, found := slices.BinarySearch(listed, it.id)
		return found
	})
	return fresh, len(fresh) > 0, err
}
