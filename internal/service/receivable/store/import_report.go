package store

import (
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// ImportTotal sums a file's accepted rows in one currency. Credit is zero or negative.
type ImportTotal struct {
	Currency string       `json:"currency"`
	Open     money.Amount `json:"open"`
	Paid     money.Amount `json:"paid"`
	Credit   money.Amount `json:"credit"`
}

// FileTotal is a file's own total of one column, beside the sums of the rows that were taken and rejected.
type FileTotal struct {
	Column string `json:"column"`
	// Currency is empty for a total across currencies.
	Currency string       `json:"currency,omitempty"`
	Stated   money.Amount `json:"stated"`
	Found    money.Amount `json:"found"`
	Rejected money.Amount `json:"rejected"`
	// Difference is what neither rejected rows nor rounding explain.
	Difference money.Amount `json:"difference"`
}

// ImportStatus is one word of a status column. Meaning is empty if the word is unknown.
type ImportStatus struct {
	Column  string `json:"column"`
	Value   string `json:"value"`
	Meaning string `json:"meaning,omitempty"`
	Rows    int    `json:"rows"`
}

// Disagreement is a receivable whose open amount differs between the books and a file.
type Disagreement struct {
	Number     string           `json:"number"`
	Instalment string           `json:"instalment,omitempty"`
	Note       *problem.Problem `json:"note"`
}
