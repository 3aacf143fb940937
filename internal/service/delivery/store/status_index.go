package store

import (
	"context"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// The status index is the table spans. For each block of a batch's seqs, it records how many messages have each status
// and between which seqs and times they lie, so that a filter on the log reads only those ranges.
//
// A block is 1,024 messages of a campaign, or 17 seconds of single messages, whose seqs are time-ordered IDs.
const (
	campaignBlockBits = 10
	singlesBlockBits  = 35
)

func (b *Batch) blockOf(seq int64) int64 {
	if !b.Traits().Staged {
		return seq >> singlesBlockBits
	}
	return seq >> campaignBlockBits
}

type statusKey struct {
	block, minute int64
	channel       ident.ID
	state         messaging.State
	reason        messaging.Reason
}

// statusEntry counts the messages of one block that have one status. Its bounds only ever widen.
type statusEntry struct{ messages, firstSeq, lastSeq, earliest, latest int64 }

// StatusIndexDelta is one transaction's changes to a batch's status index.
type StatusIndexDelta map[statusKey]statusEntry

// Count adds messages under a status, or subtracts them if sign is -1. A run of seqs in one block updates the map once.
func (s StatusIndexDelta) Count(b *Batch, status messaging.Status, seqs []int64, sign int64) {
	at := db.Millis(status.At)
	key := statusKey{minute: db.Millis(status.At.Truncate(time.Minute)), channel: status.Channel, state: status.State, reason: status.Reason}
	for len(seqs) > 0 {
		key.block = b.blockOf(seqs[0])
		entry, known := s[key]
		if !known {
			entry = statusEntry{firstSeq: math.MaxInt64, earliest: at}
		}
		for len(seqs) > 0 && b.blockOf(seqs[0]) == key.block {
			entry.messages += sign
			entry.firstSeq = min(entry.firstSeq, seqs[0])
			entry.lastSeq = max(entry.lastSeq, seqs[0])
			seqs = seqs[1:]
		}
		entry.earliest = min(entry.earliest, at)
		entry.latest = max(entry.latest, at)
		s[key] = entry
	}
}

// UpdateStatusIndex stores a delta. An entry whose count is 0 is stored too, since it may widen the bounds, as when two
// messages swap states.
func UpdateStatusIndex(ctx context.Context, tx *db.Tx, b *Batch, changes StatusIndexDelta) error {
	var rows []any
	for key, s := range changes {
		rows = append(rows, b.ID, key.block, key.minute, key.channel, key.state, key.reason, s.messages, s.firstSeq, s.earliest, s.lastSeq, s.latest)
	}
	columns := []string{"batch_id", "block", "minute", "channel_id", "state", "reason", "messages", "first_seq", "earliest", "last_seq", "latest"}
	return tx.QueueInsert(ctx, db.Insert{Table: "spans", Columns: columns, Add: columns[6:7], Least: columns[7:9], Greatest: columns[9:]}, rows...)
}
