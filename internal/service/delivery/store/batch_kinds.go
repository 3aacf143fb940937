package store

import (
	"strings"

	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

// Conditions on the kind of a batch b, in the ledger or the archive.
var (
	isNotification = hasTrait(func(t policy.Traits) bool { return t.Notification })
	isStaged       = hasTrait(func(t policy.Traits) bool { return t.Staged })
	isTicketed     = hasTrait(func(t policy.Traits) bool { return t.Ticketed })
)

const (
	isCampaign = "(b.kind = '" + string(policy.CampaignBatch) + "')"
	// campaignID is Batch.Campaign for a batch b.
	campaignID = "CASE WHEN " + isCampaign + " THEN b.source_id ELSE 0 END"
)

// inLog is the condition that a batch b is in a log. Its arguments are LogFilter's Campaign and Staff.
var inLog = "AND ? IN (0, " + campaignID + ") AND " + isNotification + " = ? "

func hasTrait(match func(policy.Traits) bool) string {
	var quoted []string
	for _, kind := range policy.KindsWith(match) {
		quoted = append(quoted, "'"+string(kind)+"'")
	}
	return "(b.kind IN (" + strings.Join(quoted, ", ") + "))"
}
