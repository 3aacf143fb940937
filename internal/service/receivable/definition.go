package receivable

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/service"
)

// Define returns the service's declarations. See package service.
func Define(s *Service) service.Definition {
	return service.Definition{
		Schema:       Schema,
		SignsLinks:   true,
		Loops:        []func(context.Context){s.Run},
		JobKinds:     s.jobKinds(),
		StandingJobs: standingJobs,
		Watches:      map[string]alert.Watch{"receivables": s.Conditions},
		Erasure:      erasure,
	}
}

// erasure does nothing. The service knows debtors and staff, who are not linked to the merchant's customers.
var erasure = service.Erasure{OtherTables: []string{
	"chase_actions", "chase_policies", "chases", "debtors", "digest_items", "digests", "receivable_books", "receivable_counters",
	"receivable_import_answers", "receivable_imports", "receivable_merchants", "receivable_outbox", "receivable_payments",
	"receivables", "scans", "staff", "staff_hand_overs",
}}
