package customer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

const scrubTimeout = time.Hour

// erasure has no Forget or Purge, because this service coordinates erasures. It takes its own steps in directory.Erase
// and in the functions below.
var erasure = service.Erasure{
	CustomerTables: map[string]string{
		"customers":          "The row is deleted.",
		"archived_customers": "The row is deleted.",
		"tag_members":        "The number's rows are deleted.",
		"consents":           "The number's history is deleted.",
		"import_refusals":    "The rows are deleted when their import ends, and the purge waits for earlier imports.",
		"imports":            "Earlier imports lose their remarks on columns, which quote cells. Only a running import has numbers in its progress.",
		"erasures":           "The number is kept only until the purge is done.",
		"customer_outbox":    "An event is deleted once it is delivered.",
		"attribute_wipes":    "Nothing is done. A number marks how far a wipe has come, until the wipe moves on.",
		"consent_upgrades":   "Nothing is done. A number marks how far an upgrade has come, until the upgrade moves on.",
		"audit_entries":      "Nothing is done. An entry has the customer's ID and masked number.",
		"segments":           "Nothing is done. A rule keeps any number or name that the merchant wrote in it.",
		"throttles":          "Nothing is done. A lookup leaves a keyed hash of the number, and never the number.",
	},
	OtherTables: []string{
		"api_keys", "archive_settings", "attributes", "customer_changes", "customer_counters", "customer_import_answers",
		"customer_versions", "import_mappings", "links", "logins", "merchants", "purge_lease", "tags", "users",
	},
}

// forget is the first stage of an erasure. A service that fails does not keep the others from their steps.
func (s *Service) forget(ctx context.Context, merchant ident.Merchant, customer ident.ID, number phone.Number) error {
	var failures error
	for _, forget := range s.erasure.Forget {
		failures = errors.Join(failures, forget(ctx, merchant, customer, number))
	}
	return errors.Join(failures, s.Lookup.Forget(ctx, merchant, number))
}

// purge is the second stage. It stops at the first step that is not done. The other services come before this one,
// because their launches need its frozen audiences.
func (s *Service) purge(ctx context.Context, merchant ident.Merchant, numbers []phone.Number, before ident.ID) (done bool, err error) {
	if err := s.deleteExports(ctx, merchant, before); err != nil {
		return false, fmt.Errorf("delete stored exports: %w", err)
	}
	for _, purge := range s.erasure.Purge {
		if done, err := purge(ctx, merchant, numbers, before); !done || err != nil {
			return false, err
		}
	}
	if done, err := s.ImportPipeline.Purge(ctx, merchant, before, phone.NewFinder(numbers).Match); !done || err != nil {
		return false, err
	}
	// The audiences come last, because an import may keep its rows among them.
	return true, s.Segments.ReleaseOlder(ctx, merchant, before)
}

// scrub is the last stage.
func (s *Service) scrub(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, scrubTimeout)
	defer cancel()
	var failures error
	for _, scrub := range s.erasure.Scrub {
		failures = errors.Join(failures, scrub(ctx))
	}
	return failures
}

func (s *Service) runPurges(ctx context.Context) {
	s.Directory.RunPurges(ctx, s.log, directory.Purge{Files: s.purge, Scrub: s.scrub})
}
