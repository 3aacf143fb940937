package customerapi

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

// ArchiveSettings says what is archived, and when.
type ArchiveSettings struct {
	InactiveCustomerDays int `json:"inactive_customer_days" doc:"After how many days an inactive customer is archived. 0 for never."`
	ArchiveAfterDays     int `json:"archive_after_days" doc:"After how many days messages are archived. The operator sets it."`
	RetentionDays        int `json:"retention_days" doc:"At what age archived messages are deleted. 0 for never. The operator sets it."`
}

// ArchiveSettingsChange holds the archive settings that a merchant may change. An absent field is left unchanged.
type ArchiveSettingsChange struct {
	InactiveCustomerDays *int `json:"inactive_customer_days,omitempty" doc:"30 to 3,650, or 0 for never."`
}

type listArchivedCustomersInput struct {
	page.Request
	Phone string `query:"phone" doc:"In any spelling."`
	Name  string `query:"name" maxLength:"200" doc:"A part of the name. It needs the scope phones:read."`
}

func (h *handlers) archiveRoutes() {
	rest.Route(h.router, rest.Operation("GET /archive/customers", "list-archived-customers", "List archived customers", http.StatusOK, access.ReadCustomers),
		h.listArchivedCustomers)
	rest.Route(h.router, rest.Operation("POST /archive/customers/{id}/restore", "restore-customer", "Restore a customer", http.StatusOK, access.WriteCustomers),
		rest.OnID(h.Customer.Directory.Restore))
	rest.Route(h.router, rest.Operation("GET /archive/settings", "get-archive-settings", "Get the archive settings", http.StatusOK, access.ReadCampaigns),
		h.getArchiveSettings)
	rest.Route(h.router, rest.Operation("PATCH /archive/settings", "change-archive-settings", "Change the archive settings", http.StatusOK, access.WriteSettings),
		h.changeArchiveSettings)
}

func (h *handlers) getArchiveSettings(ctx context.Context, c rest.Caller, _ *struct{}) (ArchiveSettings, error) {
	days, err := h.Customer.Inactive.Days(ctx, c.Merchant.ID)
	if err != nil {
		return ArchiveSettings{}, err
	}
	archiveAfterDays, retentionDays := h.MessageRetention()
	return ArchiveSettings{InactiveCustomerDays: days, ArchiveAfterDays: archiveAfterDays, RetentionDays: retentionDays}, nil
}

func (h *handlers) changeArchiveSettings(ctx context.Context, c rest.Caller, in *rest.WithBody[ArchiveSettingsChange]) (ArchiveSettings, error) {
	if days := in.Body.InactiveCustomerDays; days != nil {
		if err := h.Customer.Inactive.SetDays(ctx, c.Merchant.ID, *days); err != nil {
			return ArchiveSettings{}, problem.In("inactive_customer_days", err)
		}
	}
	return h.getArchiveSettings(ctx, c, nil)
}

func (h *handlers) listArchivedCustomers(ctx context.Context, c rest.Caller, in *listArchivedCustomersInput) (page.Of[directory.Customer], error) {
	if in.Name != "" && !c.Scopes.Has(access.ReadPhones) { // A name may contain a phone number.
		return page.Of[directory.Customer]{}, rest.TextSearchForbidden("name")
	}
	number, err := c.ParseOptionalPhone(in.Phone)
	if err != nil {
		return page.Of[directory.Customer]{}, err
	}
	return h.Customer.Directory.Archived(ctx, c.Merchant.ID, directory.ArchiveFilter{Phone: number, Name: in.Name}, in.Request)
}
