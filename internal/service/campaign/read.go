package campaign

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/cache"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

// State is where a campaign stands.
type State = store.State

// File is those rows of one import that match a rule.
type File = store.File

// unlaunched is the states in which a campaign can still be edited.
var unlaunched = []State{store.Draft, store.Scheduled, store.Failed}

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
	// Version is that text's.
	Version       ident.ID   `json:"-"`
	KeepsOldText  bool       `json:"keeps_old_text,omitempty" doc:"Whether its template has changed since it was scheduled."`
	KeepsOldRules []ident.ID `json:"keeps_old_rules,omitempty" doc:"The segments whose rules have changed since it was scheduled."`
	RepeatedBy    []Named    `json:"repeated_by,omitempty" doc:"The jobs that send copies of this draft."`
	Approval      *Approval  `json:"approval" doc:"Null unless this revision is approved."`
	NeedsApproval bool       `json:"needs_approval" doc:"Whether the merchant requires an approval before it goes out, and it has none."`
	CopyOf        ident.ID   `json:"copy_of,omitempty" doc:"The draft that a recurring job made it from."`
	ArchivedAt    *time.Time `json:"archived_at" doc:"When its messages went to the archive."`
	messaging.Progress
	// Failure is why the launch failed. The API words it in the reader's language.
	Failure *problem.Problem `json:"-"`
}

func (s *Service) find(ctx context.Context, merchant ident.Merchant, id ident.ID) (store.Campaign, error) {
	c, err := store.Get(ctx, s.deps.DB, merchant, id)
	return c, db.OrElse(err, errNotFound.New())
}

// Get returns one campaign.
func (s *Service) Get(ctx context.Context, merchant ident.Merchant, id ident.ID) (Campaign, error) {
	c, err := s.find(ctx, merchant, id)
	if err != nil {
		return Campaign{}, err
	}
	return s.present(ctx, c)
}

// GetCached is Get for showing a campaign, never for deciding. Its counts are not cached.
func (s *Service) GetCached(ctx context.Context, merchant ident.Merchant, id ident.ID) (Campaign, error) {
	c, err := cache.Get(ctx, s.deps.Cache, cache.Query[store.Campaign]{
		Scope: cache.Under(s.deps.DB, store.Changes(merchant)), Key: id.String(), Among: s.allIDs(merchant),
		Load: func(ctx context.Context) (store.Campaign, error) { return store.Get(ctx, s.deps.DB, merchant, id) },
	})
	if err != nil {
		return Campaign{}, db.OrElse(err, errNotFound.New())
	}
	return s.present(ctx, c)
}

func (s *Service) allIDs(merchant ident.Merchant) *cache.Set {
	return &cache.Set{
		Scope: cache.Under(s.deps.DB, store.Additions(merchant)),
		All: func(ctx context.Context, visit func(string)) error {
			ids, err := store.IDs(ctx, s.deps.DB, merchant)
			for _, id := range ids {
				visit(id.String())
			}
			return err
		},
	}
}

// Filter narrows a list.
type Filter = store.Filter

// List returns campaigns, newest first.
func (s *Service) List(ctx context.Context, merchant ident.Merchant, filter Filter, request page.Request) (page.Of[Campaign], error) {
	sight := phone.SightOf(ctx, filter.Name)
	list := page.Keeping(func(c store.Campaign) bool { return sight.Shows(c.Name) }, func(c store.Campaign) ident.ID { return c.ID },
		func(before ident.ID, limit int) ([]store.Campaign, error) {
			return store.List(ctx, s.deps.DB, merchant, filter, before, limit)
		})
	return page.Read(request, math.MaxInt64, func(c Campaign) ident.ID { return c.ID }, func(before ident.ID, limit int) ([]Campaign, error) {
		stored, err := list(before, limit)
		if err != nil {
			return nil, err
		}
		return s.presentAll(ctx, merchant, stored)
	})
}

