package directory

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

const maxUsersNamed = 10

var (
	errInSegments = problem.Define(problem.Conflict, "in_use",
		"“%s” is used by these segments: %s. Take it out of their rules first", "以下人群的规则用到了“%s”：%s。请先从规则中移除")
	errInCampaigns = problem.Define(problem.Conflict, "in_use",
		"“%s” is used by these campaigns, which have yet to go out: %s. Change or cancel them first", "以下待发送的活动用到了“%s”：%s。请先修改或取消这些活动")
)

// NamedRule is a rule with the name of the segment or the campaign that it belongs to.
type NamedRule struct {
	Name, Rule string
	// TemplateFields holds the fields that a campaign's text uses.
	TemplateFields []string
}

// usage reports whether a rule needs the tag or the attribute with a field.Key.
type usage func(r NamedRule, key string) bool

func usesTag(r NamedRule, key string) bool {
	_, tags := rule.Names(r.Rule)
	return slices.Contains(tags, key)
}

func usesAttribute(r NamedRule, key string) bool {
	fields, _ := rule.Names(r.Rule)
	return slices.Contains(fields, key) || slices.Contains(r.TemplateFields, key)
}

// refuseIfUsed returns a problem if a segment or an unsent campaign uses a tag or an attribute. It calls another
// service, so it must not run inside a transaction.
func (d *Directory) refuseIfUsed(ctx context.Context, merchant ident.Merchant, name string, uses usage) error {
	segments, err := store.SegmentsBefore(ctx, d.db, merchant, math.MaxInt64, math.MaxInt32)
	if err != nil {
		return fmt.Errorf("list segments: %w", err)
	}
	rules := make([]NamedRule, len(segments))
	for i, segment := range segments {
		rules[i] = NamedRule{Name: segment.Name, Rule: segment.Rule}
	}
	if err := inUseError(errInSegments, name, rules, uses); err != nil {
		return err
	}
	if d.CampaignRules == nil {
		return nil
	}
	if rules, err = d.CampaignRules(ctx, merchant); err != nil {
		return err
	}
	return inUseError(errInCampaigns, name, rules, uses)
}

func inUseError(inUse *problem.Definition, name string, rules []NamedRule, uses usage) error {
	var users []string
	for _, r := range rules {
		if quoted := "“" + r.Name + "”"; !slices.Contains(users, quoted) && uses(r, field.Key(name)) {
			if len(users) == maxUsersNamed {
				users = append(users, "…")
				break
			}
			users = append(users, quoted)
		}
	}
	if users == nil {
		return nil
	}
	return inUse.New(name, &problem.Problem{English: strings.Join(users, ", "), Chinese: strings.Join(users, "、")})
}
