package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// Findings is what a launch would do.
type Findings struct {
	Prices         string                            `json:"prices" doc:"A fingerprint of the prices, for the launch."`
	Checked        int64                             `json:"checked" doc:"How much of the audience the figures cover so far."`
	Matched        int64                             `json:"matched" doc:"The customers in the included segments."`
	Excluded       int64                             `json:"excluded" doc:"Those of them who are in an excluded segment, or whose row of the file refuses marketing."`
	Audience       int64                             `json:"audience" doc:"The rest: the sum of sending and left_out."`
	Sending        int64                             `json:"sending" doc:"Those who would be sent the text."`
	Parts          int64                             `json:"parts" doc:"The parts of their texts."`
	LeftOut        []LeftOut                         `json:"left_out" nullable:"false" doc:"The largest first."`
	Defaults       []Defaulted                       `json:"defaults" nullable:"false" doc:"Those of sending who would read a default, by field."`
	Unrecorded     int64                             `json:"unrecorded" doc:"Those of sending whose consent to promotions is not on record."`
	Unwilling      int64                             `json:"unwilling" doc:"Those of sending who have refused marketing, and get a service notice all the same."`
	Warnings       []sms.Warning                     `json:"warnings" nullable:"false" doc:"What may be wrong with the wording."`
	Filings        []messaging.ChannelFiling         `json:"filings,omitempty" doc:"The channels on which a mainland carrier blocks the signature, or may."`
	WithoutReplies []messaging.ChannelWithoutReplies `json:"unheard,omitempty" doc:"For marketing, the channels that would not hear opt-outs."`
	Samples        []PreflightSample                 `json:"samples" nullable:"false" doc:"The first three who would be sent it."`
	LongestParts   int64                             `json:"longest_parts" doc:"The parts of the longest text that would be sent."`
	Sandbox        bool                              `json:"sandbox" doc:"Whether it would go to a sandbox channel, which sends nothing."`
	WaitingFor     messaging.Reason                  `json:"waiting_for,omitempty" enum:"send_window,hold,old_copy,no_channel,quota,recheck" doc:"Why nothing would go out at the send time."`
	Cost           *PreflightCost                    `json:"cost,omitempty" doc:"Set if its channels have prices."`
	AsOf           time.Time                         `json:"as_of" doc:"When the audience was read."`
}

// PreflightCost is what a launch would cost.
type PreflightCost struct {
	Currency   string `json:"currency"`
	Expected   string `json:"expected" doc:"If each message goes through its best channel, and arrives."`
	Reserve    string `json:"reserve" doc:"What the launch takes from the balance until messages are settled: all who may be sent it, at the dearest price."`
	Balance    string `json:"balance"`
	Affordable bool   `json:"affordable" doc:"Whether the balance covers the reserve."`
}

// LeftOut is the recipients who would be suppressed for one reason.
type LeftOut struct {
	Reason   messaging.Reason `json:"reason" enum:"blacklist,no_consent,reply_unclear,frequency_cap,missing_variable,too_long,no_route,value_refused"`
	Count    int64            `json:"count"`
	Examples []phone.Number   `json:"examples" nullable:"false" doc:"The first five."`
}

// Defaulted is the recipients who have no value for one field.
type Defaulted struct {
	Field string `json:"field"`
	Count int64  `json:"count"`
}

// PreflightSample is what one recipient would get.
type PreflightSample struct {
	Phone  phone.Number `json:"phone"`
	Text   string       `json:"text"`
	Length int          `json:"length" doc:"Its characters as they are billed."`
	Parts  int64        `json:"parts"`
}

// Preflight is a campaign's latest preflight, and the state of the work on it. Its table is called statements.
type Preflight struct {
	Merchant ident.Merchant
	Campaign ident.ID
	// Revision is the content revision of the campaign that the preflight describes.
	Revision  string
	CreatedAt time.Time
	// Run is the token of the lease, and also the ID of the holder's frozen audience.
	Run ident.ID
	// DueAt is when a node should take up the work: at once, or when the lease expires. It is zero once the work has ended.
	DueAt    time.Time
	Findings Findings
	Failure  *problem.Problem
	TraceID  string
}

var preflights = db.NewMapping("statements", []string{"merchant_id", "campaign_id"}, func(p *Preflight, column db.Bind) {
	column("merchant_id", &p.Merchant)
	column("campaign_id", &p.Campaign)
	column("content", &p.Revision)
	column("created_at", db.Time(&p.CreatedAt))
	column("run", &p.Run)
	column("due_at", db.Time(&p.DueAt))
	column("findings", db.JSON(&p.Findings))
	column("failure", db.JSON(&p.Failure))
	column("trace_id", &p.TraceID)
})

var preflightLeases = lease.Table{Name: "statements", Key: []string{"merchant_id", "campaign_id"}, Token: "run", Expiry: "due_at", Pending: "due_at > 0"}

// SavePreflight stores a preflight in place of its campaign's previous one.
func SavePreflight(ctx context.Context, tx *db.Tx, p *Preflight) error {
	return preflights.Save(ctx, tx, *p)
}

// GetPreflight returns a campaign's preflight, if it is of the given revision and was requested after the given time.
func GetPreflight(ctx context.Context, q db.Querier, c *Campaign, revision string, after time.Time) (Preflight, error) {
	return preflights.One(ctx, q, "WHERE merchant_id = ? AND campaign_id = ? AND content = ? AND created_at > ?",
		c.Merchant, c.ID, revision, db.Millis(after))
}

// NextPreflight returns the preflight, of any merchant, that has been due the longest.
func NextPreflight(ctx context.Context, q db.Querier, by time.Time) (Preflight, error) {
	return preflights.One(ctx, q, "WHERE due_at BETWEEN 1 AND ? ORDER BY due_at LIMIT 1", db.Millis(by))
}

// AcquirePreflight takes the lease on a preflight that NextPreflight returned, and stores the findings to start from.
func AcquirePreflight(ctx context.Context, database *db.DB, p *Preflight, now time.Time, ttl time.Duration) (held lease.Lease, err error) {
	err = database.Write(ctx, func(tx *db.Tx) error {
		held, err = preflightLeases.Acquire(ctx, tx, now, ttl, p.Merchant, p.Campaign)
		if err != nil {
			return err
		}
		if held.Previous != p.Run { // The row has been replaced since p was read.
			return lease.ErrUnavailable
		}
		return held.Update(ctx, tx, "findings = ?", db.JSON(p.Findings))
	})
	return held, err
}

// UpdatePreflight stores a preflight's due time, findings and failure. It returns lease.ErrLost to a stale holder.
func UpdatePreflight(ctx context.Context, database *db.DB, held lease.Lease, p *Preflight) error {
	return held.Update(ctx, database, "due_at = ?, findings = ?, failure = ?", db.Millis(p.DueAt), db.JSON(p.Findings), db.JSON(p.Failure))
}

// DeletePreflight removes a campaign's preflight.
func DeletePreflight(ctx context.Context, tx *db.Tx, c *Campaign) error {
	_, err := tx.Exec(ctx, "DELETE FROM statements WHERE merchant_id = ? AND campaign_id = ?", c.Merchant, c.ID)
	return err
}

// DeletePreflightsBefore removes every merchant's preflights that were requested before a time.
func DeletePreflightsBefore(ctx context.Context, database *db.DB, before time.Time) error {
	_, err := database.Exec(ctx, "DELETE FROM statements WHERE created_at < ?", db.Millis(before))
	return err
}
