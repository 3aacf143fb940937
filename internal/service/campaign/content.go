package campaign

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

var (
	errNoTemplate = problem.Define(problem.Invalid, "template_not_found", "its template was deleted; choose another", "所用模板已被删除，请另选一个")
	errNoSegment  = problem.Define(problem.Invalid, "segment_not_found", "one of its segments was deleted; choose another", "所用人群已被删除，请另选一个")
)

// catalog is the templates and segments that some campaigns name, as they stand. What was deleted is missing from it.
type catalog struct {
	texts    map[ident.ID]messaging.Text
	segments map[ident.ID]rule.Segment
}

// catalogOf asks each service once for all the campaigns.
func (s *Service) catalogOf(ctx context.Context, merchant ident.Merchant, campaigns ...store.Campaign) (l catalog, err error) {
	var templates, segments []ident.ID
	for _, c := range campaigns {
		templates, segments = append(templates, c.Template), append(append(segments, c.Segments...), c.Excluded...)
	}
	if l.texts, err = s.deps.Batches.Texts(ctx, merchant, templates); err != nil {
		return l, err
	}
	slices.Sort(segments)
	l.segments, err = s.deps.Audiences.Rules(ctx, merchant, slices.Compact(segments))
	return l, err
}

// current is what a campaign would send if it were launched now.
func (l catalog) current(c *store.Campaign) store.Content {
	segment := func(id ident.ID) rule.Segment { return cmp.Or(l.segments[id], rule.Segment{ID: id}) }
	k := store.Content{
		Text: l.texts[c.Template], Audience: rule.Audience{Include: xslices.Map(c.Segments, segment), Exclude: xslices.Map(c.Excluded, segment)},
	}
	if c.File != nil {
		k.Audience = rowsOf(c)
	}
	return k
}

func rowsOf(c *store.Campaign) rule.Audience {
	return rule.Audience{Import: c.File.Import, Include: []rule.Segment{{Rule: cmp.Or(c.File.Rule, "true")}}, Willing: !c.ServiceNotice}
}

// contentOf is what a campaign was launched with, or else what it would be.
func (l catalog) contentOf(c *store.Campaign) store.Content {
	if c.Confirmed != nil {
		return c.Confirmed.Content
	}
	return l.current(c)
}

// findWithContent returns a campaign, and what it sends to whom.
func (s *Service) findWithContent(ctx context.Context, merchant ident.Merchant, id ident.ID) (store.Campaign, store.Content, error) {
	c, err := s.find(ctx, merchant, id)
	if err != nil {
		return c, store.Content{}, err
	}
	l, err := s.catalogOf(ctx, merchant, c)
	return c, l.contentOf(&c), err
}

// parse returns the text ready to render, unless a part of the content was deleted.
func parse(k store.Content) (*sms.Template, error) {
	deleted := func(s rule.Segment) bool { return s.Rule == "" }
	switch {
	case slices.ContainsFunc(k.Audience.Include, deleted):
		return nil, errNoSegment.New().At("segment_ids")
	case slices.ContainsFunc(k.Audience.Exclude, deleted):
		return nil, errNoSegment.New().At("exclude_segment_ids")
	case k.Text.Version == 0:
		return nil, errNoTemplate.New().At("template_id")
	}
	return k.Text.Wording.Parse()
}

// revisionOf changes with anything that decides what a campaign says, to whom, through what and when. Approvals are
// stored by it, so what is added to it must leave it as it was for campaigns that do not use the addition.
func revisionOf(c *store.Campaign, k store.Content) string {
	sum, wording := sha256.New(), k.Text.Wording
	fmt.Fprintf(sum, "%q %d %q %q %q %d %d %d", c.Name, c.Template, wording.Kind, wording.Signature, wording.Body,
		c.Channels, c.SendAt.UnixMilli(), c.ExpiresAt.UnixMilli())
	for _, segments := range [][]rule.Segment{k.Audience.Include, k.Audience.Exclude} {
		for _, segment := range segments {
			fmt.Fprintf(sum, " %d %q", segment.ID, segment.Rule)
		}
		fmt.Fprintln(sum)
	}
	if c.ServiceNotice || k.Text.Validity != 0 || c.File != nil {
		fmt.Fprintf(sum, "%t %d %d", c.ServiceNotice, k.Text.Validity, k.Audience.Import)
	}
	fmt.Fprint(sum, wording.FiledFor)
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

func termsOf(c *store.Campaign, k store.Content) messaging.Terms {
	terms := messaging.Terms{Version: k.Text.Version, Channels: c.Channels, Timezone: c.Timezone, ServiceNotice: c.ServiceNotice}
	if c.Confirmed != nil {
		terms.Quote = &c.Confirmed.Quote
	}
	return terms
}

// revisersOf returns the people who last changed a campaign's wording or one of its rules, after it was last edited.
func (s *Service) revisersOf(ctx context.Context, c *store.Campaign) ([]ident.ID, error) {
	if c.Confirmed != nil {
		return c.Confirmed.Revisers, nil
	}
	ofWording, err := s.deps.Batches.Reviser(ctx, c.Merchant, c.Template, c.EditedAt)
	if err != nil {
		return nil, err
	}
	ofRules, err := s.deps.Audiences.Revisers(ctx, c.Merchant, slices.Concat(c.Segments, c.Excluded), c.EditedAt)
	return append(ofRules, ofWording), err
}
