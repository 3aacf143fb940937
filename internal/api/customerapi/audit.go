package customerapi

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/customer/audit"
)

type listAuditInput struct {
	page.Request
	AuditFilter
}

// AuditFilter selects entries of the audit log.
type AuditFilter struct {
	ActorID  rest.TextID `query:"actor_id"`
	Action   string      `query:"action" maxLength:"64"`
	TargetID string      `query:"target_id" maxLength:"64"`
}

func (h *handlers) auditRoutes() {
	rest.Route(h.router, rest.Operation("GET /audit", "list-audit-log", "List the audit log", http.StatusOK, access.ReadAudit),
		h.listAudit)
	rest.RawRoute(h.router, h.router.ExportOperation("GET /audit/export", "export-audit-log", "Export the audit log",
		access.ReadAudit, access.Export, access.ReadPhones),
		h.exportAudit)
	rest.Route(h.router, rest.Operation("GET /admin/audit", "list-platform-audit-log", "List the platform's audit log", http.StatusOK, access.Administer),
		h.listAudit)
}

func (h *handlers) listAudit(ctx context.Context, c rest.Caller, in *listAuditInput) (page.Of[audit.Entry], error) {
	return h.Customer.Audit.List(ctx, c.Merchant.ID, audit.Filter{Actor: in.ActorID.Parse(), Action: in.Action, Target: in.TargetID}, in.Request)
}

type exportAuditInput struct {
	rest.ExportOptions
	AuditFilter
}

func (h *handlers) exportAudit(ctx context.Context, c rest.Caller, in *exportAuditInput) (*huma.StreamResponse, error) {
	zone, err := time.LoadLocation(c.Merchant.Timezone)
	if err != nil {
		return nil, err
	}
	headers := []string{"at", "actor", "actor_kind", "action", "target", "target_id", "details", "address"}
	table, err := rest.PagedTable(in.SheetFormat(auditLabels), headers, func(request page.Request) (page.Of[audit.Entry], error) {
		return h.listAudit(ctx, c, &listAuditInput{request, in.AuditFilter})
	}, func(table sheet.Writer, e audit.Entry) error {
		return table.Write(e.At.In(zone), e.Actor.Name, e.Actor.Kind, e.Action, e.TargetName, e.TargetID, strings.Join(e.Details, "; "), e.Address)
	})
	if err != nil {
		return nil, err
	}
	return h.router.Export(ctx, c, in.ExportOptions, "audit", table)
}
