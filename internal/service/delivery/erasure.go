package delivery

import (
	"context"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service"
)

func (s *Service) erasure() service.Erasure {
	const deleted, keyedHash = "The number's rows are deleted.", "It holds a keyed hash of the number, and never the number."
	return service.Erasure{
		CustomerTables: map[string]string{
			"messages":           "Unsent messages are cancelled, and all lose their number and variables.",
			"archived_messages":  "The messages lose their number and variables.",
			"blacklist":          "The entry is deleted. An opt-out moves to erased_opt_outs.",
			"consent_statuses":   "The status is deleted. A refusal moves to erased_refusals.",
			"replies":            "The replies are deleted. One that its provider could repeat is noted in erased_replies.",
			"unclear_replies":    "The replies are deleted, and count as an opt-out.",
			"cap_slots":          deleted,
			"contacts":           deleted,
			"dead_numbers":       deleted,
			"test_models":        deleted,
			"accounts":           "It holds a keyed hash of the number, only while the erasure is under way.",
			"erased_opt_outs":    keyedHash,
			"erased_refusals":    keyedHash,
			"erased_replies":     "It holds a keyed hash of the reply, and never the number or the text.",
			"idempotency_keys":   "It holds a keyed hash of the request, and never the number or the variables.",
			"saved_log_erasures": keyedHash,
			"staging_erasures":   keyedHash,
			"delivery_outbox":    "An event is deleted once it is delivered.",
		},
		OtherTables: []string{
			"archived_batches", "archived_totals", "attempts", "batches", "billing_entries", "bindings", "channels", "claims",
			"delivery_counters", "delivery_import_answers", "delivery_index", "delivery_index_marks", "delivery_index_months", "delivery_keys",
			"doubted_codes", "grants", "held_batches", "held_receipts", "holds", "ledger_heartbeat", "lookup_faults",
			"lookups", "old_copy_hold", "opt_out_totals", "provider_opt_outs", "provider_references", "pull_doubts", "pulls", "receipt_polls",
			"reply_rechecks", "retries", "saved_logs", "spans", "statement_lines", "template_versions", "templates",
			"tickets", "totals", "unmatched_receipts", "wakeups",
		},
		Forget: s.forget,
		Purge:  s.purge,
	}
}

func (s *Service) forget(ctx context.Context, merchant ident.Merchant, _ ident.ID, number phone.Number) error {
	return errors.Join(s.Consent.Forget(ctx, merchant, number), s.deps.ForgetRateLimits(ctx, merchant, number))
}

// purge waits until the search index and the saved logs have caught up with the erasures.
func (s *Service) purge(ctx context.Context, merchant ident.Merchant, _ []phone.Number, before ident.ID) (done bool, err error) {
	pending, err := s.Messages.PendingErasures(ctx, merchant, before)
	if err != nil {
		return false, err
	}
	if pending.Saved { // Only that job may write the saved logs.
		return false, s.deps.RunJobSoon(ctx, job.Ref{Kind: saveLogsKind})
	}
	return !pending.Index, nil
}
