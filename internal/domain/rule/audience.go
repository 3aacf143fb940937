package rule

import "github.com/hongyan-sms/hongyan/internal/lib/ident"

// Segment is a named rule, as it stood at one moment.
type Segment struct {
	ID   ident.ID `json:"id"`
	Name string   `json:"name"`
	Rule string   `json:"rule"`
}

// Audience is those who match any of Include and none of Exclude.
type Audience struct {
	Include []Segment `json:"include"`
	Exclude []Segment `json:"exclude"`
	// Import, if set, has the rules pick among its rows, and not among the customers.
	Import ident.ID `json:"import,omitempty"`
	// SkipRefusals leaves out the rows that refuse marketing, which no ledger knows of after a dry run.
	SkipRefusals bool `json:"willing,omitempty"`
}
