package campaign

import (
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

// Campaign is a campaign as its merchant sees it.
type Campaign struct {
	ID                ident.ID     `json:"id"`
	Name              string       `json:"name"`
	State             State        `json:"state" enum:"draft,scheduled,preparing,sending,paused,finished,cancelled,failed"`
	TemplateID        ident.ID     `json:"template_id"`
	SegmentIDs        []ident.ID   `json:"segment_ids" nullable:"false"`
	ExcludeSegmentIDs []ident.ID   `json:"exclude_segment_ids" nullable:"false"`
	File              *File        `json:"file,omitempty" doc:"Set if it goes to the rows of a file, and not to segments."`
	ChannelIDs        []ident.ID   `json:"channel_ids" nullable:"false" doc:"Empty for all of the merchant's."`
	SendAt            *time.Time   `json:"send_at"`
	ExpiresAt         *time.Time   `json:"expires_at"`
	ServiceNotice     bool         `json:"service_notice" doc:"Whether a notice passes the opt-outs and the send window by."`
	CreatedAt         time.Time    `json:"created_at"`
	LaunchedAt        *time.Time   `json:"launched_at" doc:"When its audience was in the ledger."`
	EndedAt           *time.Time   `json:"ended_at"`
	EditedBy          access.Actor `json:"edited_by"`
	Revision          string       `json:"revision" doc:"Changes with the campaign, its template's wording and its segments' rules, until it is launched."`
	Wording           *sms.Wording `json:"wording,omitempty" doc:"The text of this revision."`
	// Version is the template version that Wording comes from.
	Version       ident.ID   `json:"-"`
	KeepsOldText  bool       `json:"keeps_old_text,omitempty" doc:"Whether its template has changed since it was scheduled."`
	KeepsOldRules []ident.ID `json:"keeps_old_rules,omitempty" doc:"The segments whose rules have changed since it was scheduled."`
	RepeatedBy    []Named    `json:"repeated_by,omitempty" doc:"The jobs that send copies of this draft."`
	Approval      *Approval  `json:"approval" doc:"Null unless this revision is approved."`
	NeedsApproval bool       `json:"needs_approval" doc:"Whether the merchant requires an approval before it goes out, and it has none."`
	CopyOf        ident.ID   `json:"copy_of,omitempty" doc:"The draft that a recurring job made it from."`
	ArchivedAt    *time.Time `json:"archived_at" doc:"When its messages went to the archive."`
	messaging.Progress
	// Failure is why the launch failed. The API translates it into the reader's language.
	Failure *problem.Problem `json:"-"`
}

func (s *Service) present(ctx context.Context, c store.Campaign) (Campaign, error) {
	all, err := s.presentAll(ctx, c.Merchant, []store.Campaign{c})
	if err != nil {
		return Campaign{}, err
	}
	return all[0], nil
}

// presentAll converts stored campaigns to what their merchant sees. It asks the ledger once for all their counts.
func (s *Service) presentAll(ctx context.Context, merchant ident.Merchant, stored []store.Campaign) ([]Campaign, error) {
	cat, err := s.catalogOf(ctx, merchant, slices.DeleteFunc(slices.Clone(stored), func(c store.Campaign) bool { return c.Decided() })...)
	if err != nil {
		return nil, err
	}
	required, err := s.RequiresApproval(ctx, merchant)
	if err != nil {
		return nil, err
	}
	var repeats map[ident.ID][]Named
	if slices.ContainsFunc(stored, func(c store.Campaign) bool { return c.State == store.Draft }) {
		repeats, err = s.repeatsOf(ctx, merchant)
		if err != nil && problem.OutageIn(err) == nil { // Campaigns stay readable while the scheduler is down.
			return nil, err
		}
	}
	var (
		shown    = make([]Campaign, len(stored))
		launched []*Campaign
		batches  []ident.ID
	)
	for i, c := range stored {
		shown[i] = presentOne(&c, cat, required)
		shown[i].RepeatedBy = repeats[c.ID]
		if c.Decided() {
			launched = append(launched, &shown[i])
			batches = append(batches, c.Batch)
		}
	}
	if len(batches) == 0 {
		return shown, nil
	}
	progress, err := s.deps.Batches.Progress(ctx, merchant, batches)
	for i := range progress {
		launched[i].setProgress(progress[i])
	}
	return shown, err
}

// presentOne fills in everything but the counts and the jobs that repeat the campaign.
func presentOne(c *store.Campaign, cat catalog, approvalRequired bool) Campaign {
	shown := Campaign{
		ID: c.ID, Name: c.Name, State: c.State, TemplateID: c.Template, SegmentIDs: nonNilIDs(c.Segments),
		ExcludeSegmentIDs: nonNilIDs(c.Excluded), ChannelIDs: nonNilIDs(c.Channels), SendAt: orNull(c.SendAt), ExpiresAt: orNull(c.ExpiresAt),
		CreatedAt: c.CreatedAt, LaunchedAt: orNull(c.LaunchedAt), EndedAt: orNull(c.EndedAt),
		Progress: messaging.Progress{Reasons: map[messaging.Reason]int64{}}, Failure: c.Failure, EditedBy: c.EditedBy, Revision: c.Content,
		CopyOf: c.CopyOf, ArchivedAt: orNull(c.ArchivedAt), File: c.File, ServiceNotice: c.ServiceNotice,
	}
	content := cat.contentOf(c)
	if content.Text.Version != 0 && (c.Confirmed != nil || !c.Decided()) {
		shown.Wording, shown.Version = &content.Text.Wording, content.Text.Version
	}
	if c.State == store.Scheduled || missed(c) {
		shown.Sandbox = c.Confirmed != nil && c.Confirmed.Quote.Sandbox
		shown.KeepsOldText = cat.keepsOldText(c)
		shown.KeepsOldRules = cat.oldRules(c)
	}
	if !c.Decided() {
		shown.Revision = revisionOf(c, content)
	}
	if c.Approval.Content == shown.Revision {
		shown.Approval = &Approval{By: c.Approval.By, At: c.Approval.At}
	} else {
		shown.NeedsApproval = approvalRequired && slices.Contains(editableStates, c.State)
	}
	return shown
}

// setProgress adds the ledger's counts. A campaign is shown as preparing until the ledger has applied its launch, so that
// it counts no message that the message log does not list yet.
func (c *Campaign) setProgress(progress messaging.Progress) {
	if !progress.Staging {
		c.Progress = progress
		return
	}
	c.LaunchedAt = nil
	if c.State == store.Sending {
		c.State = store.Preparing
	}
}

func nonNilIDs(ids []ident.ID) []ident.ID { return append([]ident.ID{}, ids...) }

func orNull(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}
