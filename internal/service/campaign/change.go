package campaign

import (
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

// Change holds the fields of a draft to set. A nil field is left as it is, and an empty time removes the stored time.
type Change struct {
	By access.Actor
	// MayChangeSettings is whether By may change the merchant's settings, which editing a service notice requires.
	MayChangeSettings bool

	Name              *string
	Template          *ident.ID
	Segments          []ident.ID
	SendAt, ExpiresAt *string
	Options
}

// Options is the optional fields of a Change. The API embeds it in its request bodies, so a field added here needs
// only its line in apply.
type Options struct {
	File              *File      `json:"file,omitempty" doc:"Takes the place of segments. It needs phones:read."`
	ExcludeSegmentIDs []ident.ID `json:"exclude_segment_ids,omitempty" maxItems:"50"`
	ChannelIDs        []ident.ID `json:"channel_ids,omitempty" maxItems:"50" doc:"All of the merchant's by default."`
	ServiceNotice     *bool      `json:"service_notice,omitempty" doc:"Lets a notice pass the opt-outs and the send window by. It needs settings:write."`
}

// apply sets the fields in c, and withdraws its approval.
func (f Change) apply(c *store.Campaign, now time.Time) error {
	c.EditedBy, c.EditedAt = f.By, now
	c.Approval = store.Approval{}
	if f.Name != nil {
		c.Name = *f.Name
	}
	if f.Template != nil {
		c.Template = *f.Template
	}
	if f.ServiceNotice != nil {
		c.ServiceNotice = *f.ServiceNotice
	}
	if c.ServiceNotice && !f.MayChangeSettings {
		return errNoticeForbidden.New().At("service_notice")
	}
	if f.Segments != nil {
		c.Segments = f.Segments
	}
	if f.ExcludeSegmentIDs != nil {
		c.Excluded = f.ExcludeSegmentIDs
	}
	if f.ChannelIDs != nil {
		c.Channels = f.ChannelIDs
	}
	if f.File != nil || f.Segments != nil { // Choosing segments removes the file.
		c.File = f.File
	}
	err := errors.Join(problem.In("send_at", setTime(&c.SendAt, f.SendAt, c.Timezone)),
		problem.In("expires_at", setTime(&c.ExpiresAt, f.ExpiresAt, c.Timezone)))
	if err != nil {
		return err
	}
	if !c.ExpiresAt.IsZero() && !c.ExpiresAt.After(c.SendAt) {
		return errExpiry.New().At("expires_at")
	}
	return nil
}

// setTime parses text into field, unless text is nil.
func setTime(field *time.Time, text *string, zone string) (err error) {
	if text != nil {
		*field, err = date.ParseTime(*text, zone)
	}
	return err
}
