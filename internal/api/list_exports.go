package api

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/customer/audit"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
)

const rowsPerExportPage = 1000

var debtorWords = sheet.Glossary{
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

// exportOperation refuses a filter that it does not understand, which must not export everything.
func (s *server) exportOperation(pattern, id, summary string, needs ...access.Scope) huma.Operation {
	op := s.withExport(operation(pattern, id, summary, http.StatusOK, needs...))
	op.RejectUnknownQueryParameters = true
	return op
}

// tableOf returns what writes every page of a list. It reads the first now, while a filter can still be refused.
func tableOf[T any](begin sheet.Format, headers []string, read func(page.Request) (page.Of[T], error),
	write func(sheet.Writer, T) error,
) (func(io.Writer) error, error) {
	listed, err := read(page.Request{Limit: rowsPerExportPage})
	return func(out io.Writer) error {
		table, err := begin(out, headers)
		for err == nil {
			for _, item := range listed.Items {
				if err := write(table, item); err != nil {
					return err
				}
			}
			if listed.NextCursor == "" {
				return table.Close()
			}
			listed, err = read(page.Request{Limit: rowsPerExportPage, Cursor: listed.NextCursor})
		}
		return err
	}, err
}

type exportDebtors struct {
	InFormat
	DebtorFilter
}

func (s *server) exportDebtors(ctx context.Context, c caller, in *exportDebtors) (*huma.StreamResponse, error) {
	headers := []string{
		"name", "owner", "assignee", "terms", "do_not_chase", "currency", "open_amount", "overdue_amount", "credit_amount", "net_amount", "days_overdue",
	}
	table, err := tableOf(in.writer(debtorWords), headers, func(request page.Request) (page.Of[books.Debtor], error) {
		return s.listDebtors(ctx, c, &listDebtors{request, in.DebtorFilter})
	}, writeDebtor)
	if err != nil {
		return nil, err
	}
	return s.export(ctx, c, in.InFormat, "debtors", table)
}

// writeDebtor writes a row for each currency that is owed, or one if none is.
func writeDebtor(table sheet.Writer, d books.Debtor) error {
	who := []any{d.Name, d.Owner, d.AssigneeName, d.Terms, strconv.FormatBool(d.DoNotChase)}
	if len(d.Balances) == 0 {
		return table.Write(append(who, nil, nil, nil, nil, nil, nil)...)
	}
	for _, b := range d.Balances {
		err := table.Write(append(who, b.Currency, sheet.Decimal(b.Amount), sheet.Decimal(b.OverdueAmount), sheet.Decimal(b.CreditAmount),
			sheet.Decimal(b.NetAmount), b.DaysOverdue)...)
		if err != nil {
			return err
		}
	}
	return nil
}

type exportAudit struct {
	InFormat
	AuditFilter
}

func (s *server) exportAudit(ctx context.Context, c caller, in *exportAudit) (*huma.StreamResponse, error) {
	zone, err := time.LoadLocation(c.Merchant.Timezone)
	if err != nil {
		return nil, err
	}
	headers := []string{"at", "actor", "actor_kind", "action", "target", "target_id", "details", "address"}
	table, err := tableOf(in.writer(auditWords), headers, func(request page.Request) (page.Of[audit.Entry], error) {
		return s.listAudit(ctx, c, &listAudit{request, in.AuditFilter})
	}, func(table sheet.Writer, e audit.Entry) error {
		return table.Write(e.At.In(zone), e.Actor.Name, e.Actor.Kind, e.Action, e.TargetName, e.TargetID, strings.Join(e.Details, "; "), e.Address)
	})
	if err != nil {
		return nil, err
	}
	return s.export(ctx, c, in.InFormat, "audit", table)
}

type exportArchive struct {
	InFormat
	InLog
}

func (s *server) exportArchivedMessages(ctx context.Context, c caller, in *exportArchive) (*huma.StreamResponse, error) {
	filter, err := s.logFilter(ctx, c, in.InLog)
	if err == nil { // Once the file has begun it is too late to refuse the filter.
		_, err = s.Delivery.Messages.ListArchived(ctx, c.Merchant.ID, filter, page.Request{Limit: 1})
	}
	if err != nil {
		return nil, err
	}
	return s.export(ctx, c, in.InFormat, "archived-messages", func(out io.Writer) error {
		return s.Delivery.Messages.ExportArchived(ctx, c.Merchant.ID, c.Merchant.Timezone, filter, in.writer(messageWords), out)
	})
}
