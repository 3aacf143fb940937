package policy

import (
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/contract/optin"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
)

// Verdict is a check's answer. The zero value passes. With only a Reason the messages wait, and with Drop too they end
// in that state.
type Verdict struct {
	Reason messaging.Reason
	Drop   messaging.State
}

// Passes reports whether sending may go on.
func (v Verdict) Passes() bool { return v.Reason == "" }

// Waits reports whether the messages stay pending.
func (v Verdict) Waits() bool { return v.Reason != "" && v.Drop == 0 }

// Hold is a cause for which the platform stops sending.
type Hold string

// The holds.
const (
	// OperatorHold stops campaigns, and lets single messages through.
	OperatorHold Hold = "operator"
	// RestoreHold stops everything, since the blacklist may be out of date.
	RestoreHold Hold = "restore"
	// Suspension stops everything of a merchant whom the administrator has suspended.
	Suspension Hold = "suspension"
	// ConsentHold stops marketing after an upgrade, until the refusals that were stored before it have taken effect.
	ConsentHold Hold = "consent"
)

// Scope is what a blacklist entry blocks.
type Scope string

// The scopes.
const (
	BlockMarketing Scope = "marketing"
	BlockAll       Scope = "all"
)

// Batch is what the checks know of a batch and its merchant.
type Batch struct {
	// Now is in the merchant's zone.
	Now       time.Time
	State     messaging.BatchState
	Kind      BatchKind
	Template  sms.Kind
	ExpiresAt time.Time
	Holds     []Hold
	Settings  Settings
	// Promotional subjects a notice to all the checks on marketing, except the caps.
	Promotional bool
	// OffersOptOut is set if the text itself promises a way to opt out. A notice or a code then honours opt-outs too.
	OffersOptOut bool
	// Quota is the merchant's daily quota, or zero if the batch does not count towards it.
	Quota Quota
}

// isPromotional reports whether the rules for marketing apply.
func (b *Batch) isPromotional() bool { return b.Template == sms.Marketing || b.Promotional }

// honoursOptOuts reports whether recipients who have refused marketing are left out.
func (b *Batch) honoursOptOuts() bool {
	return b.Kind.Meets(CheckOptOuts) && (b.isPromotional() || b.OffersOptOut)
}

// Recipient is what the checks know of one recipient.
type Recipient struct {
	Erased bool
	// Expired is set if the message's own expiry has passed.
	Expired bool
	Blocked Scope
	// OnlyDeadNumber is set in a preflight if the number is blocked only for being dead, which is not an opt-out.
	OnlyDeadNumber bool
	Consent        optin.Status
	// ReplyUnclear is set while a reply that may be a refusal waits for a person.
	ReplyUnclear bool
	History      History
}

// Unrecorded reports whether neither a consent nor a refusal is known.
func (r *Recipient) Unrecorded() bool { return r.Consent != optin.Given && r.Consent != optin.Refused }

// The checks, in order. The first that does not pass decides.
var (
	batchChecks     = []func(*Batch) Verdict{notCancelled, notExpired, isOpen, notFromOldCopy, notHeld, insideWindow, underQuota}
	recipientChecks = []func(*Batch, *Recipient) Verdict{notErased, stillValid, notBlacklisted, hasConsent, noUnclearReply, underCap}
)

// Check runs the checks that apply to the batch as a whole.
func (b *Batch) Check() Verdict {
	for _, check := range batchChecks {
		if verdict := check(b); !verdict.Passes() {
			return verdict
		}
	}
	return Verdict{}
}

// CheckRecipient runs the checks on one message of a batch that has passed Check.
func (b *Batch) CheckRecipient(r *Recipient) Verdict {
	for _, check := range recipientChecks {
		if verdict := check(b, r); !verdict.Passes() {
			return verdict
		}
	}
	return Verdict{}
}

func when(condition bool, verdict Verdict) Verdict {
	if condition {
		return verdict
	}
	return Verdict{}
}

func notCancelled(b *Batch) Verdict {
	return when(b.State == messaging.BatchCancelled, Verdict{messaging.CampaignCancelled, messaging.Cancelled})
}

func notExpired(b *Batch) Verdict {
	return when(!b.ExpiresAt.IsZero() && !b.Now.Before(b.ExpiresAt), Verdict{messaging.Expired, messaging.Suppressed})
}

func isOpen(b *Batch) Verdict {
	return when(b.State != messaging.BatchOpen, Verdict{Reason: messaging.BatchClosed})
}

func notHeld(b *Batch) Verdict {
	return when(slices.ContainsFunc(b.Holds, b.isStoppedBy), Verdict{Reason: messaging.OnHold})
}

func (b *Batch) isStoppedBy(hold Hold) bool {
	switch hold {
	case OperatorHold:
		return b.Kind.Meets(CheckOperatorHold)
	case ConsentHold:
		return b.honoursOptOuts()
	default:
		return true
	}
}

func insideWindow(b *Batch) Verdict {
	window := b.Settings.SendWindow
	closed := window != nil && !window.contains(b.Now)
	return when(b.Kind.Meets(CheckWindow) && b.isPromotional() && closed, Verdict{Reason: messaging.OutsideWindow})
}

func underQuota(b *Batch) Verdict {
	return when(b.Quota.Left() == 0, Verdict{Reason: messaging.OverQuota})
}

func stillValid(_ *Batch, r *Recipient) Verdict {
	return when(r.Expired, Verdict{messaging.Expired, messaging.Suppressed})
}

func notErased(_ *Batch, r *Recipient) Verdict {
	return when(r.Erased, Verdict{messaging.Erased, messaging.Cancelled})
}

func notBlacklisted(b *Batch, r *Recipient) Verdict {
	blocked := r.Blocked == BlockAll || r.Blocked == BlockMarketing && b.honoursOptOuts()
	return when(blocked && b.Kind.Meets(CheckOptOuts), Verdict{messaging.Blacklisted, messaging.Suppressed})
}

func hasConsent(b *Batch, r *Recipient) Verdict {
	refused := r.Consent == optin.Refused && b.honoursOptOuts()
	missing := r.Unrecorded() && b.Settings.RequireConsent && b.Kind.Meets(CheckConsent) && b.isPromotional()
	return when(refused || missing, Verdict{messaging.NoConsent, messaging.Suppressed})
}

func noUnclearReply(b *Batch, r *Recipient) Verdict {
	return when(r.ReplyUnclear && b.honoursOptOuts(), Verdict{messaging.ReplyUnclear, messaging.Suppressed})
}

func underCap(b *Batch, r *Recipient) Verdict {
	full := b.Template == sms.Marketing && b.Kind.Meets(CheckCaps) &&
		slices.ContainsFunc(b.Settings.MarketingCaps, func(limit MarketingCap) bool { return r.History.reaches(limit, b.Now) })
	return when(full, Verdict{messaging.Capped, messaging.Suppressed})
}
