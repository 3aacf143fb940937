package chase

import (
	"context"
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

// enter stores a plan. The ladder moves last: after a crash somebody is told twice, rather than not at all.
func (p *plan) enter(ctx context.Context, held lease.Lease, now time.Time) error {
	for drafts := p.drafts; len(drafts) > 0; {
		size := 0
		for items := 0; size < len(drafts) && items < itemsPerCommit; size++ {
			items += len(drafts[size].items) + 1
		}
		if err := p.db.Write(ctx, func(tx *db.Tx) error { return p.enterDrafts(ctx, tx, held, drafts[:size], now) }); err != nil {
			return err
		}
		drafts = drafts[size:]
	}
	for climbs := range slices.Chunk(p.climbs, itemsPerCommit) {
		if err := p.db.Write(ctx, func(tx *db.Tx) error {
			for _, c := range climbs {
				if err := store.Climb(ctx, tx, p.ID, c.receivable, c.from, c.to); err != nil {
					return err
				}
			}
			return held.Check(ctx, tx)
		}); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) enterDrafts(ctx context.Context, tx *db.Tx, held lease.Lease, drafts []draft, now time.Time) error {
	if err := store.LockChasing(ctx, tx, p.ID); err != nil {
		return err
	}
	var digests, items int
	var firsts []ident.ID
	for _, d := range drafts {
		digest := p.digestOf(d)
		untold, isNews, err := untoldOf(ctx, tx, digest, d.items)
		if err != nil {
			return err
		} else if !isNews {
			continue
		}
		digest.ID, digest.CreatedAt, digest.Items, digest.TraceID = ident.New(), now, int64(len(untold)), trace.ID(ctx)
		if err := store.AddDigest(ctx, tx, digest, p.grade(untold)); err != nil {
			return err
		}
		digests, items = digests+1, items+len(untold)
		for _, it := range untold {
			if it.first {
				firsts = append(firsts, it.id)
			}
		}
	}
	if err := store.StartChases(ctx, tx, p.ID, firsts, p.day, p.today); err != nil {
		return err
	}
	return store.CountInScan(ctx, tx, held, digests, items)
}

// untoldOf leaves out what the same person has been told on the same date.
func untoldOf(ctx context.Context, tx *db.Tx, digest store.Digest, items []item) (untold []item, isNews bool, err error) {
	if digest.Type == staleData {
		told, err := store.HasDigest(ctx, tx, digest)
		return nil, !told, err
	}
	told, err := store.Told(ctx, tx, digest, items[0].id, items[len(items)-1].id)
	untold = slices.DeleteFunc(slices.Clone(items), func(it item) bool {
		_, found := slices.BinarySearch(told, it.id)
		return found
	})
	return untold, len(untold) > 0, err
}
