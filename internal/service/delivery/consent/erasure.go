package consent

import (
	"context"
	"fmt"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// maxErasableRead is how many messages an erasure finds at a time, outside the lock.
	maxErasableRead = 50_000
	// One transaction of an erasure covers at most maxErasedPerCommit messages. Fewer may be pending, since each
	// cancellation takes several statements.
	maxErasedPerCommit    = 128
	maxCancelledPerCommit = 4
)

// erasure is the erasure of one merchant's number.
type erasure struct {
	ledger   *ledger.Ledger
	merchant ident.Merchant
	number   phone.Number
	digest   []byte
	// found is the messages that have been found and not erased yet.
	found []store.Erasable
}

// Forget cancels a number's unsent messages, and removes it and its values from the ledger and its archive. The
// rows stay, so that every count still adds up, and an opt-out stays as a keyed hash.
//
// It works in short transactions, and nothing is sent to the number from the first until the last. It is safe to
// repeat, and must be repeated if it fails.
func (s *Service) Forget(ctx context.Context, merchant ident.Merchant, number phone.Number) error {
	e := s.newErasure(merchant, number)
	for {
		more, err := e.step(ctx)
		if err != nil || !more {
			return err
		}
	}
}

func (s *Service) newErasure(merchant ident.Merchant, number phone.Number) *erasure {
	return &erasure{ledger: s.ledger, merchant: merchant, number: number, digest: s.ledger.Digest(merchant, string(number))}
}

// step runs the erasure's next transaction, and reports whether another must follow.
func (e *erasure) step(ctx context.Context) (more bool, err error) {
	if len(e.found) == 0 {
		e.found, err = store.ErasableMessages(ctx, e.ledger.DB, e.merchant, e.number, e.digest, maxErasableRead)
		if err != nil {
			return false, fmt.Errorf("find messages: %w", err)
		}
	}
	page, rest := cutPage(e.found)
	e.found = rest
	if len(rest) > 0 {
		return true, e.ledger.Write(ctx, e.merchant, func(tx *ledger.Tx) error { return e.erasePage(ctx, tx, page, false) })
	}
	var done bool
	err = e.ledger.Write(ctx, e.merchant, func(tx *ledger.Tx) (err error) {
		done, err = e.finish(ctx, tx)
		return err
	})
	return !done, err
}

// cutPage splits off as many messages as one transaction may cover.
func cutPage(messages []store.Erasable) (page, rest []store.Erasable) {
	pending := 0
	for i, m := range messages {
		if m.Pending {
			pending++
		}
		if i == maxErasedPerCommit || pending > maxCancelledPerCommit {
			return messages[:i], messages[i:]
		}
	}
	return messages, nil
}

// finish erases the last page and then the number itself, unless more than a page is left. It finds the messages again
// under the lock, since others may have been added meanwhile.
func (e *erasure) finish(ctx context.Context, tx *ledger.Tx) (done bool, err error) {
	found, err := store.ErasableMessages(ctx, tx.SQL, e.merchant, e.number, e.digest, maxErasedPerCommit+1)
	if err != nil {
		return false, fmt.Errorf("find the last messages: %w", err)
	}
	page, rest := cutPage(found)
	last := len(rest) == 0
	if err := e.erasePage(ctx, tx, page, last); err != nil || !last {
		return false, err
	}
	if err := e.keepUnclearAsOptOut(ctx, tx); err != nil {
		return false, fmt.Errorf("keep an unclear reply as an opt-out: %w", err)
	}
	if err := e.keepReplyDigests(ctx, tx); err != nil {
		return false, fmt.Errorf("keep the digests of replies: %w", err)
	}
	return true, store.EraseNumber(ctx, tx.SQL, e.merchant, e.number, e.digest)
}

func (e *erasure) erasePage(ctx context.Context, tx *ledger.Tx, page []store.Erasable, last bool) error {
	if err := tx.SetErasing(ctx, e.merchant, e.digest, !last); err != nil {
		return fmt.Errorf("record the erasure: %w", err)
	}
	if err := e.keepHeldOptOut(ctx, tx); err != nil {
		return fmt.Errorf("keep a held opt-out: %w", err)
	}
	return tx.EraseMessages(ctx, e.merchant, page)
}

// keepReplyDigests stores a digest of each reply, so that a provider's repeat cannot bring an erased reply back to this
// merchant or to another on its channel.
func (e *erasure) keepReplyDigests(ctx context.Context, tx *ledger.Tx) error {
	replies, err := store.RepliesWithReference(ctx, tx.SQL, e.merchant, e.number)
	if err != nil {
		return err
	}
	return store.AddErasedReplies(ctx, tx.SQL, replies, e.ledger.ReplyDigest)
}

// keepHeldOptOut treats a held receipt that opts out as valid, since it will have no number once its wait is over.
func (e *erasure) keepHeldOptOut(ctx context.Context, tx *ledger.Tx) error {
	if held, err := store.HasHeldOptOut(ctx, tx.SQL, e.merchant, string(e.number)); err != nil || !held {
		return err
	}
	return store.SaveErasedOptOut(ctx, tx.SQL, e.merchant, store.ErasedOptOut{Digest: e.digest, Scope: policy.BlockMarketing})
}

// keepUnclearAsOptOut treats an unclear reply as an opt-out, since nobody can review it once it is erased.
func (e *erasure) keepUnclearAsOptOut(ctx context.Context, tx *ledger.Tx) error {
	waiting, err := store.WithUnclearReplies(ctx, tx.SQL, e.merchant, []string{string(e.number)})
	if err != nil || len(waiting) == 0 {
		return err
	}
	entries, err := store.BlacklistOf(ctx, tx.SQL, e.merchant, waiting)
	if err != nil || slices.ContainsFunc(entries, Entry.IsOptOut) {
		return err
	}
	return store.Block(ctx, tx.SQL, e.merchant, Entry{Phone: e.number, Scope: policy.BlockMarketing, Source: store.FromReply, CreatedAt: tx.Now})
}
