package chase

import (
	"context"
	"fmt"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/risk"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/team"
)

// ScanJob is the kind of a merchant's scheduled scans.
const ScanJob = "receivables.scan"

// supervisor is the one step of the ladder that is not a role.
const supervisor = "supervisor"

var policyChanged = outbox.Topic[ident.Merchant]("receivable.policy_changed.v1")

// ChasePolicy is how a merchant's receivables are chased. In a change, a field that is left out stays as it is.
type ChasePolicy struct { //nolint:revive // It is also the name of a schema, which has no package.
	ChannelIDs     []ident.ID     `json:"channel_ids" required:"false" nullable:"false" maxItems:"16" doc:"The order of fallback."`
	RoleChannels   []RoleChannels `json:"role_channels" required:"false" nullable:"false" maxItems:"50" doc:"Other orders, for some roles."`
	SMSTemplateID  ident.ID       `json:"sms_template_id,omitempty" doc:"The notice which says that a digest is waiting. One is made when it is first needed."`
	ScansEnabled   bool           `json:"scans_enabled" required:"false" doc:"Whether scans run on a schedule and after changes."`
	Language       string         `json:"language" required:"false" enum:"en,zh"`
	DefaultOwner   string         `json:"default_owner" required:"false" maxLength:"64" doc:"The code of who gets what has no known owner."`
	WarnDays       int            `json:"warn_days" required:"false" minimum:"0" maximum:"30" doc:"Also list what is due within this many days."`
	SkipDisputed   bool           `json:"skip_disputed" required:"false"`
	StaleAfterDays int            `json:"stale_after_days" required:"false" minimum:"0" maximum:"365" doc:"0 for never."`
	MaxLines       int            `json:"most_lines" required:"false" minimum:"1" maximum:"1000" doc:"Of a text. Its link and a webhook have every item."`
	Risk           risk.RiskRules `json:"risk" required:"false"`
	Ladder         []Rung         `json:"ladder" required:"false" nullable:"false" maxItems:"10"`
}

// RoleChannels is the order of fallback for one role.
type RoleChannels struct {
	Role       string     `json:"role" minLength:"1" maxLength:"64"`
	ChannelIDs []ident.ID `json:"channel_ids" nullable:"false" minItems:"1" maxItems:"16"`
}

func (r RoleChannels) sameRole(other RoleChannels) bool {
	return field.Key(r.Role) == field.Key(other.Role)
}

// Rung is one step of escalation.
type Rung struct {
	AfterDays int    `json:"after_days" minimum:"1" maximum:"365" doc:"Since the step before, or since the item was first listed or last moved."`
	To        string `json:"to" minLength:"1" maxLength:"64" doc:"supervisor, or a role."`
}

func policyOf(ctx context.Context, q db.Querier, merchant store.Merchant) (ChasePolicy, error) {
	policy := ChasePolicy{
		ChannelIDs: []ident.ID{}, RoleChannels: []RoleChannels{}, Language: string(problem.English), StaleAfterDays: 3, MaxLines: 50,
		Risk: risk.Default, Ladder: []Rung{{AfterDays: 7, To: supervisor}, {AfterDays: 23, To: team.Legal}},
	}
	if slices.Contains([]string{"CN", "HK", "MO", "TW"}, merchant.Region) {
		policy.Language = string(problem.Chinese)
	}
	return policy, store.ReadPolicy(ctx, q, merchant.ID, &policy)
}

// Policy returns a merchant's policy.
func (s *Service) Policy(ctx context.Context, merchant store.Merchant) (ChasePolicy, error) {
	return policyOf(ctx, s.deps.DB, merchant)
}

// onPolicyChanged retries the merchant's waiting digests, and adds or removes the scan job to match ScansEnabled. Events
// arrive in any order and on any node, so it reads the current policy, and repeats if the setting changed meanwhile.
func (s *Service) onPolicyChanged(ctx context.Context, id ident.Merchant) error {
	if err := s.requeue(ctx, id, true); err != nil {
		return fmt.Errorf("retry waiting digests: %w", err)
	}
	var synced *merchantState
	for {
		state, err := s.loadState(ctx, id)
		if err != nil {
			return err
		}
		if synced != nil && synced.policy.ScansEnabled == state.policy.ScansEnabled {
			return nil
		}
		if err := s.syncScanJob(ctx, state); err != nil {
			return fmt.Errorf("update scan job: %w", err)
		}
		synced = state
	}
}

func (s *Service) syncScanJob(ctx context.Context, state *merchantState) error {
	ref := job.Ref{Merchant: state.ID, Kind: ScanJob}
	if !state.policy.ScansEnabled {
		return s.deps.Jobs.Remove(ctx, ref)
	}
	return s.deps.Jobs.Ensure(ctx, job.Spec{
		Ref: ref, Name: phrasesIn(state.policy.Language).scanJob,
		Timing: job.Timing{Cron: "30 8,13,16 * * *", Zone: state.Timezone, WorkingDays: state.Region == "CN"},
	})
}

// orderFor returns the channels of a role.
func (p ChasePolicy) orderFor(role string) []ident.ID {
	if at := slices.IndexFunc(p.RoleChannels, RoleChannels{Role: role}.sameRole); at >= 0 {
		return p.RoleChannels[at].ChannelIDs
	}
	return p.ChannelIDs
}

// staleBefore is the date before which a book is stale, on a date.
func (p ChasePolicy) staleBefore(on date.Day) date.Day {
	if p.StaleAfterDays == 0 {
		return date.Always
	}
	return on.Plus(-p.StaleAfterDays)
}

// dueBefore is the date before which a receivable must be due to be listed, on a date.
func (p ChasePolicy) dueBefore(on date.Day) date.Day {
	if p.WarnDays == 0 {
		return on
	}
	return on.Plus(p.WarnDays + 1)
}