// Names returns the names of up to a thousand campaigns.
func (s *Service) Names(ctx context.Context, merchant ident.Merchant, ids []ident.ID) (map[ident.ID]string, error) {
	return store.Names(ctx, s.deps.DB, merchant, ids)
}

func (s *Service) present(ctx context.Context, c store.Campaign) (Campaign, error) {
	all, err := s.presentAll(ctx, c.Merchant, []store.Campaign{c})
	if err != nil {
		return Campaign{}, err
	}
	return all[0], nil
}

// presentAll asks the ledger once for all the counts.
func (s *Service) presentAll(ctx context.Context, merchant ident.Merchant, stored []store.Campaign) ([]Campaign, error) {
	l, err := s.catalogOf(ctx, merchant, slices.DeleteFunc(slices.Clone(stored), func(c store.Campaign) bool { return c.Decided() })...)
	if err != nil {
		return nil, err
	}
	required, err := s.RequiresApproval(ctx, merchant)
	if err != nil {
		return nil, err
	}
	var repeats map[ident.ID][]Named
	if slices.ContainsFunc(stored, func(c store.Campaign) bool { return c.State == store.Draft }) {
		if repeats, err = s.repeatsOf(ctx, merchant); err != nil && problem.OutageIn(err) == nil { // Reading need not wait for the scheduler.
			return nil, err
		}
	}
	var (
		shown    = make([]Campaign, len(stored))
		launched []*Campaign
		batches  []ident.ID
	)
	for i, c := range stored {
		shown[i] = Campaign{
			ID: c.ID, Name: c.Name, State: c.State, TemplateID: c.Template, SegmentIDs: list(c.Segments),
			ExcludeSegmentIDs: list(c.Excluded), ChannelIDs: list(c.Channels), SendAt: orNull(c.SendAt), ExpiresAt: orNull(c.ExpiresAt),
			CreatedAt: c.CreatedAt, LaunchedAt: orNull(c.LaunchedAt), EndedAt: orNull(c.EndedAt),
			Progress: messaging.Progress{Reasons: map[messaging.Reason]int64{}}, Failure: c.Failure, EditedBy: c.EditedBy, Revision: c.Content,
			CopyOf: c.CopyOf, ArchivedAt: orNull(c.ArchivedAt), File: c.File, ServiceNotice: c.ServiceNotice, RepeatedBy: repeats[c.ID],
		}
		k := l.contentOf(&c)
		if k.Text.Version != 0 && (c.Confirmed != nil || !c.Decided()) {
			shown[i].Wording, shown[i].Version = &k.Text.Wording, k.Text.Version
		}
		if c.State == store.Scheduled || missed(&c) {
			shown[i].Sandbox = c.Confirmed != nil && c.Confirmed.Quote.Sandbox
			shown[i].KeepsOldText, shown[i].KeepsOldRules = l.keepsOldText(&c), l.oldRules(&c)
		}
		if c.Decided() {
			launched, batches = append(launched, &shown[i]), append(batches, c.Batch)
		} else {
			shown[i].Revision = revisionOf(&c, k)
		}
		if c.Approval.Content == shown[i].Revision {
			shown[i].Approval = &Approval{By: c.Approval.By, At: c.Approval.At}
		} else {
			shown[i].NeedsApproval = required && slices.Contains(unlaunched, c.State)
		}
	}
	if len(batches) == 0 {
		return shown, nil
	}
	progress, err := s.deps.Batches.Progress(ctx, merchant, batches)
	for i := range progress {
		launched[i].follow(progress[i])
	}
	return shown, err
}

// follow keeps a campaign preparing until the ledger has heard of its launch, so that it counts no message that the log
// does not list yet.
func (c *Campaign) follow(progress messaging.Progress) {
	if !progress.Staging {
		c.Progress = progress
		return
	}
	c.LaunchedAt = nil
	if c.State == store.Sending {
		c.State = store.Preparing
	}
}

func list(ids []ident.ID) []ident.ID { return append([]ident.ID{}, ids...) }

func orNull(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}
