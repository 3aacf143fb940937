package chase

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

const linkTTL = 7 * 24 * time.Hour

var (
	errLink = problem.Define(problem.NotFound, "link_not_found",
		"this link is not valid, or is over 7 days old; use the one in your latest digest", "链接无效或已超过 7 天，请使用最新提醒中的链接")
	errNotListed = problem.Define(problem.Invalid, "receivable_not_found", "this digest does not list that receivable, or it is paid", "此提醒中没有这笔应收，或已结清")
)

// linkTo returns the signed link to a digest. The secret is in the URL's fragment, which browsers do not send, so it
// reaches no server's log.
func linkTo(deps *Deps, digest store.Digest, to *store.Person) string {
	subject := strings.Join([]string{digest.Merchant.String(), digest.ID.String(), to.ID.String()}, ".")
	return deps.PublicURL + "/digest#" + deps.Links.Sign(subject, deps.Clock().Add(linkTTL))
}

// openLink verifies a link, and returns its holder and its digest. It refuses the link of somebody who has left.
func (s *Service) openLink(ctx context.Context, secret string) (*merchantState, *store.Person, DigestText, error) {
	subject, _, ok := s.deps.Links.Verify(secret, s.deps.Clock())
	ids := strings.Split(subject, ".")
	if !ok || len(ids) != 3 {
		return nil, nil, DigestText{}, errLink.New()
	}
	state, err := s.loadState(ctx, ident.Merchant(ident.Parse(ids[0])))
	if err != nil {
		return nil, nil, DigestText{}, err
	}
	holder := state.staff.ByID(ident.Parse(ids[2]))
	if holder == nil || holder.Left {
		return nil, nil, DigestText{}, errLink.New()
	}
	text, err := state.read(ctx, ident.Parse(ids[1]))
	return state, holder, text, err
}

// ReadByLink returns the digest that a link was sent in.
func (s *Service) ReadByLink(ctx context.Context, secret string) (DigestText, error) {
	_, _, text, err := s.openLink(ctx, secret)
	return text, err
}

// ActByLink records what a link's holder did about one of its digest's receivables.
func (s *Service) ActByLink(ctx context.Context, secret string, receivable ident.ID, action NewAction) (TimelineEntry, error) {
	state, holder, text, err := s.openLink(ctx, secret)
	if err != nil {
		return TimelineEntry{}, err
	}
	if !slices.ContainsFunc(text.Items, func(it DigestItem) bool { return it.ID == receivable }) {
		return TimelineEntry{}, errNotListed.New().At("receivable_id")
	}
	return s.Act(ctx, state.Merchant, receivable, cmp.Or(holder.Name, holder.Code), action)
}
