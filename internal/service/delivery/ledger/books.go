// Package ledger is the only way to change the ledger. Whatever moves a message also moves its totals, its billing, its
// slot under the frequency cap and its batch's report, in one transaction, so no crash can set them apart.
package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/keyring"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/infra/mirror"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Reported is the event that tells a campaign that its batch has finished, or has work again.
const Reported outbox.Topic[messaging.Report] = "batch.reported.v1"

// Keeper opens the books.
type Keeper struct {
	DB     *db.DB
	Keys   *keyring.Keyring
	Outbox *outbox.Outbox
	Clock  func() time.Time
	// Work rings when a commit has given a batch work.
	Work loop.Bell
	// Index is nil unless the log is in a search index.
	Index *mirror.Mirror
	// Arrived, if there is one, is told after each commit.
	Arrived func(context.Context, Arrival)
}

// Now is the time, as exactly as it is stored.
func (k *Keeper) Now() time.Time { return k.Clock().UTC().Truncate(time.Millisecond) }

// Digest is what stands for a merchant's erased customer. It differs between merchants.
func (k *Keeper) Digest(merchant ident.Merchant, recipient string) []byte {
	return k.Keys.Digest("recipient", merchant.String()+"/"+recipient)
}

// ReplyDigest is what stands for an erased reply. It is made of what the provider gave, so it is the same for every
// merchant on the channel, and whichever numbers a masked sender fits by then.
func (k *Keeper) ReplyDigest(reply store.Reply) []byte {
	sender := cmp.Or(reply.MaskedSender, reply.Phone)
	return k.Keys.Digest("reply", fmt.Sprintf("%s %q %q %q", reply.Channel, sender, reply.Reference, reply.Text))
}

// Books is one transaction on some merchants' messages.
type Books struct {
	Tx *db.Tx
	// Now is read once the locks are held, so that a wait for them shortens no deadline.
	Now time.Time

	keeper            *Keeper
	accounts          map[ident.Merchant]*lockedAccount
	announced         map[subscriber][]messaging.Note
	batches           []*Batch
	arrivals          []Arrival
	blacklistEvents   []ident.ID
	hasWork, reported bool
}

type lockedAccount struct {
	store.Account
	asRead store.Meters
}

// Write runs work with one merchant's account locked.
func (k *Keeper) Write(ctx context.Context, merchant ident.Merchant, work func(*Books) error) error {
	return k.WriteAll(ctx, []ident.Merchant{merchant}, work)
}

// WriteBatch runs work on one batch, or returns db.ErrNoRows.
func (k *Keeper) WriteBatch(ctx context.Context, merchant ident.Merchant, id ident.ID, work func(*Batch) error) error {
	return k.Write(ctx, merchant, func(books *Books) error {
		batch, err := books.Batch(ctx, merchant, id)
		if err != nil {
			return err
		}
		return work(batch)
	})
}

// WriteAll locks accounts from the highest ID down to the platform's, so that no two writers wait for each other.
func (k *Keeper) WriteAll(ctx context.Context, merchants []ident.Merchant, work func(*Books) error) error {
	merchants = slices.Compact(slices.Sorted(slices.Values(merchants)))
	slices.Reverse(merchants)
	var books *Books
	err := k.DB.Write(ctx, func(tx *db.Tx) error {
		books = &Books{Tx: tx, keeper: k, accounts: map[ident.Merchant]*lockedAccount{}, announced: map[subscriber][]messaging.Note{}}
		for _, merchant := range merchants {
			if _, err := books.lock(ctx, merchant); err != nil {
				return err
			}
		}
		books.Now = k.Now()
		if err := work(books); err != nil {
			return err
		}
		return books.close(ctx)
	})
	if err != nil {
		return err
	}
	if books.hasWork {
		k.Work.Ring()
	}
	if books.reported {
		k.Outbox.Wake()
	}
	for _, arrival := range books.arrivals {
		k.Arrived(ctx, arrival)
	}
	return nil
}

func (b *Books) lock(ctx context.Context, merchant ident.Merchant) (taken bool, err error) {
	if b.accounts[merchant] != nil {
		return false, nil
	}
	account, err := store.LockAccount(ctx, b.Tx, merchant)
	b.accounts[merchant] = &lockedAccount{Account: account, asRead: account.Meters}
	return true, err
}

// LockPlatform keeps other nodes off the room and the pace of the platform's channels. It reports whether it has only
// now taken the lock, so that what was read of them before may be out of date.
func (b *Books) LockPlatform(ctx context.Context) (bool, error) { return b.lock(ctx, store.Platform) }

// Account returns a locked merchant's account. Changes to its Meters are stored at the commit.
func (b *Books) Account(merchant ident.Merchant) *store.Account { return &b.accounts[merchant].Account }

func (b *Books) close(ctx context.Context) error {
	for _, batch := range b.batches { // A flush may announce an opt-out.
		if err := batch.Flush(ctx); err != nil {
			return err
		}
	}
	if err := b.postAnnounced(ctx); err != nil {
		return err
	}
	for _, batch := range b.batches {
		if err := batch.close(ctx); err != nil {
			return err
		}
	}
	for _, account := range b.accounts {
		if account.Meters == account.asRead {
			continue
		}
		if err := store.SaveMeters(ctx, b.Tx, &account.Account); err != nil {
			return err
		}
	}
	return nil
}

// Batch returns a locked merchant's batch, or db.ErrNoRows. Changes to its fields are stored at the commit.
func (b *Books) Batch(ctx context.Context, merchant ident.Merchant, id ident.ID) (*Batch, error) {
	for _, batch := range b.batches {
		if batch.ID == id && batch.Merchant == merchant {
			return batch, nil
		}
	}
	stored, err := store.GetBatch(ctx, b.Tx, merchant, id)
	if err != nil {
		return nil, err
	}
	return b.open(stored), nil
}

// AddBatch stores a new, empty batch.
func (b *Books) AddBatch(ctx context.Context, fresh store.Batch) (*Batch, error) {
	fresh.CreatedAt, fresh.NextSeq = b.Now, 1
	if err := store.AddBatch(ctx, b.Tx, &fresh); err != nil {
		return nil, err
	}
	return b.open(fresh), nil
}

func (b *Books) open(stored store.Batch) *Batch {
	batch := &Batch{
		Batch: &stored, Books: b, Account: b.Account(stored.Merchant), asRead: stored,
		totals: map[store.Bucket]store.Amount{}, spans: store.Spans{}, postings: map[posting]int64{},
	}
	b.batches = append(b.batches, batch)
	return batch
}
