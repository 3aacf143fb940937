package store

import (
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// State is the stage of its life that a campaign is in.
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

// Campaign is a row of the campaigns table. The shared cache stores it by field name.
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
	// Batch is the batch that a launch is staging or, once the launch is decided, the campaign's batch.
	Batch ident.ID
	// DueAt is when a node should prepare the campaign: at once, or when the lease of the launch in progress expires.
	DueAt time.Time
	// Revision is that of the latest command to the batch, and ReportSerial that of the latest report from it.
	Revision, ReportSerial int64
	Resend                 messaging.Resend
	LaunchedAt, EndedAt    time.Time

	EditedBy access.Actor
	EditedAt time.Time
	Approval Approval
	// Content is the content revision that was launched: a hash of the text, the audience and the settings.
	Content string
	// Confirmed is nil in a draft.
	Confirmed *Confirmed
	// NeedsUpgrade is set if the row was stored before campaigns had ServiceNotice and Confirmed.
	NeedsUpgrade bool

	// StartedAt is when preparation began.
	StartedAt time.Time
	// CopyOf is the draft that a recurring job copied this campaign from.
	CopyOf     ident.ID
	ArchivedAt time.Time
}

// File is an audience made of the rows of one import that match a rule.
type File struct {
	Import ident.ID `json:"import_id" doc:"An import that was made with keep_rows."`
	Rule   string   `json:"rule,omitempty" maxLength:"10000" doc:"It speaks of the file's own columns. Every row by default."`
}

// Content is the text and the audience that a campaign refers to, which other services store. A deleted part is empty.
type Content struct {
	Text     messaging.TemplateText `json:"text"`
	Audience rule.Audience          `json:"audience"`
}

// Confirmed is what a campaign was launched with.
type Confirmed struct {
	Content
	Quote messaging.Quote `json:"quote"`
	// LaterEditors had changed the text or a rule since the campaign was last edited, and so cannot approve it.
	LaterEditors []ident.ID `json:"revisers,omitempty"`
}

// Approval is valid only while the campaign has the content revision in Content. The zero value means no approval.
type Approval struct {
	By      access.Actor `json:"by,omitzero"`
	At      time.Time    `json:"at,omitzero"`
	Content string       `json:"content,omitzero"`
}

// Decided reports whether a launch has committed, so that Batch holds the whole audience.
func (c *Campaign) Decided() bool { return c.Batch != 0 && c.DueAt.IsZero() }

var campaigns = db.NewMapping("campaigns", []string{"merchant_id", "id", "created_at"}, func(c *Campaign, column db.Bind) {
	column("merchant_id", &c.Merchant)
	column("id", &c.ID)
	column("created_at", db.Time(&c.CreatedAt))
	column("name", &c.Name)
	column("template_id", &c.Template)
	column("segment_ids", db.JSON(&c.Segments))
	column("exclude_segment_ids", db.JSON(&c.Excluded))
	column("channel_ids", db.JSON(&c.Channels))
	column("file", db.JSON(&c.File))
	column("send_at", db.Time(&c.SendAt))
	column("expires_at", db.Time(&c.ExpiresAt))
	column("timezone", &c.Timezone)
	column("service_notice", &c.ServiceNotice)
	column("state", &c.State)
	column("failure", db.JSON(&c.Failure))
	column("trace_id", &c.TraceID)
	column("batch_id", &c.Batch)
	column("due_at", db.Time(&c.DueAt))
	column("revision", &c.Revision)
	column("report_serial", &c.ReportSerial)
	column("resend", db.JSON(&c.Resend))
	column("launched_at", db.Time(&c.LaunchedAt))
	column("ended_at", db.Time(&c.EndedAt))
	column("edited_by", db.JSON(&c.EditedBy))
	column("edited_by_person", &c.EditedBy.Person)
	column("edited_at", db.Time(&c.EditedAt))
	column("approval", db.JSON(&c.Approval))
	column("content", &c.Content)
	column("confirmed", db.JSON(&c.Confirmed))
	column("needs_upgrade", &c.NeedsUpgrade)
	column("started_at", db.Time(&c.StartedAt))
	column("copy_of", &c.CopyOf)
	column("archived_at", db.Time(&c.ArchivedAt))
})

// LaunchLeases is the lease on each launch that is not decided yet. Its token is the ID of the batch that the holder is
// staging, and its key is the merchant and the campaign's ID.
var LaunchLeases = lease.Table{Name: "campaigns", Key: []string{"merchant_id", "id"}, Token: "batch_id", Expiry: "due_at", Pending: "due_at > 0"}
