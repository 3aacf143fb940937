package books

import (
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// Export validates a filter, and returns a function that writes its receivables as a table, newest first. If ids is not
// empty, only those receivables are written.
func (s *Service) Export(ctx context.Context, m store.Merchant, f Filter, ids []ident.ID, begin sheet.Format) (func(io.Writer) error, error) {
	found, err := s.newSearch(ctx, m, f)
	if err != nil {
		return nil, err
	}
	found.NewestFirst, found.IDs = true, ids
	return func(out io.Writer) error {
		table, err := begin(out, []string{
			"number", "instalment", "customer", "owner", "currency", "amount", "paid", "open_amount", "invoice_date", "due_date",
			"paid_date", "disputed", "book", "assignee", "state", "days_overdue",
		})
		if err != nil {
			return err
		}
		var after store.ListKey
		for {
			rows, err := found.read(ctx, s.db, after, rowsPerRead)
			if err != nil {
				return fmt.Errorf("read receivables: %w", err)
			}
			if len(rows) == 0 {
				return table.Close()
			}
			for _, row := range rows {
				if err := table.Write(found.cells(row)...); err != nil {
					return err
				}
			}
			after = rows[len(rows)-1].Key()
		}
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
