package app

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/rpc"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/batch"
	"github.com/hongyan-sms/hongyan/internal/service/ops/hold"
)

// linkHolds connects the operator's view of all holds to the services, each of which keeps its own part.
func (n *Node) linkHolds() *hold.Service {
	return &hold.Service{
		Log:    n.Log,
		Ledger: rpc.Link(n.mesh, "delivery", "Holds", n.localLedgerHolds),
		Keys:   rpc.Link(n.mesh, "customer", "Holds", n.localKeyHolds),
		Campaigns: rpc.Link(n.mesh, "campaign", "Holds", func() hold.Campaigns {
			return hold.Campaigns{Work: n.Campaign.HeldWork, FailUnfinished: n.Campaign.Restored}
		}),
		Jobs: rpc.Link(n.mesh, "schedule", "Holds", func() hold.Jobs {
			s := n.Schedule
			return hold.Jobs{HeldSince: s.HeldSince, Release: s.Release, SkipMissed: s.SkipMissed, Work: s.HeldWork}
		}),
		Digests: rpc.Link(n.mesh, "receivable", "Holds", func() func(context.Context) ([]messaging.HeldWork, error) {
			return n.Receivable.Chasing.HeldWork
		}),
		MerchantName: func(ctx context.Context, id ident.Merchant) (string, error) {
			found, err := n.calls.customer.API.Merchant(ctx, id)
			return found.Name, err
		},
	}
}

func (n *Node) localLedgerHolds() hold.Ledger {
	b := n.Delivery.Batches
	return hold.Ledger{
		OldCopy: b.OldCopyHold, Work: b.HeldWork, MarkHeldUnknown: b.MarkHeldUnknown, ReleaseOldCopy: b.ReleaseOldCopy,
		Release: func(ctx context.Context) error { return b.Release(ctx, batch.AllMerchants) },
		Holds: func(ctx context.Context) ([]hold.Hold, error) {
			holds, err := b.Holds(ctx)
			return xslices.Map(holds, func(h batch.Hold) hold.Hold {
				return hold.Hold{Cause: string(h.Cause), Merchant: h.Merchant, Since: h.Since}
			}), err
		},
	}
}

func (n *Node) localKeyHolds() hold.Keys {
	const allMerchants = 0
	merchants := n.Customer.Merchants
	return hold.Keys{
		Waiting: func(ctx context.Context) ([]hold.WaitingKey, error) {
			held, err := merchants.HeldKeys(ctx, allMerchants)
			return xslices.Map(held, func(b merchant.Bearer) hold.WaitingKey {
				return hold.WaitingKey{
					ID: b.Key.ID, Name: b.Key.Name, Hint: b.Key.Hint, MakerName: b.Key.CreatorName, Merchant: b.Merchant.ID, MerchantName: b.Merchant.Name,
				}
			}), err
		},
		Revoke: func(ctx context.Context, key hold.WaitingKey) error {
			_, err := merchants.RevokeKey(ctx, key.Merchant, key.ID)
			return err
		},
		Release: func(ctx context.Context) error {
			_, err := merchants.ReleaseKeys(ctx, allMerchants)
			return err
		},
	}
}
