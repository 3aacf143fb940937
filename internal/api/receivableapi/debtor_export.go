package receivableapi

import (
	"context"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
)

var debtorLabels = sheet.Glossary{
	"name":               {"Customer", "客户名称"},
	"owner":              {"Owner", "业务员"},
	"assignee":           {"Assignee", "跟进人"},
	"terms":              {"Terms", "账期"},
	"do_not_chase":       {"Do not chase", "不催收"},
	"currency":           {"Currency", "币种"},
	"open_amount":        {"Open amount", "未收金额"},
	"overdue_amount":     {"Overdue amount", "逾期金额"},
	"credit_amount":      {"Credit notes", "红字金额"},
	"net_amount":         {"Net amount", "净额"},
	"days_overdue":       {"Days overdue", "逾期天数"},
	"do_not_chase=true":  {"Yes", "是"},
	"do_not_chase=false": {"No", "否"},
}

type exportDebtorsInput struct {
	rest.ExportOptions
	DebtorFilter
}

func (h *handlers) exportDebtors(ctx context.Context, c rest.Caller, in *exportDebtorsInput) (*huma.StreamResponse, error) {
	headers := []string{
		"name", "owner", "assignee", "terms", "do_not_chase", "currency", "open_amount", "overdue_amount", "credit_amount", "net_amount", "days_overdue",
	}
	table, err := rest.PagedTable(in.SheetFormat(debtorLabels), headers, func(request page.Request) (page.Of[books.Debtor], error) {
		return h.listDebtors(ctx, c, &listDebtorsInput{request, in.DebtorFilter})
	}, writeDebtor)
	if err != nil {
		return nil, err
	}
	return h.router.Export(ctx, c, in.ExportOptions, "debtors", table)
}

// writeDebtor writes a row for each currency in which the debtor owes, or a single row without amounts.
func writeDebtor(table sheet.Writer, d books.Debtor) error {
	debtor := []any{d.Name, d.Owner, d.AssigneeName, d.Terms, strconv.FormatBool(d.DoNotChase)}
	if len(d.Balances) == 0 {
		return table.Write(append(debtor, nil, nil, nil, nil, nil, nil)...)
	}
	for _, b := range d.Balances {
		err := table.Write(append(debtor, b.Currency, sheet.Decimal(b.Amount), sheet.Decimal(b.OverdueAmount), sheet.Decimal(b.CreditAmount),
			sheet.Decimal(b.NetAmount), b.DaysOverdue)...)
		if err != nil {
			return err
		}
	}
	return nil
}
