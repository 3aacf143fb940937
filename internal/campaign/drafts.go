package campaign

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/campaign/store"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/problem"
)

var (
	errTime = problem.Define(problem.Invalid, "invalid_time",
		"%q is not a time such as 2027-01-31T10:00:00+08:00 or 2027-01-31 10:00", "%q 不是有效的时间（如 2027-01-31 10:00）")
	errExpiry   = problem.Define(problem.Invalid, "expires_too_soon", "it would expire before it is sent", "活动在发送之前就会过期")
	errLaunched = problem.Define(problem.Conflict, "campaign_launched",
		"a campaign that was launched is kept, to account for its recipients", "已启动的活动须保留，以便核对每位收件人")
)

// JSON has no spelling for a later one.
const lastYear = 9999

// Change holds the fields of a draft to set. A nil leaves one as it is, and an empty time removes it.
type Change struct {
	Name                         *string
	Template                     *ident.ID
	Segments, Excluded, Channels []ident.ID
	SendAt, ExpiresAt            *string
}

// Create adds a draft. Times with no offset are in the given zone, as is the send window.
func (s *Service) Create(ctx context.Context, merchant ident.Merchant, zone string, fields Change) (Campaign, error) {
	c := store.Campaign{
		Merchant: merchant, ID: ident.New(), CreatedAt: time.Now().UTC().Truncate(time.Millisecond), Timezone: zone, State: store.Draft,
	}
	if err := fields.apply(&c); err != nil {
		return Campaign{}, err
	}
	if err := s.check(ctx, &c, false); err != nil {
		return Campaign{}, err
	}
	if err := s.needs.DB.Write(ctx, func(tx *db.Tx) error { return store.Save(ctx, tx, &c) }); err != nil {
		return Campaign{}, err
	}
	return s.present(ctx, c)
}

// Edit changes a campaign that has no messages yet. One that was scheduled or has failed becomes a draft again.
func (s *Service) Edit(ctx context.Context, merchant ident.Merchant, id ident.ID, fields Change) (Campaign, error) {
	trial, err := s.find(ctx, merchant, id)
	if err != nil {
		return Campaign{}, err
	}
	// Other services are asked before the transaction, never inside it.
	if err := errors.Join(fields.apply(&trial), s.check(ctx, &trial, false)); err != nil {
		return Campaign{}, err
	}
	return s.steer(ctx, merchant, id, func(e *edit) error {
		if err := e.require(store.Draft, store.Scheduled, store.Failed); err != nil {
			return err
		}
		e.State, e.Failure, e.DueAt, e.EndedAt = store.Draft, nil, time.Time{}, time.Time{}
		return fields.apply(&e.Campaign)
	})
}

// Delete removes a campaign that has no messages.
func (s *Service) Delete(ctx context.Context, merchant ident.Merchant, id ident.ID) (Campaign, error) {
	c, err := s.Get(ctx, merchant, id)
	if err != nil {
		return Campaign{}, err
	}
	deleted, err := store.DeleteUnlaunched(ctx, s.needs.DB, merchant, id)
	if err == nil && !deleted {
		err = errLaunched.New()
	}
	return c, err
}

func (f Change) apply(c *store.Campaign) error {
	if f.Name != nil {
		c.Name = *f.Name
	}
	if f.Template != nil {
		c.Template = *f.Template
	}
	for stored, given := range map[*[]ident.ID][]ident.ID{&c.Segments: f.Segments, &c.Excluded: f.Excluded, &c.Channels: f.Channels} {
		if given != nil {
			*stored = given
		}
	}
	err := errors.Join(problem.In("send_at", readTime(f.SendAt, c.Timezone, &c.SendAt)),
		problem.In("expires_at", readTime(f.ExpiresAt, c.Timezone, &c.ExpiresAt)))
	if err == nil && !c.ExpiresAt.IsZero() && !c.ExpiresAt.After(c.SendAt) {
		return errExpiry.New().At("expires_at")
	}
	return err
}

func readTime(text *string, zone string, into *time.Time) error {
	if text == nil {
		return nil
	}
	if *into = (time.Time{}); *text == "" {
		return nil
	}
	location, err := time.LoadLocation(zone)
	if err != nil {
		return err
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if at, err := time.ParseInLocation(layout, strings.Replace(*text, " ", "T", 1), location); err == nil && at.Unix() > 0 && at.UTC().Year() <= lastYear {
			*into = at.UTC().Truncate(time.Millisecond)
			return nil
		}
	}
	return errTime.New(*text)
}

// check asks the other services about what a campaign names.
func (s *Service) check(ctx context.Context, c *store.Campaign, launching bool) error {
	if err := s.needs.Audiences.Check(ctx, c.Merchant, c.Segments); err != nil {
		return problem.In("segment_ids", err)
	}
	if err := s.needs.Audiences.Check(ctx, c.Merchant, c.Excluded); err != nil {
		return problem.In("exclude_segment_ids", err)
	}
	return s.needs.Batches.Check(ctx, c.Merchant, c.Template, c.Channels, launching)
}
