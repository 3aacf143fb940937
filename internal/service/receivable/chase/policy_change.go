package chase

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/risk"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/team"
)

var (
	errNoChannel    = problem.Define(problem.Invalid, "channel_not_found", "there is no such channel", "通道不存在")
	errChannelTwice = problem.Define(problem.Invalid, "given_twice", "a channel is given twice", "有通道重复出现")
	errTwice        = problem.Define(problem.Invalid, "given_twice", "%.60q is given twice", "%.60q 重复出现")
	errSMSOrder     = problem.Define(problem.Invalid, "sms_not_last",
		"an SMS only says that a digest is waiting, so SMS channels come last", "短信只提示有提醒待查看，因此短信通道须排在最后")
	errNoOwner = problem.Define(problem.Invalid, "staff_not_found", "none of the staff has the code %.64q", "没有工号为 %.64q 的人员")
)

// PolicyChange is some of a policy's fields, by their names in JSON. Each replaces the whole of that field.
type PolicyChange map[string]json.RawMessage

func (c PolicyChange) applyTo(policy ChasePolicy) (changed ChasePolicy, err error) {
	fields := PolicyChange{}
	if err := recode(policy, &fields); err != nil {
		return changed, err
	}
	maps.Copy(fields, c)
	return changed, recode(fields, &changed)
}

func recode(from, into any) error {
	raw, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(raw, into)
}

// ChangePolicy replaces some fields of the policy, and retries the digests that wait for a channel.
func (s *Service) ChangePolicy(ctx context.Context, merchant store.Merchant, change PolicyChange) (policy ChasePolicy, err error) {
	if policy, err = s.proposedPolicy(ctx, merchant, change); err != nil {
		return policy, err
	}
	if policy.SMSTemplateID, err = s.templateFor(ctx, merchant, policy, change); err != nil {
		return policy, err
	}
	var event ident.ID
	err = s.deps.DB.Write(ctx, func(tx *db.Tx) (err error) {
		if err := store.LockChasing(ctx, tx, merchant.ID); err != nil {
			return fmt.Errorf("lock policy: %w", err)
		}
		template := policy.SMSTemplateID
		// Read the policy again under the lock, since somebody may have changed other fields meanwhile.
		current, err := policyOf(ctx, tx, merchant)
		if err != nil {
			return fmt.Errorf("load policy: %w", err)
		}
		policy, err = change.applyTo(current)
		if err != nil {
			return err
		}
		policy.SMSTemplateID = template
		if event, err = policyChanged.Put(ctx, s.outbox, tx, merchant.ID); err != nil {
			return err
		}
		return store.SavePolicy(ctx, tx, merchant.ID, policy, policy.ScansEnabled)
	})
	if err != nil {
		return policy, err
	}
	s.outbox.Deliver(ctx, event)
	return policy, nil
}

// proposedPolicy returns the policy as a change would leave it. It validates only the changed fields, so a channel that has
// been deleted does not block an edit of the ladder.
func (s *Service) proposedPolicy(ctx context.Context, merchant store.Merchant, change PolicyChange) (ChasePolicy, error) {
	policy, err := s.Policy(ctx, merchant)
	if err != nil {
		return policy, err
	}
	given, err := change.applyTo(ChasePolicy{Risk: risk.Default})
	if err != nil {
		return policy, err
	}
	if _, err := given.Risk.Parse(); err != nil {
		return policy, err
	}
	staff, err := team.Load(ctx, s.deps.DB, merchant.ID)
	if err != nil {
		return policy, fmt.Errorf("load staff: %w", err)
	}
	if given.DefaultOwner != "" && staff.Named(given.DefaultOwner) == nil {
		return policy, errNoOwner.New(given.DefaultOwner).At("default_owner")
	}
	if err := s.checkChannels(ctx, merchant.ID, given); err != nil {
		return policy, err
	}
	return change.applyTo(policy)
}

func (s *Service) checkChannels(ctx context.Context, merchant ident.Merchant, policy ChasePolicy) error {
	known, err := s.deps.Channels(ctx, merchant)
	if err != nil {
		return fmt.Errorf("list channels: %w", err)
	}
	if fault := checkOrder(policy.ChannelIDs, known); fault != nil {
		return fault.At("channel_ids")
	}
	for i, own := range policy.RoleChannels {
		fault := checkOrder(own.ChannelIDs, known)
		if slices.IndexFunc(policy.RoleChannels, own.sameRole) < i {
			fault = errTwice.New(own.Role)
		}
		if fault != nil {
			return fault.At(fmt.Sprintf("role_channels[%d]", i))
		}
	}
	return nil
}

func checkOrder(order []ident.ID, known []Channel) *problem.Problem {
	afterSMS := false
	for i, id := range order {
		at := slices.IndexFunc(known, func(c Channel) bool { return c.ID == id })
		switch {
		case at < 0:
			return errNoChannel.New()
		case slices.Index(order, id) < i:
			return errChannelTwice.New().WithHint("ID %s", id)
		case afterSMS && !known[at].SMS:
			return errSMSOrder.New()
		}
		afterSMS = known[at].SMS
	}
	return nil
}

// templateFor checks a template that a change names, and makes one if the policy has come to need it.
func (s *Service) templateFor(ctx context.Context, merchant store.Merchant, policy ChasePolicy, change PolicyChange) (ident.ID, error) {
	known, err := s.deps.Channels(ctx, merchant.ID)
	if err != nil {
		return 0, fmt.Errorf("list channels: %w", err)
	}
	every := slices.Clone(policy.ChannelIDs)
	for _, own := range policy.RoleChannels {
		every = append(every, own.ChannelIDs...)
	}
	_, named := change["sms_template_id"]
	if !named && (policy.SMSTemplateID != 0 || newRoute(every, known).sms == nil) {
		return policy.SMSTemplateID, nil
	}
	id, err := s.deps.NoticeTemplate(ctx, merchant, policy.SMSTemplateID, phrasesIn(policy.Language).waiting)
	return id, problem.In("sms_template_id", err)
}
