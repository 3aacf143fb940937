package rule

import "github.com/hongyan-sms/hongyan/internal/lib/ident"

// Segment is a snapshot of a named rule.
type Segment struct {
	ID   ident.ID `json:"id"`
	Name string   `json:"name"`
	Rule string   `json:"rule"`
}

// Audience selects the customers who match any segment of Include and none of Exclude.
type Audience struct {
	Include []Segment `json:"include"`
	Exclude []Segment `json:"exclude"`
	// Import, if set, applies the rules to that import's rows instead of the customers.
	Import ident.ID `json:"import,omitempty"`
	// SkipRefusals leaves out the import's rows that refuse marketing. After a dry run the ledger does not know of
	// those refusals.
	SkipRefusals bool `json:"willing,omitempty"`
}
