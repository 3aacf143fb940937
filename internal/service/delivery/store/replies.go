package store

import (
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
)

// Reply is an SMS from a recipient.
type Reply struct {
	ID         ident.ID          `json:"id"`
	Channel    ident.ID          `json:"channel_id"`
	Phone      string            `json:"phone" doc:"In E.164, or as the provider gave it if it is no mobile number, or its sender is not known."`
	Sender     SenderUncertainty `json:"sender,omitempty" enum:"possible,hidden" doc:"Set if it is not known who sent it. With possible, the phone is one of a few that fit, each of which has the reply. With hidden, the phone is masked, and no marketing is held."`
	Text       string            `json:"text"`
	OptOut     bool              `json:"opt_out" doc:"Whether it put the number on the blacklist."`
	Unclear    bool              `json:"unclear" doc:"It may be a refusal, and holds marketing to the number until it is settled, unless its sender is hidden."`
	ReceivedAt time.Time         `json:"received_at"`
	// Reference is the provider's ID for the reply, if there is one.
	Reference string `json:"-"`
	// MaskedSender is the sender as the provider gave it, if it hid digits. Phone may then be a whole number that
	// matches.
	MaskedSender string         `json:"-"`
	Merchant     ident.Merchant `json:"-"`
}

// SenderUncertainty says why a reply's phone may not be its sender's.
type SenderUncertainty string

// The kinds of uncertainty.
const (
	PossibleSender SenderUncertainty = "possible"
	HiddenSender   SenderUncertainty = "hidden"
)

const (
	selectReplyColumns = `SELECT r.merchant_id, r.id, r.channel_id, r.phone, r.text, r.opt_out, r.received_at, r.reference, r.sender,
	EXISTS (SELECT 1 FROM unclear_replies u WHERE u.merchant_id = r.merchant_id AND u.phone = r.phone AND u.reply_id = r.id) FROM `
	selectReply = selectReplyColumns + "replies r WHERE "
	// Without the subquery, SQLite would not use the index. A list and a bracket follow.
	repliesOfPhones = "r.merchant_id = ? AND r.id IN (SELECT id FROM replies WHERE merchant_id = ? AND phone IN "
)

func replyFields(r *Reply) []any {
	return []any{&r.Merchant, &r.ID, &r.Channel, &r.Phone, &r.Text, &r.OptOut, db.Time(&r.ReceivedAt), &r.Reference, &r.Sender, &r.Unclear}
}

// AddReplies stores replies.
func AddReplies(ctx context.Context, tx *db.Tx, replies []Reply) error {
	var rows, unclear []any
	for _, r := range replies {
		rows = append(rows, r.Merchant, r.ID, r.Channel, r.Phone, r.Text, r.OptOut, db.Millis(r.ReceivedAt), r.Reference, r.Sender, r.MaskedSender)
		if r.Unclear {
			unclear = append(unclear, r.Merchant, r.Phone, r.ID)
		}
	}
	columns := []string{"merchant_id", "id", "channel_id", "phone", "text", "opt_out", "received_at", "reference", "sender", "masked_sender"}
	if err := tx.QueueInsert(ctx, db.Insert{Table: "replies", Columns: columns}, rows...); err != nil {
		return err
	}
	return tx.QueueInsert(ctx, db.Insert{Table: "unclear_replies", Columns: []string{"merchant_id", "phone", "reply_id"}}, unclear...)
}

