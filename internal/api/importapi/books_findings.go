package importapi

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	bookimports "github.com/hongyan-sms/hongyan/internal/service/receivable/imports"
)

// ImportTotal is the sums of a file's accepted rows in one currency.
type ImportTotal struct {
	Currency string `json:"currency"`
	Open     string `json:"open" doc:"What is left of its invoices."`
	Paid     string `json:"paid" doc:"What was paid of its invoices, or otherwise settled."`
	Credit   string `json:"credit" doc:"What is left of its credit notes, advances and overpayments. It is not above zero."`
}

// ImportFileTotal compares the total that a file states for one column with the sum of its rows.
type ImportFileTotal struct {
	Column     string `json:"column"`
	Currency   string `json:"currency,omitempty" doc:"Absent if it adds up several."`
	Stated     string `json:"stated" doc:"What the file gives as the total."`
	Found      string `json:"found" doc:"The sum of the rows that were taken."`
	Rejected   string `json:"rejected" doc:"What rejected rows account for."`
	Difference string `json:"difference" doc:"What neither rejected rows nor rounding explain."`
}

// ImportStatus is one distinct value of a status column.
type ImportStatus struct {
	Column  string `json:"column"`
	Value   string `json:"value"`
	Meaning string `json:"meaning,omitempty" enum:"open,paid,void,credit" doc:"Absent if it is unknown."`
	Rows    int    `json:"rows"`
}

// ImportDisagreement is a receivable on which the books and a file disagree.
type ImportDisagreement struct {
	Number     string `json:"number"`
	Instalment string `json:"instalment,omitempty"`
	Code       string `json:"code"`
	Detail     string `json:"detail"`
}

func (b *BookImport) addFindings(ctx context.Context, job bookimports.Job) {
	counts := job.Progress
	b.NotOwed = counts.NotOwed
	b.Disagreements = counts.Disagreements
	if counts.Unsafe != nil {
		b.Confirmations = append(b.Confirmations, *rest.FailureOf(ctx, counts.Unsafe))
	}
	for _, reason := range counts.AlsoUnsafe {
		b.Confirmations = append(b.Confirmations, *rest.FailureOf(ctx, reason))
	}
	for _, status := range job.Layout.Statuses {
		b.Statuses = append(b.Statuses, ImportStatus(status))
	}
	for _, t := range counts.Totals {
		b.Totals = append(b.Totals, ImportTotal{Currency: t.Currency, Open: t.Open.In(t.Currency), Paid: t.Paid.In(t.Currency), Credit: t.Credit.In(t.Currency)})
	}
	for _, t := range counts.FileTotals {
		b.FileTotals = append(b.FileTotals, ImportFileTotal{
			Column: t.Column, Currency: t.Currency,
			Stated: t.Stated.In(t.Currency), Found: t.Found.In(t.Currency), Rejected: t.Rejected.In(t.Currency), Difference: t.Difference.In(t.Currency),
		})
	}
	for _, d := range counts.DisagreementList {
		b.DisagreementList = append(b.DisagreementList,
			ImportDisagreement{Number: d.Number, Instalment: d.Instalment, Code: d.Note.Code, Detail: d.Note.Message(rest.LanguageOf(ctx))})
	}
}
