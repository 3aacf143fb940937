package callback

import (
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// repeatWindow is how long a gateway is assumed to keep posting a reply that has no ID.
const repeatWindow = time.Hour

// erasedReplyTTL covers a recheck, which looks back for ReplyWindow and may run for as long again.
const erasedReplyTTL = 2 * channel.ReplyWindow

// replyHistory holds the earlier replies that those of a transaction may repeat.
type replyHistory struct {
	ledger *ledger.Ledger
	tx     *ledger.Tx
	// byPhone holds the stored replies, and erased the digests of the erased ones.
	byPhone map[string][]Reply
	erased  map[string]bool
	// writtenSince is set for a stored reply whose sender has been written to after it.
	writtenSince map[ident.ID]bool
}

func newReplyHistory(l *ledger.Ledger, tx *ledger.Tx) *replyHistory {
	return &replyHistory{ledger: l, tx: tx, byPhone: map[string][]Reply{}, erased: map[string]bool{}, writtenSince: map[ident.ID]bool{}}
}

func (h *replyHistory) add(replies ...Reply) {
	for _, r := range replies {
		h.byPhone[r.Phone] = append(h.byPhone[r.Phone], r)
	}
}

// reads returns the functions that load the history of one merchant's replies.
func (h *replyHistory) reads(ctx context.Context, merchant ident.Merchant, replies []classifiedReply) []func() error {
	var withID []Reply
	var digests [][]byte
	var sendersWithoutID []string
	for _, r := range replies {
		if r.Reference == "" {
			sendersWithoutID = append(sendersWithoutID, r.Phone)
			continue
		}
		withID = append(withID, r.Reply)
		digests = append(digests, h.digests(r)...)
	}
	readRecent := func() error {
		recent, err := store.RecentReplies(ctx, h.tx.SQL, merchant, sendersWithoutID, h.tx.Now.Add(-repeatWindow))
		h.add(recent...)
		return err
	}
	// The digests are read last, so that an erasure which commits in between cannot hide a reply from both reads.
	readByID := func() error {
		stored, err := store.RepliesLike(ctx, h.tx.SQL, merchant, withID)
		if err != nil {
			return err
		}
		h.add(stored...)
		erased, err := store.ErasedReplies(ctx, h.tx.SQL, digests)
		for _, digest := range erased {
			h.erased[string(digest)] = true
		}
		return err
	}
	return []func() error{readRecent, readByID}
}

// digests returns what an erasure would have left of a reply, on each channel of its account.
func (h *replyHistory) digests(reply classifiedReply) [][]byte {
	return xslices.Map(reply.account, func(c store.Channel) []byte {
		reply.Channel = c.ID
		return h.ledger.ReplyDigest(reply.Reply)
	})
}

// readLaterMessages sets writtenSince for the stored replies that some with no ID look like. Most have none.
func (h *replyHistory) readLaterMessages(ctx context.Context, replies []classifiedReply) error {
	var reads []func() error
	for _, reply := range replies {
		last, found := h.lastLike(reply.Reply)
		if !found || reply.Reference != "" || reply.Merchant == store.Platform {
			continue
		}
		reads = append(reads, func() error {
			since := store.LogFilter{Phone: phone.Number(last.Phone), Channel: last.Channel, From: last.ReceivedAt.Add(time.Millisecond)}
			written, err := store.LogOfPhone(ctx, h.tx.SQL, last.Merchant, since, store.LogStart, 1)
			h.writtenSince[last.ID] = len(written) > 0
			return err
		})
	}
	return h.tx.SQL.Together(ctx, reads...)
}

// lastLike returns the merchant's latest reply within repeatWindow that has the same sender, channel and text.
func (h *replyHistory) lastLike(reply Reply) (last Reply, found bool) {
	since := h.tx.Now.Add(-repeatWindow)
	for _, r := range h.byPhone[reply.Phone] {
		if r.Merchant == reply.Merchant && r.Channel == reply.Channel && r.Text == reply.Text && !r.ReceivedAt.Before(since) && r.ID > last.ID {
			last = r
		}
	}
	return last, last.ID != 0
}

// isRepeat reports whether a reply is already stored, or was erased. Without an ID, the same text within repeatWindow is
// a repeat unless the sender had a reason to send it again: the earlier refusal is not in force, or they have been
// written to since.
func (h *replyHistory) isRepeat(reply classifiedReply, optedOut bool) bool {
	if reply.Reference != "" {
		return slices.ContainsFunc(h.byPhone[reply.Phone], reply.repeatsByID) ||
			len(h.erased) > 0 && slices.ContainsFunc(h.digests(reply), func(digest []byte) bool { return h.erased[string(digest)] })
	}
	last, found := h.lastLike(reply.Reply)
	if !found || reply.Merchant == store.Platform {
		return found
	}
	if reply.OptOut && !optedOut || reply.Unclear && !last.Unclear {
		return false
	}
	return !h.writtenSince[last.ID]
}

// repeatsByID reports whether an earlier reply from the same number has the same ID and text, on any channel of the
// account. On a shared channel it may have gone to another merchant, but one that reached no merchant does not count.
func (r classifiedReply) repeatsByID(earlier Reply) bool {
	if earlier.Merchant == store.Platform && r.Merchant != store.Platform {
		return false
	}
	return earlier.Reference == r.Reference && earlier.Text == r.Text && slices.Contains(channel.IDs(r.account), earlier.Channel)
}

// wasStoredFrom reports whether a reply is already stored under one of its possible senders. That happens if the number
// was the only match when the reply first came.
func wasStoredFrom(ctx context.Context, q db.Querier, reply classifiedReply) (bool, error) {
	if reply.Reference == "" {
		return false, nil
	}
	stored, err := store.RepliesLike(ctx, q, reply.Merchant, []Reply{reply.Reply})
	return slices.ContainsFunc(stored, reply.repeatsByID), err
}
