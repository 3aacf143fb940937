package campaign

import (
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

var (
	errUnapproved = problem.Define(problem.Conflict, "approval_required",
		"a second person must approve the campaign as it now stands", "活动的当前内容须由另一位成员审批通过")
	errApprovalLapsed = problem.Define(problem.Conflict, "approval_required",
		"the wording or a segment's rule changed after the campaign was approved; it must be approved again", "审批通过后，模板内容或人群规则已被修改，须重新审批")
	errApproverNotUser = problem.Define(problem.Forbidden, "approver_not_a_user", "a person who is signed in approves a campaign, not an API key", "活动须由已登录的成员审批，不能使用 API 密钥")
	errOwnEdit         = problem.Define(problem.Conflict, "approver_is_editor", "whoever last edited a campaign cannot approve it", "不能审批自己最后编辑的活动")
	errOwnRevision     = problem.Define(problem.Conflict, "approver_is_editor",
		"you changed the campaign's wording or a segment's rule, so somebody else must approve it", "您修改过此活动的模板内容或人群规则，须由其他成员审批")
)

// Approval is a second person's consent to one revision of a campaign.
type Approval struct {
	By access.Actor `json:"by"`
	At time.Time    `json:"at"`
	_  struct{}     `nullable:"true"`
}

// RequiresApproval reports whether a merchant's campaigns need a second person's approval.
func (s *Service) RequiresApproval(ctx context.Context, merchant ident.Merchant) (bool, error) {
	return store.RequiresApproval(ctx, s.deps.DB, merchant)
}

// RequireApproval sets whether a merchant's campaigns need approval. It also applies to those already scheduled.
func (s *Service) RequireApproval(ctx context.Context, merchant ident.Merchant, required bool) error {
	return store.RequireApproval(ctx, s.deps.DB, merchant, required)
}

// Approve approves a campaign's current revision. If seen is not empty, it must be that revision.
func (s *Service) Approve(ctx context.Context, merchant ident.Merchant, id ident.ID, by access.Actor, seen string) (Campaign, error) {
	c, content, err := s.findWithContent(ctx, merchant, id)
	if err != nil {
		return Campaign{}, err
	}
	if by.Kind != access.User {
		return Campaign{}, errApproverNotUser.New()
	}
	editors, err := s.laterEditorsOf(ctx, &c)
	if err != nil {
		return Campaign{}, err
	}
	return s.updateAndApply(ctx, merchant, id, func(e *edit) error {
		if err := e.requireState(store.Draft, store.Scheduled); err != nil {
			return err
		}
		revision := revisionOf(&e.Campaign, content)
		switch {
		case e.EditedBy.Person == by.Person:
			return errOwnEdit.New()
		case slices.Contains(editors, by.Person):
			return errOwnRevision.New()
		case revision != revisionOf(&c, content) || seen != "" && seen != revision:
			return errRevisionChanged.New()
		}
		e.Approval = store.Approval{By: by, At: e.now, Content: revision}
		return nil
	})
}

// Approvers returns the people who could approve a campaign's current revision.
func (s *Service) Approvers(ctx context.Context, merchant ident.Merchant, id ident.ID) ([]access.Actor, error) {
	c, err := s.find(ctx, merchant, id)
	if err != nil {
		return nil, err
	}
	editors, err := s.laterEditorsOf(ctx, &c)
	if err != nil {
		return nil, err
	}
	people, err := s.deps.People(ctx, merchant, access.ApproveCampaigns)
	return slices.DeleteFunc(append([]access.Actor{}, people...), func(person access.Actor) bool {
		return person.ID == c.EditedBy.Person || slices.Contains(editors, person.ID)
	}), err
}

// WithdrawApproval undoes Approve. A scheduled campaign that needs approval then fails at its send time.
func (s *Service) WithdrawApproval(ctx context.Context, merchant ident.Merchant, id ident.ID) (Campaign, error) {
	return s.updateAndApply(ctx, merchant, id, func(e *edit) error {
		e.Approval = store.Approval{}
		return e.requireState(store.Draft, store.Scheduled)
	})
}

// checkApproval returns an error if the campaign needs approval and the given revision has none.
func (s *Service) checkApproval(ctx context.Context, c *store.Campaign, revision string) error {
	required, err := s.RequiresApproval(ctx, c.Merchant)
	switch {
	case err != nil:
		return err
	case !required || c.Approval.Content == revision:
		return nil
	case c.Approval.Content != "":
		return errApprovalLapsed.New()
	}
	return errUnapproved.New()
}
