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

const mostNamed = 10

var errNoticeText = problem.Define(problem.Forbidden, "forbidden",
	"these service notices send this text, also to those who opted out: %s. Only somebody who may change the settings can edit it",
	"以下服务通知使用此内容，且会发给已退订的客户：%s。只有可修改设置的成员才能编辑")

var errInUse = problem.Define(problem.Conflict, "in_use",
	"these scheduled or recurring campaigns need it: %s. Change or cancel them first", "以下定时或周期活动正在使用它：%s。请先修改或终止这些活动")

// Named is a campaign or a job.
type Named struct {
	ID   ident.ID `json:"id"`
	Name string   `json:"name"`
}

// Part is one thing that campaigns use.
type Part struct {
	Template, Segment, Channel ident.ID
	// OnlyChannel is set if campaigns that name no channel have no other.
	OnlyChannel bool
	// Price is the channel's by now, for Keepers.
	Price string
}

func (p Part) usedBy(c *store.Campaign) bool {
	return c.Template == p.Template || slices.Contains(c.Segments, p.Segment) || slices.Contains(c.Excluded, p.Segment) ||
		slices.Contains(c.Channels, p.Channel) || p.OnlyChannel && len(c.Channels) == 0
}

// coming returns the scheduled campaigns, and the drafts that a job repeats.
func (s *Service) coming(ctx context.Context, merchant ident.Merchant) ([]store.Campaign, error) {
	jobs, err := s.repeatsOf(ctx, merchant)
	if err != nil {
		return nil, err
	}
	found, err := store.ScheduledOr(ctx, s.deps.DB, merchant, slices.Collect(maps.Keys(jobs)))
	return slices.DeleteFunc(found, func(c store.Campaign) bool { return c.State != store.Scheduled && c.State != store.Draft }), err
}

// CheckUnused returns a conflict that names the scheduled and recurring campaigns that use a part, if any do.
func (s *Service) CheckUnused(ctx context.Context, merchant ident.Merchant, part Part) error {
	coming, err := s.coming(ctx, merchant)
	var users []Named
	for _, c := range coming {
		if part.usedBy(&c) {
			users = append(users, Named{c.ID, c.Name})
		}
	}
	if len(users) > 0 {
		return errInUse.New(quoted(users))
	}
	return err
}

// CheckNoServiceNotice returns a refusal that names the service notices that would take up an edit of a template, if any would.
func (s *Service) CheckNoServiceNotice(ctx context.Context, merchant ident.Merchant, template ident.ID) error {
	notices, err := store.ServiceNoticeDrafts(ctx, s.deps.DB, merchant, template)
	if len(notices) > 0 {
		return errNoticeText.New(quoted(xslices.Map(notices, func(c store.Campaign) Named { return Named{c.ID, c.Name} })))
	}
	return err
}

// Keepers returns the scheduled campaigns that keep an earlier text of a template, rule of a segment or price of a channel.
func (s *Service) Keepers(ctx context.Context, merchant ident.Merchant, part Part) ([]Named, error) {
	keepers := []Named{}
	scheduled, err := store.ScheduledOr(ctx, s.deps.DB, merchant, nil)
	if scheduled = slices.DeleteFunc(scheduled, func(c store.Campaign) bool { return !part.usedBy(&c) }); len(scheduled) == 0 {
		return keepers, err
	}
	l, err := s.catalogOf(ctx, merchant, scheduled...)
	for _, c := range scheduled {
		if part.Template != 0 && l.keepsOldText(&c) || slices.Contains(l.oldRules(&c), part.Segment) || keepsOldPrice(&c, part) {
			keepers = append(keepers, Named{c.ID, c.Name})
		}
	}
	return keepers, err
}

func (l catalog) keepsOldText(c *store.Campaign) bool {
	return l.contentOf(c).Text != l.texts[c.Template]
}

func keepsOldPrice(c *store.Campaign, part Part) bool {
	if c.Confirmed == nil {
		return false
	}
	tariff := c.Confirmed.Quote.Tariff
	rate, priced := tariff.Rates[part.Channel]
	return priced && rate.Price.In(tariff.Currency) != part.Price
}

// oldRules returns the segments whose rules have changed since a campaign was launched.
func (l catalog) oldRules(c *store.Campaign) (changed []ident.ID) {
	kept := l.contentOf(c).Audience
	for _, segment := range slices.Concat(kept.Include, kept.Exclude) {
		if segment.ID != 0 && segment.Rule != l.segments[segment.ID].Rule {
			changed = append(changed, segment.ID)
		}
	}
	return changed
}

func quoted(all []Named) *problem.Problem {
	names := xslices.Map(all[:min(len(all), mostNamed)], func(n Named) string { return "“" + n.Name + "”" })
	if len(all) > mostNamed {
		names = append(names, "…")
	}
	return &problem.Problem{English: strings.Join(names, ", "), Chinese: strings.Join(names, "、")}
}

// Kept is a rule that a coming campaign goes by, and the fields that its text prints.
type Kept struct {
	Campaign, Rule string
	Prints         []string
}

// KeptRules returns those of a merchant's scheduled and recurring campaigns.
func (s *Service) KeptRules(ctx context.Context, merchant ident.Merchant) (kept []Kept, err error) {
	coming, err := s.coming(ctx, merchant)
	if err != nil || len(coming) == 0 {
		return nil, err
	}
	l, err := s.catalogOf(ctx, merchant, coming...)
	for _, c := range coming {
		k := l.contentOf(&c)
		if template, err := parse(k); err == nil {
			for _, segment := range slices.Concat(k.Audience.Include, k.Audience.Exclude) {
				kept = append(kept, Kept{c.Name, segment.Rule, template.Fields()})
			}
		}
	}
	return kept, err
}
