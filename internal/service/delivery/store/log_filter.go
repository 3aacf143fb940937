package store

import (
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// LogFilter narrows the log. A zero field matches everything.
type LogFilter struct {
	Phone phone.Number
	// LastDigits is what the number ends in.
	LastDigits string
	Campaign   ident.ID
	Channel    ident.ID
	State      messaging.State
	Reason     messaging.Reason
	// From is the earliest At, and To is after the latest.
	From, To time.Time
	// Text is a part of the rendered text. The store only narrows the search by it, and the caller must render and
	// compare what is returned.
	Text string
	// Staff selects the notifications, instead of the SMS.
	Staff bool
	// Batches, if set, limits the search to these batches, when the search index answers for the others.
	Batches []ident.ID
}

// InTotals reports whether the totals count exactly the messages that the filter picks.
func (f LogFilter) InTotals() bool {
	return f.Phone == "" && f.LastDigits == "" && f.Text == "" && f.From.IsZero() && f.To.IsZero()
}

// whereBatches appends the filter's condition on the batches b.
func (f LogFilter) whereBatches(where string, args []any) (string, []any) {
	if len(f.Batches) == 0 {
		return where, args
	}
	list, args := db.In(f.Batches, args...)
	return where + "AND b.id IN " + list + " ", args
}

// whereStatus returns the filter's conditions on a table that has a state, a reason and a channel, and whose rows cover
// the times from earliest to latest. Their arguments follow those in before.
func (f LogFilter) whereStatus(table, earliest, latest string, before ...any) (where string, args []any) {
	args = before
	add := func(given bool, condition string, value any) {
		if given {
			where += "AND " + condition + " "
			args = append(args, value)
		}
	}
	add(f.State != 0, table+".state = ?", f.State)
	add(f.Reason != "", table+".reason = ?", f.Reason)
	add(f.Channel != 0, table+".channel_id = ?", f.Channel)
	add(!f.From.IsZero(), latest+" >= ?", db.Millis(f.From))
	add(!f.To.IsZero(), earliest+" < ?", db.Millis(f.To))
	return where, args
}

// whereMessages is whereStatus for the messages m themselves, with the condition on the last digits.
func (f LogFilter) whereMessages(before ...any) (where string, args []any) {
	where, args = f.whereStatus("m", "m.status_at", "m.status_at", before...)
	if f.LastDigits != "" {
		return where + "AND m.recipient LIKE ? ", append(args, "%"+f.LastDigits)
	}
	return where, args
}

func (f LogFilter) whereMessagesOf(b *Batch) (where string, args []any) {
	where, args = f.whereMessages(b.ID)
	if substring := f.RequiredSubstring(b); substring != "" {
		return where + "AND INSTR(m.variables, ?) > 0 ", append(args, substring)
	}
	return where, args
}

// RequiredSubstring returns a text that a message's values must contain for the message to match, or "" if there is
// none.
func (f LogFilter) RequiredSubstring(b *Batch) string {
	if f.Text == "" {
		return ""
	}
	wording, err := b.Version.Parse()
	if err != nil {
		return ""
	}
	return wording.SearchHint(f.Text)
}
