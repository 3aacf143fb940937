package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// Findings is what a launch would do.
type Findings struct {
	Prices       string                     `json:"prices" doc:"A fingerprint of the prices, for the launch."`
	Checked      int64                      `json:"checked" doc:"How much of the audience the figures cover so far."`
	Matched      int64                      `json:"matched" doc:"The customers in the included segments."`
	Excluded     int64                      `json:"excluded" doc:"Those of them who are in an excluded segment, or whose row of the file refuses marketing."`
	Audience     int64                      `json:"audience" doc:"The rest: the sum of sending and left_out."`
	Sending      int64                      `json:"sending" doc:"Those who would be sent the text."`
	Parts        int64                      `json:"parts" doc:"The parts of their texts."`
	LeftOut      []LeftOut                  `json:"left_out" nullable:"false" doc:"The largest first."`
	Defaults     []Defaulted                `json:"defaults" nullable:"false" doc:"Those of sending who would read a default, by field."`
	Unrecorded   int64                      `json:"unrecorded" doc:"Those of sending whose consent to promotions is not on record."`
	Unwilling    int64                      `json:"unwilling" doc:"Those of sending who have refused marketing, and get a service notice all the same."`
	Warnings     []sms.Warning              `json:"warnings" nullable:"false" doc:"What may be wrong with the wording."`
	Filings      []messaging.ChannelFiling  `json:"filings,omitempty" doc:"The channels on which a mainland carrier blocks the signature, or may."`
	Unheard      []messaging.UnheardChannel `json:"unheard,omitempty" doc:"For marketing, the channels that would not hear opt-outs."`
	Samples      []StatementSample          `json:"samples" nullable:"false" doc:"The first three who would be sent it."`
	LongestParts int64                      `json:"longest_parts" doc:"The parts of the longest text that would be sent."`
	Sandbox      bool                       `json:"sandbox" doc:"Whether it would go to a sandbox channel, which sends nothing."`
	WaitingFor   messaging.Reason           `json:"waiting_for,omitempty" enum:"send_window,hold,old_copy,no_channel,quota,recheck" doc:"Why nothing would go out at the send time."`
	Cost         *StatementCost             `json:"cost,omitempty" doc:"Set if its channels have prices."`
	AsOf         time.Time                  `json:"as_of" doc:"When the audience was read."`
}

// StatementCost is what a launch would cost.
type StatementCost struct {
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

// StatementSample is what one recipient would get.
type StatementSample struct {
	Phone  phone.Number `json:"phone"`
	Text   string       `json:"text"`
	Length int          `json:"length" doc:"Its characters as they are billed."`
	Parts  int64        `json:"parts"`
}

// Statement is a campaign's latest statement, and the job that makes it.
type Statement struct {
	Merchant ident.Merchant
	Campaign ident.ID
	// Content is the fingerprint of the campaign that it speaks of.
	Content   string
	CreatedAt time.Time
	// Run names the present try, and its frozen audience. Only who knows it can change the row.
	Run ident.ID
	// DueAt is when a node should take it up: at once, or at the end of a lease. It is zero once the job has ended.
	DueAt    time.Time
	Findings Findings
	Failure  *problem.Problem
	TraceID  string
}

const selectStatement = "SELECT merchant_id, campaign_id, content, created_at, run, due_at, findings, failure, trace_id FROM statements "

func statementFields(s *Statement) []any {
	return []any{&s.Merchant, &s.Campaign, &s.Content, db.Time(&s.CreatedAt), &s.Run, db.Time(&s.DueAt), db.JSON(&s.Findings), db.JSON(&s.Failure), &s.TraceID}
}

// PutStatement stores a statement in place of its campaign's last.
func PutStatement(ctx context.Context, tx *db.Tx, s *Statement) error {
	columns := []string{"merchant_id", "campaign_id", "content", "created_at", "run", "due_at", "findings", "failure", "trace_id"}
	return tx.Insert(ctx, db.Insert{Table: "statements", Columns: columns, Replace: columns[2:]}, statementFields(s)...)
}

// GetStatement returns a campaign's statement, if it is of some content and was asked for after a time.
func GetStatement(ctx context.Context, q db.Querier, c *Campaign, content string, after time.Time) (Statement, error) {
	return db.One(ctx, q, statementFields, selectStatement+"WHERE merchant_id = ? AND campaign_id = ? AND content = ? AND created_at > ?",
		c.Merchant, c.ID, content, db.Millis(after))
}

// DueStatement returns any merchant's statement that has been due the longest.
func DueStatement(ctx context.Context, q db.Querier, by time.Time) (Statement, error) {
	return db.One(ctx, q, statementFields, selectStatement+"WHERE due_at BETWEEN 1 AND ? ORDER BY due_at LIMIT 1", db.Millis(by))
}

// ChangeStatement stores a statement if it is still under a run, and reports whether it was.
func ChangeStatement(ctx context.Context, database *db.DB, s *Statement, under ident.ID) (bool, error) {
	matched, err := database.Exec(ctx, `UPDATE statements SET run = ?, due_at = ?, findings = ?, failure = ?
		WHERE merchant_id = ? AND campaign_id = ? AND run = ?`,
		s.Run, db.Millis(s.DueAt), db.JSON(s.Findings), db.JSON(s.Failure), s.Merchant, s.Campaign, under)
	return matched > 0, err
}

// ExtendStatement moves the end of a run's lease, and reports whether the statement is still under it.
func ExtendStatement(ctx context.Context, database *db.DB, s Statement, until time.Time) (bool, error) {
	matched, err := database.Exec(ctx, "UPDATE statements SET due_at = ? WHERE merchant_id = ? AND campaign_id = ? AND run = ? AND due_at > 0",
		db.Millis(until), s.Merchant, s.Campaign, s.Run)
	return matched > 0, err
}

// DeleteStatement removes a campaign's statement.
func DeleteStatement(ctx context.Context, tx *db.Tx, c *Campaign) error {
	_, err := tx.Exec(ctx, "DELETE FROM statements WHERE merchant_id = ? AND campaign_id = ?", c.Merchant, c.ID)
	return err
}

// DeleteStatements removes every merchant's from before a time.
func DeleteStatements(ctx context.Context, database *db.DB, before time.Time) error {
	_, err := database.Exec(ctx, "DELETE FROM statements WHERE created_at < ?", db.Millis(before))
	return err
}
