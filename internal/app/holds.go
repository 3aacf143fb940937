package app

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/disk"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/infra/rpc"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/batch"
	"github.com/hongyan-sms/hongyan/internal/service/ops/hold"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/chase"
)

const ledgerBeatEvery, lastBeatTimeout = 10 * time.Second, 5 * time.Second

func (n *Node) holds() *hold.Service {
	return &hold.Service{
		Log: n.Log,
		Ledger: rpc.Link(n.mesh, "delivery", "Holds", func() hold.Ledger {
			b := n.Delivery.Batches
			return hold.Ledger{
				OldCopy: b.OldCopyHold, Work: b.HeldWork, DoubtHeld: b.DoubtHeld, ReleaseOldCopy: b.ReleaseOldCopy,
				Release: func(ctx context.Context) error { return b.Release(ctx, batch.AllMerchants) },
				Holds: func(ctx context.Context) ([]hold.Hold, error) {
					holds, err := b.Holds(ctx)
					return xslices.Map(holds, func(h batch.Hold) hold.Hold {
						return hold.Hold{Cause: string(h.Cause), Merchant: h.Merchant, Since: h.Since}
					}), err
				},
			}
		}),
		Campaigns: rpc.Link(n.mesh, "campaign", "Holds", func() hold.Campaigns {
			return hold.Campaigns{Work: n.Campaign.HeldWork, Doubt: n.Campaign.Restored}
		}),
		Jobs: rpc.Link(n.mesh, "schedule", "Holds", func() hold.Jobs {
			return hold.Jobs{
				HeldSince: n.Schedule.HeldSince, Release: n.Schedule.Release,
				SkipMissed: func(ctx context.Context, before ident.ID) error {
					return n.Schedule.SkipMissed(ctx, before, campaign.RepeatKind)
				},
				Work: func(ctx context.Context, before ident.ID) ([]messaging.HeldWork, error) {
					return n.Schedule.HeldWork(ctx, before, campaign.RepeatKind, chase.ScanJob)
				},
			}
		}),
		Keys: rpc.Link(n.mesh, "customer", "Holds", n.heldKeys),
		Digests: linkOne(n, "receivable", "Holds", func(ctx context.Context) ([]messaging.HeldWork, error) {
			return n.Receivable.Chasing.HeldWork(ctx)
		}),
		MerchantName: func(ctx context.Context, id ident.Merchant) (string, error) {
			found, err := n.calls.customer.API.Merchant(ctx, id)
			return found.Name, err
		},
	}
}

func (n *Node) heldKeys() hold.Keys {
	const ofAll = 0
	merchants := n.Customer.Merchants
	return hold.Keys{
		Waiting: func(ctx context.Context) ([]hold.WaitingKey, error) {
			held, err := merchants.HeldKeys(ctx, ofAll)
			return xslices.Map(held, func(b merchant.Bearer) hold.WaitingKey {
				return hold.WaitingKey{
					ID: b.Key.ID, Name: b.Key.Name, Hint: b.Key.Hint, MakerName: b.Key.MakerName, Merchant: b.Merchant.ID, MerchantName: b.Merchant.Name,
				}
			}), err
		},
		Revoke: func(ctx context.Context, key hold.WaitingKey) error {
			_, err := merchants.RevokeKey(ctx, key.Merchant, key.ID)
			return err
		},
		Release: func(ctx context.Context) error {
			_, err := merchants.ReleaseKeys(ctx, ofAll)
			return err
		},
	}
}

// checkLedger holds the unfinished work of what may be an old copy. It must come before anything is sent or scheduled.
func (n *Node) checkLedger(ctx context.Context) error { return n.checkWith(ctx, batch.Check{}) }

// DetectOldCopy has a command know what the next start would find.
func (n *Node) DetectOldCopy(ctx context.Context) error {
	return n.checkWith(ctx, batch.Check{Passing: true})
}

func (n *Node) checkWith(ctx context.Context, check batch.Check) error {
	if n.Delivery == nil {
		return nil
	}
	if source := n.config.Source("delivery"); source.URL == "" {
		check.Folder = source.Dir
	}
	if n.Schedule != nil { // One on another node may have beaten since the upgrade.
		check.Traces = func(ctx context.Context) (messaging.Traces, error) {
			traces, err := n.Schedule.Traces(ctx, campaign.SendKind, campaign.RepeatKind)
			if check.Folder != "" {
				traces.BornAt = disk.BornAt(n.config.Location("delivery").String())
			}
			return traces, err
		}
	}
	return n.Delivery.Batches.CheckData(ctx, check)
}

// watchLedger keeps up the ledger's heartbeat until ctx ends.
func (n *Node) watchLedger(ctx context.Context) {
	if n.Delivery == nil {
		return
	}
	loop.Run(ctx, n.Log, "ledger heartbeat", ledgerBeatEvery, nil, func(ctx context.Context) (bool, error) {
		if err := n.Delivery.Batches.Beat(ctx); err != nil {
			return false, err
		}
		if err := n.Holds.LiftIfIdle(ctx); problem.OutageIn(err) == nil { // A missing service has an alert of its own.
			return false, err
		}
		return false, nil
	})
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastBeatTimeout)
	defer cancel()
	if err := n.checkLedger(last); err != nil {
		n.Log.WarnContext(last, "the ledger's last heartbeat was not recorded", "error", err)
	}
}
