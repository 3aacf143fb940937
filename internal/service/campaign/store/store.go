// Package store is the campaign service's SQL.
package store

import (
	"context"
	"embed"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

//go:embed migrations
var migrations embed.FS

// Schema is the campaign service's tables.
var Schema = db.Schema{Service: "campaign", Migrations: migrations}

// State is where a campaign stands.
type State string

// The states.
const (
	Draft     State = "draft"
	Scheduled State = "scheduled"
	Preparing State = "preparing"
	Sending   State = "sending"
	Paused    State = "paused"
	Finished  State = "finished"
	Cancelled State = "cancelled"
	Failed    State = "failed"
)

// Campaign is one row.
type Campaign struct {
	Merchant  ident.Merchant
	ID        ident.ID
	CreatedAt time.Time

	Name                         string
	Template                     ident.ID
	Segments, Excluded, Channels []ident.ID
	// File, if set, takes the place of the segments.
	File              *File
	SendAt, ExpiresAt time.Time
	Timezone          string
	ServiceNotice     bool

	State   State
	Failure *problem.Problem
	TraceID string
	Batch   ident.ID
	// DueAt is when a node should prepare it: at once, or at the end of the lease of the launch in progress.
	DueAt                  time.Time
	Revision, ReportSerial int64
	Resend                 messaging.Resend
	LaunchedAt, EndedAt    time.Time

	EditedBy access.Actor
	EditedAt time.Time
	Approval Approval
	// Content is the fingerprint of what was launched.
	Content string
	// Confirmed is nil in a draft.
	Confirmed *Confirmed
	// NeedsUpgrade is set if it was stored before campaigns had ServiceNotice and Confirmed.
	NeedsUpgrade bool

	// StartedAt is when it began to be prepared.
	StartedAt time.Time
	// CopyOf is the draft that a recurring job made it from.
	CopyOf     ident.ID
	ArchivedAt time.Time
}

// File is those rows of one import that match a rule.
type File struct {
	Import ident.ID `json:"import_id" doc:"An import that was made with keep_rows."`
	Rule   string   `json:"rule,omitempty" maxLength:"10000" doc:"It speaks of the file's own columns. Every row by default."`
}

// Content is what a campaign names, and other services keep. A part that was deleted is empty.
type Content struct {
	Text     messaging.Text `json:"text"`
	Audience rule.Audience  `json:"audience"`
}

// Confirmed is what a campaign was launched with.
type Confirmed struct {
	Content
	Quote messaging.Quote `json:"quote"`
	// Revisers had changed the text or a rule since the campaign was last edited, and so cannot approve it.
	Revisers []ident.ID `json:"revisers,omitempty"`
}

// Approval counts only while the campaign has the fingerprint in Content. The zero value is none.
type Approval struct {
	By      access.Actor `json:"by,omitzero"`
	At      time.Time    `json:"at,omitzero"`
	Content string       `json:"content,omitzero"`
}

// Decided reports whether a launch has committed, so that Batch holds the whole audience.
func (c *Campaign) Decided() bool { return c.Batch != 0 && c.DueAt.IsZero() }

var (
	columns = []string{
		"merchant_id", "id", "created_at", "name", "template_id", "segment_ids", "exclude_segment_ids", "channel_ids",
		"send_at", "expires_at", "timezone", "state", "failure", "trace_id", "batch_id", "due_at", "revision",
		"report_serial", "resend", "launched_at", "ended_at", "edited_by", "edited_by_person", "edited_at", "approval", "content",
		"started_at", "copy_of", "archived_at", "confirmed", "service_notice", "needs_upgrade", "file",
	}
	selectCampaign = "SELECT " + strings.Join(columns, ", ") + " FROM campaigns "
)

func fields(c *Campaign) []any {
	return []any{
		&c.Merchant, &c.ID, db.Time(&c.CreatedAt), &c.Name, &c.Template, db.JSON(&c.Segments), db.JSON(&c.Excluded), db.JSON(&c.Channels),
		db.Time(&c.SendAt), db.Time(&c.ExpiresAt), &c.Timezone, &c.State, db.JSON(&c.Failure), &c.TraceID, &c.Batch, db.Time(&c.DueAt), &c.Revision,
		&c.ReportSerial, db.JSON(&c.Resend), db.Time(&c.LaunchedAt), db.Time(&c.EndedAt),
		db.JSON(&c.EditedBy), &c.EditedBy.Person, db.Time(&c.EditedAt), db.JSON(&c.Approval), &c.Content,
		db.Time(&c.StartedAt), &c.CopyOf, db.Time(&c.ArchivedAt), db.JSON(&c.Confirmed), &c.ServiceNotice, &c.NeedsUpgrade, db.JSON(&c.File),
	}
}

// Changes counts the changes to a merchant's campaigns.
func Changes(merchant ident.Merchant) db.Counter {
	return db.Counter{Service: Schema.Service, Name: "campaigns:" + merchant.String()}
}

// Additions counts those that made one.
func Additions(merchant ident.Merchant) db.Counter {
	return db.Counter{Service: Schema.Service, Name: "new-campaigns:" + merchant.String()}
}

// Add stores a new campaign.
func Add(ctx context.Context, tx *db.Tx, c *Campaign) error {
	if err := Additions(c.Merchant).Raise(ctx, tx); err != nil {
		return err
	}
	return Save(ctx, tx, c)
}

// Save stores a changed campaign.
func Save(ctx context.Context, tx *db.Tx, c *Campaign) error {
	if err := tx.Insert(ctx, db.Insert{Table: "campaigns", Columns: columns, Replace: columns[3:]}, fields(c)...); err != nil {
		return err
	}
	return Changes(c.Merchant).Raise(ctx, tx)
}

// IDs returns those of all of a merchant's campaigns.
func IDs(ctx context.Context, q db.Querier, merchant ident.Merchant) ([]ident.ID, error) {
	return db.All(ctx, q, db.Column[ident.ID], "SELECT id FROM campaigns WHERE merchant_id = ?", merchant)
}

// Get returns one campaign.
func Get(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (Campaign, error) {
	return db.One(ctx, q, fields, selectCampaign+"WHERE merchant_id = ? AND id = ?", merchant, id)
}

// Lock returns a campaign that nobody else can change until the commit.
func Lock(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID) (Campaign, error) {
	return db.One(ctx, tx, fields, selectCampaign+"WHERE merchant_id = ? AND id = ?"+tx.ForUpdate(), merchant, id)
}

// Filter narrows a list of the live campaigns, or of the archived ones. What is empty narrows nothing.
type Filter struct {
	Archived bool
	State    State
	// Name is a part of the name.
	Name   string
	CopyOf ident.ID
}

// List returns the newest matching campaigns before an ID.
func List(ctx context.Context, q db.Querier, merchant ident.Merchant, f Filter, before ident.ID, limit int) ([]Campaign, error) {
	return db.All(ctx, q, fields, selectCampaign+`WHERE merchant_id = ? AND id < ? AND ? IN ('', state)
		AND INSTR(LOWER(name), LOWER(?)) > 0 AND ? IN (0, copy_of) AND (archived_at > 0) = ? ORDER BY id DESC LIMIT ?`,
		merchant, before, f.State, f.Name, f.CopyOf, f.Archived, limit)
}

// Names returns the names of those of some campaigns that exist.
func Names(ctx context.Context, q db.Querier, merchant ident.Merchant, ids []ident.ID) (map[ident.ID]string, error) {
	list, args := db.In(ids, merchant)
	found, err := db.All(ctx, q, func(c *Campaign) []any { return []any{&c.ID, &c.Name} },
		"SELECT id, name FROM campaigns WHERE merchant_id = ? AND id IN "+list, args...)
	names := make(map[ident.ID]string, len(found))
	for _, c := range found {
		names[c.ID] = c.Name
	}
	return names, err
}

// Due returns every merchant's campaigns that should be launched by a time, the longest due first.
func Due(ctx context.Context, q db.Querier, by time.Time) ([]Campaign, error) {
	return db.All(ctx, q, fields, selectCampaign+"WHERE due_at BETWEEN 1 AND ? ORDER BY due_at", db.Millis(by))
}

// InStates returns every merchant's campaigns that are in any of some states.
func InStates(ctx context.Context, q db.Querier, states ...State) ([]Campaign, error) {
	list, args := db.In(states)
	return db.All(ctx, q, fields, selectCampaign+"WHERE state IN "+list, args...)
}

// NeedingUpgrade returns some of every merchant's campaigns that need it.
func NeedingUpgrade(ctx context.Context, q db.Querier) ([]Campaign, error) {
	return db.All(ctx, q, fields, selectCampaign+"WHERE needs_upgrade LIMIT 500")
}

// DeleteUnlaunched removes a campaign that has no messages, and reports whether there was one.
func DeleteUnlaunched(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID) (bool, error) {
	matched, err := tx.Exec(ctx, "DELETE FROM campaigns WHERE merchant_id = ? AND id = ? AND batch_id = 0 AND due_at = 0 AND state <> ?",
		merchant, id, Scheduled)
	if matched == 0 {
		return false, err
	}
	return true, Changes(merchant).Raise(ctx, tx)
}
