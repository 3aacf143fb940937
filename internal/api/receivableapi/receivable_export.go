package receivableapi

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
)

// An export can be imported again, so the importer must know each of these labels.
var receivableLabels = sheet.Glossary{
	"number":                    {"Invoice number", "单据编号"},
	"instalment":                {"Instalment", "期次"},
	"customer":                  {"Customer", "客户名称"},
	"owner":                     {"Owner", "业务员"},
	"currency":                  {"Currency", "币种"},
	"amount":                    {"Amount", "应收金额"},
	"paid":                      {"Paid", "已收金额"},
	"open_amount":               {"Open amount", "未收金额"},
	"invoice_date":              {"Invoice date", "开票日期"},
	"due_date":                  {"Due date", "到期日"},
	"paid_date":                 {"Paid date", "结清日期"},
	"disputed":                  {"Disputed", "是否争议"},
	"book":                      {"Book", "账套"},
	"assignee":                  {"Assignee", "跟进人"},
	"state":                     {"State", "状态"},
	"days_overdue":              {"Days overdue", "逾期天数"},
	"book=" + books.DefaultBook: {"(default)", "（默认）"},
	"state=open":                {"Open", "未结清"},
	"state=settled":             {"Settled", "已结清"},
	"state=not_invoiced":        {"Not invoiced yet", "尚未开票"},
	"disputed=true":             {"Yes", "是"},
	"disputed=false":            {"No", "否"},
}

type exportReceivablesInput struct {
	rest.ExportOptions
	rest.Selection
	books.Filter
}

func (h *handlers) exportReceivables(ctx context.Context, c rest.Caller, in *exportReceivablesInput) (*huma.StreamResponse, error) {
	table, err := h.Receivable.Books.Export(ctx, merchantOf(c), in.Filter, in.ParseIDs(), in.SheetFormat(receivableLabels))
	if err != nil {
		return nil, err
	}
	return h.router.Export(ctx, c, in.ExportOptions, "receivables", table)
}
