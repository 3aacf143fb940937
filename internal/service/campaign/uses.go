package campaign

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

const maxQuotedNames = 10

var errNoticeText = problem.Define(problem.Forbidden, "forbidden",
	"these service notices send this text, also to those who opted out: %s. Only somebody who may change the settings can edit it",
	"以下服务通知使用此内容，且会发给已退订的客户：%s。只有可修改设置的成员才能编辑")

var errInUse = problem.Define(problem.Conflict, "in_use",
	"these scheduled or recurring campaigns need it: %s. Change or cancel them first", "以下定时或周期活动正在使用它：%s。请先修改或终止这些活动")

// Named is the ID and the name of a campaign or a job.
type Named struct {
	ID   ident.ID `json:"id"`
	Name string   `json:"name"`
}

// Resource identifies a template, a segment or a channel that campaigns may use.
type Resource struct {
	Template, Segment, Channel ident.ID
	// OnlyChannel is set if Channel is the merchant's only one, which campaigns that name no channel therefore use.
	OnlyChannel bool
	// Price is the channel's current price. Only ListUnaffected reads it.
	Price string
}

func (p Resource) usedBy(c *store.Campaign) bool {
	return c.Template == p.Template || slices.Contains(c.Segments, p.Segment) || slices.Contains(c.Excluded, p.Segment) ||
		slices.Contains(c.Channels, p.Channel) || p.OnlyChannel && len(c.Channels) == 0
}

// upcoming returns the scheduled campaigns, and the drafts that a job repeats.
func (s *Service) upcoming(ctx context.Context, merchant ident.Merchant) ([]store.Campaign, error) {
	jobs, err := s.repeatsOf(ctx, merchant)
	if err != nil {
		return nil, err
	}
	found, err := store.ScheduledOr(ctx, s.deps.DB, merchant, slices.Collect(maps.Keys(jobs)))
	return slices.DeleteFunc(found, func(c store.Campaign) bool { return c.State != store.Scheduled && c.State != store.Draft }), err
}

// CheckUnused returns a conflict that names the scheduled and recurring campaigns that use a resource, if any do.
func (s *Service) CheckUnused(ctx context.Context, merchant ident.Merchant, resource Resource) error {
	campaigns, err := s.upcoming(ctx, merchant)
	var users []Named
	for _, c := range campaigns {
		if resource.usedBy(&c) {
			users = append(users, Named{c.ID, c.Name})
		}
	}
	if len(users) > 0 {
		return errInUse.New(quoteNames(users))
	}
	return err
}

// CheckNoServiceNotice returns a refusal that names the service notices that an edit of the template would change, if any.
func (s *Service) CheckNoServiceNotice(ctx context.Context, merchant ident.Merchant, template ident.ID) error {
	notices, err := store.ServiceNoticeDrafts(ctx, s.deps.DB, merchant, template)
	if len(notices) > 0 {
		return errNoticeText.New(quoteNames(xslices.Map(notices, func(c store.Campaign) Named { return Named{c.ID, c.Name} })))
	}
	return err
}

// ListUnaffected returns the scheduled campaigns that keep an earlier text of a template, rule of a segment or price of a channel.
func (s *Service) ListUnaffected(ctx context.Context, merchant ident.Merchant, resource Resource) ([]Named, error) {
	outdated := []Named{}
	scheduled, err := store.ScheduledOr(ctx, s.deps.DB, merchant, nil)
	scheduled = slices.DeleteFunc(scheduled, func(c store.Campaign) bool { return !resource.usedBy(&c) })
	if len(scheduled) == 0 {
		return outdated, err
	}
	cat, err := s.catalogOf(ctx, merchant, scheduled...)
	for _, c := range scheduled {
		if resource.Template != 0 && cat.keepsOldText(&c) || slices.Contains(cat.oldRules(&c), resource.Segment) || keepsOldPrice(&c, resource) {
			outdated = append(outdated, Named{c.ID, c.Name})
		}
	}
	return outdated, err
}

func (cat catalog) keepsOldText(c *store.Campaign) bool {
	return cat.contentOf(c).Text != cat.texts[c.Template]
}

func keepsOldPrice(c *store.Campaign, resource Resource) bool {
	if c.Confirmed == nil {
		return false
	}
	tariff := c.Confirmed.Quote.Tariff
	rate, priced := tariff.Rates[resource.Channel]
	return priced && rate.Price.In(tariff.Currency) != resource.Price
}

// oldRules returns the segments whose rules have changed since a campaign was launched.
func (cat catalog) oldRules(c *store.Campaign) (changed []ident.ID) {
	kept := cat.contentOf(c).Audience
	for _, segment := range slices.Concat(kept.Include, kept.Exclude) {
		if segment.ID != 0 && segment.Rule != cat.segments[segment.ID].Rule {
			changed = append(changed, segment.ID)
		}
	}
	return changed
}

func quoteNames(all []Named) *problem.Problem {
	names := xslices.Map(all[:min(len(all), maxQuotedNames)], func(n Named) string { return "“" + n.Name + "”" })
	if len(all) > maxQuotedNames {
		names = append(names, "…")
	}
	return &problem.Problem{English: strings.Join(names, ", "), Chinese: strings.Join(names, "、")}
}

// RuleInUse is an audience rule of a scheduled or recurring campaign, and the fields that its text prints.
type RuleInUse struct {
	Campaign, Rule string
	Prints         []string
}

// RulesInUse returns the audience rules of a merchant's scheduled and recurring campaigns.
func (s *Service) RulesInUse(ctx context.Context, merchant ident.Merchant) (kept []RuleInUse, err error) {
	campaigns, err := s.upcoming(ctx, merchant)
	if err != nil || len(campaigns) == 0 {
		return nil, err
	}
	cat, err := s.catalogOf(ctx, merchant, campaigns...)
	for _, c := range campaigns {
		content := cat.contentOf(&c)
		if template, err := parseContent(content); err == nil {
			for _, segment := range slices.Concat(content.Audience.Include, content.Audience.Exclude) {
				kept = append(kept, RuleInUse{c.Name, segment.Rule, template.Fields()})
			}
		}
	}
	return kept, err
}
