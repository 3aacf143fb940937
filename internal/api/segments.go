package api

import (
	"context"
	"net/http"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/rule/tree"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/customer/segment"
	"github.com/hongyan-sms/hongyan/internal/service/ops/flow"
)

// Segment is a named rule that picks customers.
type Segment struct {
	ID        ident.ID           `json:"id"`
	Name      string             `json:"name"`
	Rule      string             `json:"rule"`
	Error     *Failure           `json:"error,omitempty" doc:"Why the rule no longer works, as when an attribute has changed its type."`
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

// SegmentChange changes a segment. What it leaves out stays as it is.
type SegmentChange struct {
	Name *string `json:"name,omitempty"`
	Rule *string `json:"rule,omitempty"`
}

// SegmentCount is how many customers a rule matches now.
type SegmentCount segment.Count

type countQuery struct {
	ID     textID `path:"id"`
	Sample int    `query:"sample" minimum:"0" maximum:"50" doc:"How many of the matching customers to show."`
}

func (s *server) segmentRoutes() {
	route(s, limitedAs(flow.AudienceQueries, operation("POST /segments/preview", "preview-segment", "Preview a segment", http.StatusOK, access.ReadCustomers, access.ReadPhones)),
		func(ctx context.Context, c caller, in *withBody[SegmentPreview]) (SegmentCount, error) {
			counted, err := s.Customer.Segments.Preview(ctx, c.Merchant.ID, in.Body.Rule, in.Body.Sample)
			return SegmentCount(counted), err
		})
	route(s, operation("POST /segments", "create-segment", "Create a segment", http.StatusCreated, access.WriteCustomers),
		func(ctx context.Context, c caller, in *withBody[NewSegment]) (Segment, error) {
			made, err := s.Customer.Segments.Create(ctx, c.Merchant.ID, in.Body.Name, in.Body.Rule)
			return presentSegment(ctx, made), err
		})
	route(s, operation("GET /segments", "list-segments", "List segments", http.StatusOK, access.ReadCustomers),
		func(ctx context.Context, c caller, in *page.Request) (page.Of[Segment], error) {
			listed, err := s.Customer.Segments.List(ctx, c.Merchant.ID, *in)
			return page.Map(listed, func(found segment.Segment) Segment { return presentSegment(ctx, found) }), err
		})
	route(s, operation("GET /segments/{id}", "get-segment", "Get a segment", http.StatusOK, access.ReadCustomers),
		func(ctx context.Context, c caller, in *byID) (Segment, error) {
			found, err := s.Customer.Segments.Get(ctx, c.Merchant.ID, in.ID.id())
			return presentSegment(ctx, found), err
		})
	route(s, limitedAs(flow.AudienceQueries, operation("GET /segments/{id}/count", "count-segment", "Count a segment", http.StatusOK, access.ReadCustomers)),
		func(ctx context.Context, c caller, in *countQuery) (SegmentCount, error) {
			counted, err := s.Customer.Segments.Count(ctx, c.Merchant.ID, in.ID.id(), in.Sample)
			return SegmentCount(counted), err
		})
	route(s, operation("PATCH /segments/{id}", "change-segment", "Change a segment", http.StatusOK, access.WriteCustomers),
		func(ctx context.Context, c caller, in *changeOf[SegmentChange]) (ChangedSegment, error) {
			changed, err := s.Customer.Segments.Update(ctx, c.Merchant.ID, in.ID.id(), in.Body.Name, in.Body.Rule, c.Actor.Person)
			if err != nil {
				return ChangedSegment{}, err
			}
			return ChangedSegment{presentSegment(ctx, changed), s.kept(ctx, c.Merchant.ID, campaign.Part{Segment: changed.ID})}, nil
		})
	route(s, operation("DELETE /segments/{id}", "delete-segment", "Delete a segment", http.StatusOK, access.WriteCustomers),
		func(ctx context.Context, c caller, in *byID) (Segment, error) {
			if err := s.CampaignCalls.CheckUnused(ctx, c.Merchant.ID, campaign.Part{Segment: in.ID.id()}); err != nil {
				return Segment{}, err
			}
			deleted, err := s.Customer.Segments.Delete(ctx, c.Merchant.ID, in.ID.id())
			return presentSegment(ctx, deleted), err
		})
	s.ruleRoutes()
}

func presentSegment(ctx context.Context, found segment.Segment) Segment {
	shown := Segment{
		ID: found.ID, Name: found.Name, Rule: found.Rule, Error: failureOf(ctx, found.Broken), Warnings: found.Warnings,
		CreatedAt: found.CreatedAt, UpdatedAt: found.UpdatedAt,
	}
	if !found.CountedAt.IsZero() && found.Broken == nil {
		shown.Count, shown.CountedAt = &found.Members, &found.CountedAt
	}
	return shown
}
