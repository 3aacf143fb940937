package customerapi

import (
	"context"
	"net/http"
	"time"

	"github.com/hongyan-sms/hongyan/internal/api/inuse"
	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/rule/tree"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/customer/segment"
	"github.com/hongyan-sms/hongyan/internal/service/ops/flow"
)

// ChangedSegment is a segment after an edit.
type ChangedSegment struct {
	Segment
	inuse.Unaffected
}

// Segment is a named rule that selects customers.
type Segment struct {
	ID        ident.ID           `json:"id"`
	Name      string             `json:"name"`
	Rule      string             `json:"rule"`
	Error     *rest.Failure      `json:"error,omitempty" doc:"Why the rule no longer works, as when an attribute has changed its type."`
	Warnings  []tree.RuleWarning `json:"warnings,omitempty" nullable:"false" doc:"Where the rule may not pick those who were meant."`
	Count     *int               `json:"count" doc:"How many customers it had at counted_at. Null until the hourly job has counted its present rule."`
	CountedAt *time.Time         `json:"counted_at"`
	CreatedAt time.Time          `json:"created_at"`
	UpdatedAt time.Time          `json:"updated_at"`
}

// SegmentPreview is a rule to count.
type SegmentPreview struct {
	Rule   string `json:"rule" example:"city == \"上海\" && points >= 500"`
	Sample int    `json:"sample,omitempty" minimum:"0" maximum:"50" doc:"How many of the matching customers to show."`
}

// NewSegment is a segment to create.
type NewSegment struct {
	Name string `json:"name"`
	Rule string `json:"rule"`
}

// SegmentChange changes a segment. An absent field is left unchanged.
type SegmentChange struct {
	Name *string `json:"name,omitempty"`
	Rule *string `json:"rule,omitempty"`
}

// SegmentCount is how many customers a rule matches now.
type SegmentCount segment.Count

type countSegmentInput struct {
	ID     rest.TextID `path:"id"`
	Sample int         `query:"sample" minimum:"0" maximum:"50" doc:"How many of the matching customers to show."`
}

func (h *handlers) segmentRoutes() {
	rest.Route(h.router, rest.Operation("POST /segments/preview", "preview-segment", "Preview a segment", http.StatusOK, access.ReadCustomers, access.ReadPhones).
		WithRateLimit(flow.AudienceQueries),
		h.previewSegment)
	rest.Route(h.router, rest.Operation("POST /segments", "create-segment", "Create a segment", http.StatusCreated, access.WriteCustomers),
		h.createSegment)
	rest.Route(h.router, rest.Operation("GET /segments", "list-segments", "List segments", http.StatusOK, access.ReadCustomers),
		h.listSegments)
	rest.Route(h.router, rest.Operation("GET /segments/{id}", "get-segment", "Get a segment", http.StatusOK, access.ReadCustomers),
		h.getSegment)
	rest.Route(h.router, rest.Operation("GET /segments/{id}/count", "count-segment", "Count a segment", http.StatusOK, access.ReadCustomers).
		WithRateLimit(flow.AudienceQueries),
		h.countSegment)
	rest.Route(h.router, rest.Operation("PATCH /segments/{id}", "change-segment", "Change a segment", http.StatusOK, access.WriteCustomers),
		h.changeSegment)
	rest.Route(h.router, rest.Operation("DELETE /segments/{id}", "delete-segment", "Delete a segment", http.StatusOK, access.WriteCustomers),
		h.deleteSegment)
}

func (h *handlers) previewSegment(ctx context.Context, c rest.Caller, in *rest.WithBody[SegmentPreview]) (SegmentCount, error) {
	counted, err := h.Customer.Segments.Preview(ctx, c.Merchant.ID, in.Body.Rule, in.Body.Sample)
	return SegmentCount(counted), err
}

func (h *handlers) createSegment(ctx context.Context, c rest.Caller, in *rest.WithBody[NewSegment]) (Segment, error) {
	created, err := h.Customer.Segments.Create(ctx, c.Merchant.ID, in.Body.Name, in.Body.Rule)
	return toSegment(ctx, created), err
}

func (h *handlers) listSegments(ctx context.Context, c rest.Caller, in *page.Request) (page.Of[Segment], error) {
	listed, err := h.Customer.Segments.List(ctx, c.Merchant.ID, *in)
	return page.Map(listed, func(found segment.Segment) Segment { return toSegment(ctx, found) }), err
}

func (h *handlers) getSegment(ctx context.Context, c rest.Caller, in *rest.ByID) (Segment, error) {
	found, err := h.Customer.Segments.Get(ctx, c.Merchant.ID, in.ID.Parse())
	return toSegment(ctx, found), err
}

func (h *handlers) countSegment(ctx context.Context, c rest.Caller, in *countSegmentInput) (SegmentCount, error) {
	counted, err := h.Customer.Segments.Count(ctx, c.Merchant.ID, in.ID.Parse(), in.Sample)
	return SegmentCount(counted), err
}

func (h *handlers) changeSegment(ctx context.Context, c rest.Caller, in *rest.ByIDWithBody[SegmentChange]) (ChangedSegment, error) {
	changed, err := h.Customer.Segments.Update(ctx, c.Merchant.ID, in.ID.Parse(), in.Body.Name, in.Body.Rule, c.Actor.Person)
	if err != nil {
		return ChangedSegment{}, err
	}
	return ChangedSegment{Segment: toSegment(ctx, changed), Unaffected: h.InUse.UnaffectedBy(ctx, c.Merchant.ID, campaign.Resource{Segment: changed.ID})}, nil
}

func (h *handlers) deleteSegment(ctx context.Context, c rest.Caller, in *rest.ByID) (Segment, error) {
	if err := h.InUse.CheckUnused(ctx, c.Merchant.ID, campaign.Resource{Segment: in.ID.Parse()}); err != nil {
		return Segment{}, err
	}
	deleted, err := h.Customer.Segments.Delete(ctx, c.Merchant.ID, in.ID.Parse())
	return toSegment(ctx, deleted), err
}

func toSegment(ctx context.Context, found segment.Segment) Segment {
	shown := Segment{
		ID: found.ID, Name: found.Name, Rule: found.Rule, Error: rest.FailureOf(ctx, found.Broken), Warnings: found.Warnings,
		CreatedAt: found.CreatedAt, UpdatedAt: found.UpdatedAt,
	}
	if !found.CountedAt.IsZero() && found.Broken == nil {
		shown.Count = &found.Members
		shown.CountedAt = &found.CountedAt
	}
	return shown
}
