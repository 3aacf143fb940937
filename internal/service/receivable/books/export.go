package books

import (
	"context"
	"io"
	"strconv"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// Export checks a filter, and returns what writes its receivables as a table, newest first. IDs narrow it further.
func (s *Service) Export(ctx context.Context, m store.Merchant, f Filter, ids []ident.ID, begin sheet.Format) (func(io.Writer) error, error) {
	found, err := s.prepare(ctx, m, f)
	if err != nil {
		return nil, err
	}
	found.ByAge, found.IDs = true, ids
	return func(out io.Writer) error {
		table, err := begin(out, []string{
			"number", "instalment", "customer", "owner", "currency", "amount", "paid", "open_amount", "invoice_date", "due_date",
			"paid_date", "disputed", "book", "assignee", "state", "days_overdue",
		})
		for after := (store.ListKey{}); err == nil; {
			var rows []store.Listed
			if rows, err = found.read(ctx, s.db, after, rowsPerRead); err == nil && len(rows) == 0 {
				return table.Close()
			}
			for _, row := range rows {
				if after = row.Key(); err == nil {
					err = table.Write(found.cells(row)...)
				}
			}
		}
		return err
	}, nil
}

func (s *search) cells(row store.Listed) []any {
	dateCell := func(d date.Day) any {
		if d == date.Always || d == date.Never {
			return nil
		}
		return sheet.Date(d.Time())
	}
	r, settled := s.present(row), date.Never
	if r.State == store.StateSettled {
		settled = row.SettledOn
	}
	return []any{
		r.Number, r.Instalment, r.Customer, r.Owner, r.Currency, sheet.Decimal(r.Amount), sheet.Decimal(r.Paid), sheet.Decimal(r.OpenAmount),
		dateCell(row.InvoicedOn), dateCell(row.DueOn), dateCell(settled), strconv.FormatBool(r.Disputed), r.Book, r.AssigneeName, r.State, r.DaysOverdue,
	}
}
