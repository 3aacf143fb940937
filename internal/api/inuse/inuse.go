// Package inuse serves the routes that change or delete a segment, a template or a channel. It asks the campaign service
// which campaigns use the resource.
package inuse

import (
	"context"
	"log/slog"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
)

// Campaigns calls the campaign service, which may be on another node.
type Campaigns struct {
	// CheckUnused returns an error that names the campaigns which need a resource, if any do.
	CheckUnused func(context.Context, ident.Merchant, campaign.Resource) error
	// ListUnaffected lists the scheduled campaigns that keep the version of a resource which they were launched with.
	ListUnaffected func(context.Context, ident.Merchant, campaign.Resource) ([]campaign.Named, error)
	Log            *slog.Logger
}

// Unaffected is the part of an edit's response that lists the campaigns which the edit does not reach.
type Unaffected struct {
	KeptBy []campaign.Named `json:"kept_by" nullable:"false" doc:"The scheduled campaigns that keep what they were launched with."`
}

// UnaffectedBy lists the campaigns that an edit of a resource did not reach. It logs a failure and returns an empty list,
// since the edit has been made and an error would suggest otherwise.
func (c Campaigns) UnaffectedBy(ctx context.Context, merchant ident.Merchant, edited campaign.Resource) Unaffected {
	campaigns, err := c.ListUnaffected(ctx, merchant, edited)
	if err != nil {
		c.Log.WarnContext(ctx, "an edit's answer lacks the campaigns that keep the old", "error", err)
	}
	return Unaffected{KeptBy: append([]campaign.Named{}, campaigns...)}
}
