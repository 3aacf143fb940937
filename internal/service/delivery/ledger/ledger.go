package ledger

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/infra/keyring"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Ledger runs the transactions that change messages.
type Ledger struct {
	DB     *db.DB
	Keys   *keyring.Keyring
	Outbox *outbox.Outbox
	Clock  func() time.Time
	// OnDue, if set, is called after a commit that has made a batch due, or has changed the state of one that is.
	OnDue func(store.DueBatch)
	// Index is nil unless the message log is copied to a search index.
	Index *indexer.Indexer
	// OnOutcome, if set, is called after a commit, for each group of messages that reached an outcome in it.
	OnOutcome func(context.Context, OutcomeCount)

	writers *writers
}

// New returns a ledger with no callbacks set. The index may be nil.
func New(database *db.DB, keys *keyring.Keyring, events *outbox.Outbox, clock func() time.Time, index *indexer.Indexer) *Ledger {
	return &Ledger{DB: database, Keys: keys, Outbox: events, Clock: clock, Index: index, writers: newWriters(database.MaxWriters())}
}

// Now returns the current time, truncated to the precision with which times are stored.
func (l *Ledger) Now() time.Time { return l.Clock().UTC().Truncate(time.Millisecond) }

// Digest returns the keyed hash that is stored in place of an erased recipient. It differs between merchants.
func (l *Ledger) Digest(merchant ident.Merchant, recipient string) []byte {
	return l.Keys.Digest("recipient", merchant.String()+"/"+recipient)
}

// ReplyDigest returns the keyed hash that is stored in place of an erased reply. It covers only what the provider gave,
// so it is the same for every merchant on the channel, and does not depend on which numbers match a masked sender.
func (l *Ledger) ReplyDigest(reply store.Reply) []byte {
	sender := cmp.Or(reply.MaskedSender, reply.Phone)
	return l.Keys.Digest("reply", fmt.Sprintf("%s %q %q %q", reply.Channel, sender, reply.Reference, reply.Text))
}
