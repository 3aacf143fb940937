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

// catalog holds the current templates and segments that some campaigns refer to. Deleted ones are absent.
type catalog struct {
	texts    map[ident.ID]messaging.TemplateText
	segments map[ident.ID]rule.Segment
}

// catalogOf loads the catalog of the given campaigns, with one call to each service.
func (s *Service) catalogOf(ctx context.Context, merchant ident.Merchant, campaigns ...store.Campaign) (cat catalog, err error) {
	var templates, segments []ident.ID
	for _, c := range campaigns {
		templates = append(templates, c.Template)
		segments = append(segments, c.Segments...)
		segments = append(segments, c.Excluded...)
	}
	cat.texts, err = s.deps.Batches.Texts(ctx, merchant, templates)
	if err != nil {
		return cat, err
	}
	slices.Sort(segments)
	cat.segments, err = s.deps.Audiences.Rules(ctx, merchant, slices.Compact(segments))
	return cat, err
}

// current returns what a campaign would send if it were launched now.
func (cat catalog) current(c *store.Campaign) store.Content {
	segment := func(id ident.ID) rule.Segment { return cmp.Or(cat.segments[id], rule.Segment{ID: id}) }
	content := store.Content{
		Text: cat.texts[c.Template], Audience: rule.Audience{Include: xslices.Map(c.Segments, segment), Exclude: xslices.Map(c.Excluded, segment)},
	}
	if c.File != nil {
		content.Audience = fileAudience(c)
	}
	return content
}

func fileAudience(c *store.Campaign) rule.Audience {
	return rule.Audience{Import: c.File.Import, Include: []rule.Segment{{Rule: cmp.Or(c.File.Rule, "true")}}, SkipRefusals: !c.ServiceNotice}
}

// contentOf returns the content that a campaign was launched with, or the current content if it is not launched.
func (cat catalog) contentOf(c *store.Campaign) store.Content {
	if c.Confirmed != nil {
		return c.Confirmed.Content
	}
	return cat.current(c)
}

// findWithContent returns a campaign, and its text and audience.
func (s *Service) findWithContent(ctx context.Context, merchant ident.Merchant, id ident.ID) (store.Campaign, store.Content, error) {
	c, err := s.find(ctx, merchant, id)
	if err != nil {
		return c, store.Content{}, err
	}
	cat, err := s.catalogOf(ctx, merchant, c)
	return c, cat.contentOf(&c), err
}

// parseContent returns the text ready to render, unless a part of the content was deleted.
func parseContent(content store.Content) (*sms.Template, error) {
	deleted := func(s rule.Segment) bool { return s.Rule == "" }
	switch {
	case slices.ContainsFunc(content.Audience.Include, deleted):
		return nil, errNoSegment.New().At("segment_ids")
	case slices.ContainsFunc(content.Audience.Exclude, deleted):
		return nil, errNoSegment.New().At("exclude_segment_ids")
	case content.Text.Version == 0:
		return nil, errNoTemplate.New().At("template_id")
	}
	return content.Text.Wording.Parse()
}

// revisionOf returns the content revision: a hash of all that decides a campaign's text, audience, channels and times.
// Stored approvals refer to it, so a new input must leave the hash unchanged for campaigns that do not use that input.
func revisionOf(c *store.Campaign, content store.Content) string {
	sum, wording := sha256.New(), content.Text.Wording
	fmt.Fprintf(sum, "%q %d %q %q %q %d %d %d", c.Name, c.Template, wording.Kind, wording.Signature, wording.Body,
		c.Channels, c.SendAt.UnixMilli(), c.ExpiresAt.UnixMilli())
	for _, segments := range [][]rule.Segment{content.Audience.Include, content.Audience.Exclude} {
		for _, segment := range segments {
			fmt.Fprintf(sum, " %d %q", segment.ID, segment.Rule)
		}
		fmt.Fprintln(sum)
	}
	if c.ServiceNotice || content.Text.Validity != 0 || c.File != nil {
		fmt.Fprintf(sum, "%t %d %d", c.ServiceNotice, content.Text.Validity, content.Audience.Import)
	}
	fmt.Fprint(sum, wording.FiledFor)
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

func sendOptionsOf(c *store.Campaign, content store.Content) messaging.SendOptions {
	terms := messaging.SendOptions{Version: content.Text.Version, Channels: c.Channels, Timezone: c.Timezone, ServiceNotice: c.ServiceNotice}
	if c.Confirmed != nil {
		terms.Quote = &c.Confirmed.Quote
	}
	return terms
}

// laterEditorsOf returns the people who last changed a campaign's wording or one of its rules, after it was last edited.
func (s *Service) laterEditorsOf(ctx context.Context, c *store.Campaign) ([]ident.ID, error) {
	if c.Confirmed != nil {
		return c.Confirmed.LaterEditors, nil
	}
	textEditor, err := s.deps.Batches.TextEditor(ctx, c.Merchant, c.Template, c.EditedAt)
	if err != nil {
		return nil, err
	}
	ruleEditors, err := s.deps.Audiences.RuleEditors(ctx, c.Merchant, slices.Concat(c.Segments, c.Excluded), c.EditedAt)
	return append(ruleEditors, textEditor), err
}
