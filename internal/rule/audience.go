package rule

import "github.com/hongyan-sms/hongyan/internal/ident"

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
}