// RepliesLike returns the stored replies, perhaps twice, that have the phone of one of the given replies and the
// reference of one. They are the merchant's, and those of the merchants who write to the phones on a shared channel.
func RepliesLike(ctx context.Context, q db.Querier, merchant ident.Merchant, like []Reply) (all []Reply, _ error) {
	for chunk := range slices.Chunk(like, maxListLength) {
		list, phones := db.In(xslices.Map(chunk, func(r Reply) string { return r.Phone }))
		_, references := db.In(xslices.Map(chunk, func(r Reply) string { return r.Reference }))
		found, err := db.All(ctx, q, replyFields, selectRepliesLike(list), slices.Concat([]any{merchant, merchant}, phones, references, phones, references)...)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func selectRepliesLike(list string) string {
	return selectReply + repliesOfPhones + list + ") AND r.reference IN " + list + " UNION ALL " + selectReplyColumns +
		`contacts c CROSS JOIN replies i ON i.merchant_id = c.merchant_id AND i.phone = c.phone
		CROSS JOIN replies r ON r.merchant_id = i.merchant_id AND r.id = i.id WHERE c.phone IN ` + list + " AND r.reference IN " + list
}

// RecentReplies returns a merchant's replies from some phones since a time.
func RecentReplies(ctx context.Context, q db.Querier, merchant ident.Merchant, phones []string, since time.Time) (all []Reply, _ error) {
	err := inChunks(phones, []any{merchant, merchant}, func(list string, args []any) error {
		found, err := db.All(ctx, q, replyFields, selectReply+repliesOfPhones+list+") AND r.received_at >= ?", append(args, db.Millis(since))...)
		all = append(all, found...)
		return err
	})
	return all, err
}

// GetReply returns one reply.
func GetReply(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (Reply, error) {
	return db.One(ctx, q, replyFields, selectReply+"r.merchant_id = ? AND r.id = ?", merchant, id)
}

// ReplyFilter narrows the replies. A zero field matches everything.
type ReplyFilter struct {
	Phone      phone.Number
	LastDigits string
	Unclear    bool
}

func (f ReplyFilter) where(merchant ident.Merchant) (where string, args []any) {
	where, args = "r.merchant_id = ? ", []any{merchant}
	if f.Phone != "" { // Without the subquery, SQLite would not use the index.
		where += "AND r.id IN (SELECT id FROM replies WHERE merchant_id = ? AND phone = ?) "
		args = append(args, merchant, f.Phone)
	}
	if f.LastDigits != "" {
		where += "AND r.phone LIKE ? "
		args = append(args, "%"+f.LastDigits)
	}
	if f.Unclear {
		where += "AND r.id IN (SELECT reply_id FROM unclear_replies WHERE merchant_id = ?) "
		args = append(args, merchant)
	}
	return where, args
}

// Replies returns the newest matching replies before an ID.
func Replies(ctx context.Context, q db.Querier, merchant ident.Merchant, f ReplyFilter, before ident.ID, limit int) ([]Reply, error) {
	where, args := f.where(merchant)
	return db.All(ctx, q, replyFields, selectReply+where+"AND r.id < ? ORDER BY r.id DESC LIMIT ?", append(args, before, limit)...)
}

// CountReplies returns how many replies match a filter.
func CountReplies(ctx context.Context, q db.Querier, merchant ident.Merchant, f ReplyFilter) (int, error) {
	where, args := f.where(merchant)
	return db.Get[int](ctx, q, "SELECT COUNT(*) FROM replies r WHERE "+where, args...)
}

// RepliesAfter returns a page of every merchant's replies, in the order of the table.
func RepliesAfter(ctx context.Context, q db.Querier, last Reply, limit int) ([]Reply, error) {
	return db.All(ctx, q, replyFields, selectReply+"r.merchant_id >= ? AND (r.merchant_id > ? OR r.id > ?) ORDER BY r.merchant_id, r.id LIMIT ?",
		last.Merchant, last.Merchant, last.ID, limit)
}

// MarkUnclear makes a reply wait for a person's decision, if the reply still exists.
func MarkUnclear(ctx context.Context, tx *db.Tx, r Reply) error {
	return tx.Queue(ctx, "REPLACE INTO unclear_replies (merchant_id, phone, reply_id) SELECT merchant_id, phone, id FROM replies WHERE merchant_id = ? AND id = ?",
		r.Merchant, r.ID)
}

// SettleReply ends a reply's wait, and stores whether it is an opt-out.
func SettleReply(ctx context.Context, tx *db.Tx, r Reply) error {
	if err := tx.Queue(ctx, "UPDATE replies SET opt_out = ? WHERE merchant_id = ? AND id = ?", r.OptOut, r.Merchant, r.ID); err != nil {
		return err
	}
	return tx.Queue(ctx, "DELETE FROM unclear_replies WHERE merchant_id = ? AND phone = ? AND reply_id = ?", r.Merchant, r.Phone, r.ID)
}

// ClearUnclear ends the wait of all replies from some numbers.
func ClearUnclear(ctx context.Context, tx *db.Tx, merchant ident.Merchant, phones []string) error {
	return inChunks(phones, []any{merchant}, func(list string, args []any) error {
		return tx.Queue(ctx, "DELETE FROM unclear_replies WHERE merchant_id = ? AND phone IN "+list, args...)
	})
}

// WithUnclearReplies returns the given numbers that have an unclear reply.
func WithUnclearReplies(ctx context.Context, q db.Querier, merchant ident.Merchant, phones []string) ([]string, error) {
	return allIn(ctx, q, db.Column[string], "SELECT DISTINCT phone FROM unclear_replies WHERE merchant_id = ? AND phone IN ", phones, merchant)
}

// UnclearCount is how many replies wait in one merchant's inbox.
type UnclearCount struct {
	Merchant ident.Merchant
	// Replies counts them all, and Hidden those with a hidden sender, which stop no marketing.
	Replies, Hidden int
}

// CountUnclear counts the unclear replies of each merchant that has any.
func CountUnclear(ctx context.Context, q db.Querier) ([]UnclearCount, error) {
	return db.All(ctx, q, func(c *UnclearCount) []any { return []any{&c.Merchant, &c.Replies, &c.Hidden} },
		`SELECT u.merchant_id, COUNT(*), COUNT(CASE WHEN r.sender = ? THEN 1 END) FROM unclear_replies u
		CROSS JOIN replies r ON r.merchant_id = u.merchant_id AND r.id = u.reply_id GROUP BY u.merchant_id`, HiddenSender)
}
